//! The host's textures.
