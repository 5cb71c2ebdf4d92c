//! Computes on OpenGL ES 2.0 GPUs and any desktop GL, with the error stated.
