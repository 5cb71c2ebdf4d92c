//! The devices that each test runs on, and seeded inputs.

use glesium::{Backend, Device, DeviceBuilder, Profile, Storage};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// Unaffected by the environment, and by whatever this machine was tuned to.
pub fn builder(profile: Profile) -> DeviceBuilder {
    let builder = Device::builder().backend(Backend::Gles).profile(profile);
    #[cfg(feature = "tuning-cache")]
    let builder = builder.tuning_cache(concat!(env!("CARGO_TARGET_TMPDIR"), "/untuned.json"));
    builder
}

pub fn open(profile: Profile) -> Device {
    builder(profile).build().unwrap()
}

/// Names the device when a test fails.
fn announce(device: &Device) {
    let info = device.info();
    println!("on {} {} with textures of {}", info.backend, info.profile, info.max_texture_size);
}

/// Every profile on ES, desktop GL with and without floats, and the CPU.
pub fn on_each_profile(test: impl Fn(&Device)) {
    let es = Profile::ALL.iter().map(|&profile| builder(profile));
    let desktop =
        [Profile::Native, Profile::Es2Float, Profile::Es2Rgba8].map(|profile| builder(profile).backend(Backend::Gl));
    for builder in es.chain(desktop).chain([Device::builder().backend(Backend::Cpu)]) {
        let device = builder.build().unwrap();
        announce(&device);
        test(&device);
    }
}

/// Those, and each family of shaders under a 16-texel limit.
pub fn on_each(test: impl Fn(&Device)) {
    on_each_profile(&test);
    for profile in [Profile::Native, Profile::Es2Float, Profile::Es2Rgba8, Profile::Mali400] {
        let device = builder(profile).max_texture_size(16).build().unwrap();
        announce(&device);
        test(&device);
    }
}

pub fn storages(device: &Device) -> Vec<Storage> {
    let has = |feature: &str| {
        device.info().backend == Backend::Cpu || device.info().features.iter().any(|own| own == feature)
    };
    let is_there = |storage: &Storage| match storage {
        Storage::Float => has("float-textures"),
        Storage::Half => has("half-targets"),
        _ => true,
    };
    Storage::ALL.iter().copied().filter(is_there).collect()
}

/// `Rgba8`, and `Float` where there is one.
pub fn floating_storages(device: &Device) -> Vec<Storage> {
    storages(device).into_iter().filter(|storage| matches!(storage, Storage::Float | Storage::Rgba8)).collect()
}

pub fn words(len: usize, seed: u64) -> Vec<u32> {
    let mix = |index: u64| {
        let z = (index + (seed << 32) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) as u32
    };
    (0..len as u64).map(mix).collect()
}

/// Uniform in (-1, 1).
pub fn uniform(len: usize, seed: u64) -> Vec<f32> {
    words(len, seed).into_iter().map(|word| (f64::from(word) / 2f64.powi(31) - 1.0) as f32).collect()
}

pub fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

/// Runs `cases` seeded cases, and shrinks the first that fails.
pub fn property<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 64, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let checked = |value| {
        test(value);
        Ok(())
    };
    runner.run(&strategy, checked).unwrap();
}
