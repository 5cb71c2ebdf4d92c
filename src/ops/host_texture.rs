//! Draws from and to the host's textures.
