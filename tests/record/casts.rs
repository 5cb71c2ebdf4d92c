//! A bit cast makes no node, so fusion must notice that a value is read as another type than it was made as.

use glesium::ElementType::{F32, I32, U8, U32};
use glesium::{Device, ElementType, Result, Tensor};
use proptest::prelude::*;

use crate::setups::{on_each_profile, property, words};
use crate::{product, upload};

const LEN: usize = 12;

/// Integers on a device, and their values in Rust.
type Both = (Tensor, Vec<i64>);

fn wrapped(value: i64, element: ElementType) -> i64 {
    match element {
        I32 => (value as i32).into(),
        U32 => (value as u32).into(),
        _ => (value as u8).into(),
    }
}

fn cast((tensor, values): &Both, to: ElementType) -> Result<Both> {
    Ok((tensor.cast(to)?, values.iter().map(|&value| wrapped(value, to)).collect()))
}

/// Applies operation number `which`, to both operands as `element`. Most depend on the sign.
fn step(which: u8, element: ElementType, a: &Both, b: &Both) -> Result<Both> {
    let ((a, x), (b, y)) = (cast(a, element)?, cast(b, element)?);
    let (tensor, each): (_, fn(i64, i64) -> i64) = match which {
        0 => (a.sub(&b)?, |x, y| x - y),
        1 => (a.minimum(&b)?, i64::min),
        2 => (a.less(&b)?, |x, y| (x < y).into()),
        3 => (a.shift_right(3)?, |x, _| x >> 3),
        4 => (a.rem(100)?, |x, _| x % 100),
        _ => (a.saturating_cast(U8)?, |x, _| x.clamp(0, 255)),
    };
    let values = x.iter().zip(&y).map(|(&x, &y)| wrapped(each(x, y), tensor.element_type())).collect();
    Ok((tensor, values))
}

#[test]
fn random_chains_of_mixed_integers_give_what_rust_gives() {
    on_each_profile(|device| {
        let element = prop::sample::select(&[I32, U32, I32, U32, U8][..]);
        property(6, prop::collection::vec((0u8..6, element, 0usize..4), 2..5), |steps| {
            let (given, mut expected) = (words(LEN, 1), Vec::new());
            let graph = |x: &[Tensor]| {
                let mut all = vec![(x[0].clone(), given.iter().map(|&word| word.into()).collect())];
                all.push(step(0, U32, &all[0], &step(3, I32, &all[0], &all[0])?)?);
                for &(which, element, other) in &steps {
                    all.push(step(which, element, &all[all.len() - 1], &all[other % all.len()])?);
                }
                let last;
                (last, expected) = cast(&all[all.len() - 1], U32)?;
                Ok(vec![last])
            };
            let x = device.tensor([LEN], &given).unwrap();
            let found = device.record(&[&x], graph).unwrap().run(&[&x]).unwrap().to_vec::<u32>().unwrap();
            assert_eq!(Vec::from_iter(found.into_iter().map(i64::from)), expected, "{steps:?}");
        });
    });
}

fn recorded(device: &Device, x: &Tensor, work: impl Fn(&Tensor) -> Result<Tensor>) -> Vec<u32> {
    let recording = device.record(&[x], |x| Ok(vec![work(&x[0])?.bit_cast(U32)?])).unwrap();
    recording.run(&[x]).unwrap().to_vec().unwrap()
}

#[test]
fn the_bits_of_computed_floats_are_integers() {
    on_each_profile(|device| {
        let (x, values) = upload(device, &[4, 4], 1);
        let top = |value: f32| value.to_bits() >> 24;
        let found = recorded(device, &x, |x| x.add(0.5)?.bit_cast(U32)?.shift_right(24));
        assert_eq!(found, Vec::from_iter(values.iter().map(|value| top(value + 0.5))));

        let found = recorded(device, &x, |x| x.matmul(x)?.add(0.5)?.bit_cast(U32)?.shift_right(24)?.cast(F32));
        let sums = product(&values, &values, [4; 3]);
        assert_eq!(found, Vec::from_iter(sums.iter().map(|sum| (top(sum + 0.5) as f32).to_bits())));
    });
}

#[test]
fn integers_made_into_floats_keep_every_bit() {
    on_each_profile(|device| {
        let given = words(LEN, 2);
        let x = device.tensor([LEN], &given).unwrap();
        let found = recorded(device, &x, |x| x.shift_right(9)?.bit_or(1f32.to_bits())?.bit_cast(F32)?.maximum(1.5));
        let float = |word: &u32| f32::from_bits(word >> 9 | 1f32.to_bits());
        assert_eq!(found, Vec::from_iter(given.iter().map(|word| float(word).max(1.5).to_bits())));
    });
}

#[test]
fn one_input_is_read_as_two_types() {
    on_each_profile(|device| {
        let (x, values) = upload(device, &[LEN], 3);
        let found = recorded(device, &x, |x| x.less(1)?.cast(U32)?.add(&x.bit_cast(U32)?));
        assert_eq!(found, Vec::from_iter(values.iter().map(|&value| u32::from(value < 1.0) + value.to_bits())));

        let found =
            recorded(device, &x.bit_cast(I32).unwrap(), |x| x.less(0)?.cast(U32)?.add(&x.cast(U32)?.shift_right(31)?));
        assert_eq!(found, Vec::from_iter(values.iter().map(|&value| 2 * u32::from(value < 0.0))));
    });
}
