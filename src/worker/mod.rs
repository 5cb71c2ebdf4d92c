//! A device on its own thread.
