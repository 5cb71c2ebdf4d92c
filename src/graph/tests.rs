//! Planners with no GL.
