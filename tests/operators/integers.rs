//! Integers are exact on every device.

use crate::*;

const WORDS: [u32; 16] = [
    0,
    1,
    2,
    7,
    31,
    33,
    128,
    255,
    2049,
    65_536,
    0x100_0001,
    0x7FFF_FFFF,
    0x8000_0000,
    0x9E37_79B9,
    0xFFFF_FFF8,
    u32::MAX,
];

macro_rules! exact {
    ($($test:ident: $type:ty as $wide:ty),*) => {$(
        #[test]
        fn $test() {
            let values = WORDS.map(|word| word as $type);
            let (left, right) = pairs(&values);
            let both = |oracle: fn($type, $type) -> $type| left.iter().zip(&right).map(move |(&a, &b)| oracle(a, b));
            let each = |oracle: fn($type) -> $type| left.iter().copied().map(oracle);
            on_every_device(|device| {
                let (a, b) = (vector(device, &left), vector(device, &right));
                assert_holds("add", a.add(&b), both(<$type>::wrapping_add));
                assert_holds("sub", a.sub(&b), both(<$type>::wrapping_sub));
                assert_holds("mul", a.mul(&b), both(<$type>::wrapping_mul));
                assert_holds("div", a.div(&b), both(|a, b| if b == 0 { !0 } else { a.wrapping_div(b) }));
                assert_holds("rem", a.rem(&b), both(|a, b| if b == 0 { a } else { a.wrapping_rem(b) }));
                assert_holds("minimum", a.minimum(&b), both(Ord::min));
                assert_holds("maximum", a.maximum(&b), both(Ord::max));
                assert_holds("bit_and", a.bit_and(&b), both(|a, b| a & b));
                assert_holds("bit_or", a.bit_or(&b), both(|a, b| a | b));
                assert_holds("bit_xor", a.bit_xor(&b), both(|a, b| a ^ b));
                assert_holds("shift_left", a.shift_left(&b), both(|a, b| (<$wide>::from(a) << (b & 31)) as $type));
                assert_holds("shift_right", a.shift_right(&b), both(|a, b| (<$wide>::from(a) >> (b & 31)) as $type));
                assert_holds("bit_not", a.bit_not(), each(|a| !a));
                assert_holds("count_ones", a.count_ones(), each(|a| a.count_ones() as $type));
                assert_holds("leading_zeros", a.leading_zeros(), each(|a| a.leading_zeros() as $type));
                assert_holds("a number", a.mul(values[13]), left.iter().map(|a| a.wrapping_mul(values[13])));
                assert_holds("select", a.select(&b, <$type>::MAX), both(|a, b| if a != 0 { b } else { <$type>::MAX }));
                check_comparisons(device, &values);
            });
        }
    )*};
}

exact!(i32_is_exact: i32 as i64, u32_is_exact: u32 as u64, u8_is_exact: u8 as u64);

#[test]
fn signs_wrap() {
    let values = WORDS.map(|word| word as i32);
    on_every_device(|device| {
        let a = vector(device, &values);
        assert_holds("neg", a.neg(), values.map(i32::wrapping_neg));
        assert_holds("abs", a.abs(), values.map(i32::wrapping_abs));
        assert_holds("sign", a.sign(), values.map(i32::signum));
    });
}
