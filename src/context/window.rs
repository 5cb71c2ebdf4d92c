//! Contexts on a hidden window.
