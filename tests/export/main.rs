//! Exported kernels. `fixtures` and `damage` also run in a build that has no parser.

#[cfg(feature = "kernel")]
mod c_file;
mod damage;
mod fixtures;
#[cfg(feature = "kernel")]
mod portability;
#[cfg(feature = "kernel")]
mod replay;
#[cfg(feature = "kernel")]
mod show;

use std::fmt::Debug;

use glesium::{Backend, Device, DeviceBuilder, ErrorKind, Profile};

fn builder(profile: Profile) -> DeviceBuilder {
    Device::builder().backend(Backend::Gles).profile(profile)
}

fn device(profile: Profile) -> Device {
    builder(profile).build().unwrap()
}

/// Seeded words, from SplitMix64.
fn words(seed: u64) -> impl Iterator<Item = u32> {
    (1..).map(move |step: u64| {
        let mut z = seed.wrapping_add(step.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((z ^ z >> 31) >> 32) as u32
    })
}

#[track_caller]
fn assert_refused<T: Debug>(outcome: glesium::Result<T>, kind: ErrorKind, part: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(part), "{error:?} is not {kind:?} with {part:?}");
}
