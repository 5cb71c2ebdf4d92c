//! Seeded inputs.

use proptest::prelude::{Rng, RngCore};
use proptest::test_runner::{RngAlgorithm, TestRng};

fn generator(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

pub fn uniform(seed: u8, count: usize, low: f32, high: f32) -> Vec<f32> {
    let mut generator = generator(seed);
    (0..count).map(|_| generator.random_range(low..high)).collect()
}

/// Numbers of either sign with random mantissas, whose exponents lie within `reach` of zero.
pub fn scattered(seed: u8, count: usize, reach: u32) -> Vec<f32> {
    let mut generator = generator(seed);
    let mut next = || {
        let field = generator.random_range(127 - reach..=127 + reach);
        f32::from_bits(generator.next_u32() & 0x807F_FFFF | field << 23)
    };
    (0..count).map(|_| next()).collect()
}
