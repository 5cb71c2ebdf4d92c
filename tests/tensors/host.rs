//! Arrays of `f64`, each element of which is worked out from its index.

use glesium::{Device, Result, Tensor};

use crate::sample::{Kind, assert_same, read, sample};
use crate::setups::uniform;

#[derive(Clone, Debug)]
pub struct Host {
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

pub fn with<T: Copy>(list: &[T], axis: usize, value: T) -> Vec<T> {
    [&list[..axis], &[value], &list[axis + 1..]].concat()
}

impl Host {
    pub fn from_fn(shape: &[usize], value: impl Fn(&[usize]) -> f64) -> Self {
        let index = |flat: usize| {
            (0..shape.len()).map(move |axis| flat / shape[axis + 1..].iter().product::<usize>() % shape[axis])
        };
        let values = (0..shape.iter().product()).map(|flat| value(&Vec::from_iter(index(flat)))).collect();
        Self { shape: shape.to_vec(), values }
    }

    pub fn sample(device: &Device, kind: Kind, shape: &[usize], seed: u64) -> (Tensor, Self) {
        let (tensor, values) = sample(device, kind, shape, seed, true);
        (tensor, Self { shape: shape.to_vec(), values })
    }

    /// Multiples of 1/256 within ±4, which every arithmetic holds.
    pub fn reals(device: &Device, shape: &[usize], seed: u64) -> (Tensor, Self) {
        let values =
            Vec::from_iter(uniform(shape.iter().product(), seed).iter().map(|value| (value * 1024.0).round() / 256.0));
        (
            device.tensor(shape, &values).unwrap(),
            Self { shape: shape.to_vec(), values: values.into_iter().map(f64::from).collect() },
        )
    }

    pub fn at(&self, index: &[usize]) -> f64 {
        self.values[index.iter().zip(&self.shape).fold(0, |flat, (at, len)| flat * len + at)]
    }

    pub fn line(&self, index: &[usize], axis: usize) -> Vec<f64> {
        (0..self.shape[axis]).map(|at| self.at(&with(index, axis, at))).collect()
    }

    pub fn take(&self, axis: usize, places: &[usize]) -> Self {
        Self::from_fn(&with(&self.shape, axis, places.len()), |index| self.at(&with(index, axis, places[index[axis]])))
    }

    /// With each line along `axis` changed into one of `len`.
    pub fn each_line(&self, axis: usize, len: usize, change: impl Fn(Vec<f64>) -> Vec<f64>) -> Self {
        let lines = Vec::from_iter(crate::sample::streams(&self.values, &self.shape, axis).into_iter().map(change));
        let numbers =
            Self { shape: with(&self.shape, axis, 1), values: (0..lines.len()).map(|line| line as f64).collect() };
        Self::from_fn(&with(&self.shape, axis, len), |index| {
            lines[numbers.at(&with(index, axis, 0)) as usize][index[axis]]
        })
    }

    #[track_caller]
    pub fn is(&self, found: Result<Tensor>) {
        let found = found.unwrap();
        assert_eq!(found.shape(), self.shape);
        assert_same(&found, &self.values, (&self.shape, found.element_type(), found.storage()));
    }

    /// To within so many of the device's unit roundoffs, of a value's size or of `floor` if that is more.
    #[track_caller]
    pub fn is_near(&self, found: Result<Tensor>, roundings: f64, floor: f64) {
        let found = found.unwrap();
        let share = roundings * found.device().info().precision.unit_roundoff();
        self.is_within(Ok(found), [share; 2], floor);
    }

    /// The same for one share with singles, and another in half arithmetic.
    #[track_caller]
    pub fn is_within(&self, found: Result<Tensor>, shares: [f64; 2], floor: f64) {
        let found = found.unwrap();
        assert_eq!(found.shape(), self.shape);
        let share = shares[usize::from(!found.device().info().precision.is_single())];
        for (found, expected) in read(&found).into_iter().zip(&self.values) {
            approx::assert_relative_eq!(found, expected, epsilon = share * floor, max_relative = share);
        }
    }
}
