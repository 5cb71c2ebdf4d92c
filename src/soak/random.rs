//! SplitMix64, so that a seed means the same on every platform and in every release.

use std::ops::RangeInclusive;

#[derive(Clone)]
pub(super) struct Random(u64);

impl Random {
    /// A generator of its own for each list of numbers.
    pub fn new(seeds: [u64; 3]) -> Self {
        seeds.into_iter().fold(Self(0), |mut random, seed| Self(random.next() ^ seed))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn word(&mut self) -> u32 {
        (self.next() >> 32) as u32
    }

    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.word() as usize % (range.end() - range.start() + 1)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.within(1..=count) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.within(0..=choices.len() - 1)]
    }

    /// From 10^-reach to 10^reach.
    #[cfg(feature = "kernel")]
    pub fn magnitude(&mut self, reach: usize) -> f32 {
        10f32.powi(self.within(0..=2 * reach) as i32 - reach as i32)
    }

    /// A number of either sign, whose size is from 1/64 to 1. Half arithmetic holds those and their quotients.
    pub fn float(&mut self) -> f32 {
        let size = 1.0 - (self.word() >> 8) as f32 / (1 << 24) as f32 * (63.0 / 64.0);
        if self.one_in(2) { size } else { -size }
    }
}
