//! Users' kernels, on the CPU device and under every profile.
#![cfg(feature = "kernel")]

mod builtins;
mod edges;
mod floats;
mod functions;
mod integers;
mod language;
mod loops;
mod magnitudes;
mod mistakes;
mod published;
mod pushes;
mod random;
mod range;
mod running;
mod support;
mod tiles;
