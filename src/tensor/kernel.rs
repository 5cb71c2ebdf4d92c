//! The kernel handle.
