//! Casts do what Rust's `as` and `to_bits` do.

use glesium::ElementType::{F32, I32, U8, U32};
use glesium::Storage;

use crate::*;

#[test]
fn casts_match_as() {
    let floats =
        [-3e9f32, -70_001.0, -1.9, -0.5, 0.0, 0.99, 254.9, 256.0, 16_777_215.0, 3e9, 5e9, f32::INFINITY, f32::NAN];
    let ints = [i32::MIN, -70_001, -1, 0, 255, 256, 2049, 16_777_215, 0x7FFF_FF80];
    let (uints, bytes) = ([0u32, 255, 257, 70_001, 0x8000_0000, 0xFFFF_FF00], [0u8, 1, 127, 128, 255]);
    on_every_device(|device| {
        macro_rules! check {
            ($values:ident: $($to:ident $type:ty),*) => {$(
                let what = concat!(stringify!($values), " as ", stringify!($type));
                assert_holds(what, vector(device, &$values).cast($to), $values.map(|value| value as $type));
            )*};
        }
        check!(floats: I32 i32, U32 u32, U8 u8);
        check!(ints: F32 f32, U32 u32, U8 u8);
        check!(uints: F32 f32, I32 i32, U8 u8);
        check!(bytes: F32 f32, I32 i32, U32 u32);
        assert_holds("the same type", vector(device, &bytes).cast(U8), bytes);
    });
}

#[test]
fn bit_casts_keep_the_bits_and_share_nothing_that_a_write_changes() {
    let floats = [-0.0f32, 1.5, -70_001.0, 1e-30, f32::MAX, f32::INFINITY];
    on_every_device(|device| {
        let original = vector(device, &floats);
        let mut bits = original.bit_cast(U32).unwrap();
        assert_holds("to bits", Ok(bits.clone()), floats.map(f32::to_bits));
        let back = bits.bit_and(0x7FFF_FFFF).unwrap().bit_cast(F32).unwrap();
        assert_eq!(back.storage(), Storage::Rgba8);
        assert_holds("from bits", Ok(back), floats.map(f32::abs));
        bits.write(&[0u32; 6]).unwrap();
        assert_holds("the original", Ok(original), floats);
    });
}
