//! The elementwise operators against plain Rust, on the CPU device and under every profile.

mod broadcasting;
mod casts;
mod floats;
mod integers;
mod mistakes;
mod range;

use std::fmt::Debug;

use glesium::{Backend, Device, DeviceBuilder, Element, Profile, Result, Tensor};

fn on_gles(profile: Profile) -> DeviceBuilder {
    Device::builder().backend(Backend::Gles).profile(profile)
}

/// A failing test's output ends with the device's name.
fn on_every_device(test: impl Fn(&Device)) {
    let others = [Backend::Cpu, Backend::Gl].map(|backend| Device::builder().backend(backend).profile(Profile::Native));
    for builder in others.into_iter().chain(Profile::ALL.iter().copied().map(on_gles)) {
        let device = builder.build().unwrap();
        println!("on {} {}", device.info().backend, device.info().profile);
        test(&device);
    }
}

fn vector<T: Element>(device: &Device, values: &[T]) -> Tensor {
    device.tensor([values.len()], values).unwrap()
}

/// Every pair of `values`, as a left and a right operand.
fn pairs<T: Copy>(values: &[T]) -> (Vec<T>, Vec<T>) {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).unzip()
}

#[track_caller]
fn assert_holds<T: Element + PartialEq + Debug>(
    what: &str,
    result: Result<Tensor>,
    expected: impl IntoIterator<Item = T>,
) {
    let found = result.and_then(|tensor| tensor.to_vec::<T>()).unwrap_or_else(|error| panic!("{what}: {error}"));
    let expected: Vec<_> = expected.into_iter().collect();
    assert_eq!(found.len(), expected.len(), "{what}");
    if let Some(at) = (0..found.len()).find(|&at| found[at] != expected[at]) {
        panic!("{what}: element {at} is {:?}, not {:?}", found[at], expected[at]);
    }
}

/// Checks all six comparisons of every pair of `values`.
fn check_comparisons<T: Element + PartialOrd>(device: &Device, values: &[T]) {
    let (left, right) = pairs(values);
    let (a, b) = (vector(device, &left), vector(device, &right));
    let mask = |holds: fn(&T, &T) -> bool| left.iter().zip(&right).map(move |(a, b)| u8::from(holds(a, b)));
    assert_holds("equal", a.equal(&b), mask(T::eq));
    assert_holds("not_equal", a.not_equal(&b), mask(T::ne));
    assert_holds("less", a.less(&b), mask(T::lt));
    assert_holds("less_equal", a.less_equal(&b), mask(T::le));
    assert_holds("greater", a.greater(&b), mask(T::gt));
    assert_holds("greater_equal", a.greater_equal(&b), mask(T::ge));
}
