//! Each integer operation against Rust's, on whole words and on values that fit in floats.

use glesium::{Device, Profile};

use crate::support::*;

pub type Operation = fn(u32, u32) -> u32;

/// Each operator, with what it does to `uint` and to `int` operands.
pub const OPERATORS: [(&str, Operation, Operation); 10] = [
    ("+", u32::wrapping_add, u32::wrapping_add),
    ("-", u32::wrapping_sub, u32::wrapping_sub),
    ("*", u32::wrapping_mul, u32::wrapping_mul),
    (
        "/",
        |a, b| a.checked_div(b).unwrap_or(!0),
        |a, b| if b == 0 { !0 } else { (i64::from(a as i32) / i64::from(b as i32)) as u32 },
    ),
    (
        "%",
        |a, b| a.checked_rem(b).unwrap_or(a),
        |a, b| if b == 0 { a } else { (i64::from(a as i32) % i64::from(b as i32)) as u32 },
    ),
    ("&", |a, b| a & b, |a, b| a & b),
    ("|", |a, b| a | b, |a, b| a | b),
    ("^", |a, b| a ^ b, |a, b| a ^ b),
    ("<<", |a, b| a << (b % 32), |a, b| a << (b % 32)),
    (">>", |a, b| a >> (b % 32), |a, b| (a as i32 >> (b % 32)) as u32),
];

/// Every pair of edge words, and some random ones.
fn pairs() -> [Vec<u32>; 2] {
    let (edges, mut random) = (edge_words(), Random::new(1));
    let all = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let (a, b) = all.chain((0..1500).map(|_| (random.varied_word(), random.varied_word()))).unzip();
    [a, b]
}

/// Checks `expression` of `a` and `b`, which have type `ty`.
fn check(device: &Device, ty: &str, expression: &str, expected: impl Fn(u32, u32) -> u32) {
    let [a, b] = pairs();
    let source = format!(
        "uint kernel(uint p[], uint q[]) {{ {ty} a = {ty}(p[thread.x]), b = {ty}(q[thread.x]); return uint({expression}); }}"
    );
    let [p, q] = [&a, &b].map(|words| device.tensor([words.len()], words).unwrap());
    let found = run::<u32>(device, &source, &[a.len()], &[(&p).into(), (&q).into()]);
    let expected: Vec<_> = a.iter().zip(&b).map(|(&a, &b)| expected(a, b)).collect();
    assert_same(&found, &expected, |at| format!("{ty} {expression} of {:#x} and {:#x}", a[at], b[at]));
}

#[test]
fn operators_are_exact_on_whole_words() {
    on_every_device(|device| {
        for (symbol, unsigned, signed) in OPERATORS {
            check(device, "uint", &format!("a {symbol} b"), unsigned);
            if "/ % >>".contains(symbol) {
                check(device, "int", &format!("a {symbol} b"), signed);
            }
        }
    });
}

#[test]
fn operators_are_exact_on_small_values() {
    for profile in [Profile::Es2Rgba8, Profile::Mali400] {
        let device = device(profile);
        for (symbol, _, signed) in OPERATORS {
            // At the edge of what fp16 holds, and of what its division is trusted with.
            for (left, right) in [(4095, 63), (511, 511)] {
                let expression = format!("((a & {left}) - {}) {symbol} ((b & {right}) - {})", left / 2, right / 2);
                check(&device, "int", &expression, |a, b| {
                    signed((a & left).wrapping_sub(left / 2), (b & right).wrapping_sub(right / 2))
                });
            }
        }
    }
}

#[test]
fn operators_are_exact_with_constants() {
    let cases: [(&str, &[u32]); 8] = [
        ("/", &[0, 10, 64, 800, 100_000, !0, !6]),
        ("%", &[0, 3, 1024, 1000, !6]),
        ("*", &[4096, 0x85EB_CA6B]),
        ("&", &[1, 0x7FF, 0x00F0_3C80, 0x5555_5555]),
        ("|", &[0x8000_0000]),
        ("^", &[0xFF00_0FF0]),
        ("<<", &[1, 8, 27, 33]),
        (">>", &[3, 16, 21, 31]),
    ];
    for profile in [Profile::Es2Rgba8, Profile::Mali400] {
        let device = device(profile);
        for (symbol, constants) in cases {
            let (_, unsigned, signed) = OPERATORS.into_iter().find(|operator| operator.0 == symbol).unwrap();
            for &constant in constants {
                check(&device, "uint", &format!("a {symbol} {constant}u"), |a, _| unsigned(a, constant));
                if "/ % >>".contains(symbol) {
                    check(&device, "int", &format!("a {symbol} {constant:#x}"), |a, _| signed(a, constant));
                }
            }
        }
    }
}

#[test]
fn comparisons_and_built_ins_are_exact() {
    const ORDER: &str = "int(a < b) + 2 * int(a <= b) + 4 * int(a == b) + 8 * int(a > b)";
    let order = |ordering: std::cmp::Ordering| [3, 6, 8][(ordering as i32 + 1) as usize];
    on_every_device(|device| {
        check(device, "uint", ORDER, |a, b| order(a.cmp(&b)));
        check(device, "int", ORDER, |a, b| order((a as i32).cmp(&(b as i32))));
        check(device, "uint", "max(a, b) - min(~a, b)", |a, b| a.max(b).wrapping_sub((!a).min(b)));
        check(device, "int", "abs(a) + sign(-b)", |a, b| {
            (a as i32).unsigned_abs().wrapping_add((b as i32).wrapping_neg().signum() as u32)
        });
        check(device, "int", "clamp(a, -300, 2000)", |a, _| (a as i32).clamp(-300, 2000) as u32);
        check(device, "int", "findMSB(a) * 64 + findLSB(b)", |a, b| {
            let highest = 31 - if (a as i32) < 0 { a.leading_ones() } else { a.leading_zeros() } as i32;
            (highest * 64 + if b == 0 { -1 } else { b.trailing_zeros() as i32 }) as u32
        });
    });
}

#[test]
fn the_bit_operations_that_others_get_wrong_are_right() {
    let source = "uvec4 kernel(uint a, uint b, uint c, int d) { return uvec4(a | 0x00C0FFEFu, b << 1 | b >> 31, c * 0x85EBCA6Bu, d >> 1); }";
    on_every_device(|device| {
        let arguments = [0x2A00_0000u32.into(), 0x8000_0001u32.into(), 0x9E37_79B9u32.into(), (-8).into()];
        assert_eq!(run::<u32>(device, source, &[], &arguments), [0x2AC0_FFEF, 3, 0xC10E_DA53, -4i32 as u32]);
    });
}

#[test]
fn leading_zeros_and_bit_counts_match_rust_on_a_million_words() {
    let mut random = Random::new(2);
    let edges = (0..32).flat_map(|bit| [(1u32 << bit) - 1, 1 << bit, (1 << bit) + 1]);
    let words: Vec<_> = edges.chain((0..1_000_000).map(|at| random.word() >> (at % 2 * at % 31))).collect();
    let expected: Vec<_> = words.iter().map(|word| word.leading_zeros() * 64 + word.count_ones()).collect();
    let source = "uint kernel(uint a[]) { return uint(countLeadingZeros(a[thread.x]) * 64 + bitCount(a[thread.x])); }";
    on_every_device(|device| {
        let a = device.tensor([words.len()], &words).unwrap();
        assert_same(&run(device, source, &[words.len()], &[(&a).into()]), &expected, |at| format!("{:#x}", words[at]));
    });
}

#[test]
fn a_popcount_loop_fits_every_profile() {
    let source = "
        uint popcount(uint v) { uint n = 0u; for (int i = 0; i < 32; i++) n += (v >> i) & 1u; return n; }
        uint kernel(uint a[], uint mask) { return popcount(a[thread.x] & mask); }";
    let words = edge_words();
    on_every_device(|device| {
        let a = device.tensor([words.len()], &words).unwrap();
        for mask in [u32::MAX, 0xF0F0_1234] {
            let expected: Vec<_> = words.iter().map(|word| (word & mask).count_ones()).collect();
            assert_eq!(run::<u32>(device, source, &[words.len()], &[(&a).into(), mask.into()]), expected);
        }
    });
}

#[test]
fn conversions_of_stored_values_are_exact_and_saturate() {
    let mut random = Random::new(3);
    let words: Vec<_> = edge_words().into_iter().chain((0..500).map(|_| random.varied_word())).collect();
    let specials = [
        0.99,
        -0.99,
        2.5,
        -2.5,
        3001.7,
        2_147_483_520.0,
        4_294_967_040.0,
        1e20,
        -1e20,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    let floats: Vec<_> =
        words.iter().flat_map(|&word| [word as f32, word as i32 as f32 / 3.0]).chain(specials).collect();
    on_every_device(|device| {
        let (f, w) = (device.tensor([floats.len()], &floats).unwrap(), device.tensor([words.len()], &words).unwrap());
        let found = run::<i32>(device, "int kernel(float f[]) { return int(f[thread.x]); }", f.shape(), &[(&f).into()]);
        assert_same(&found, &floats.iter().map(|&x| x as i32).collect::<Vec<_>>(), |at| format!("int({})", floats[at]));
        let found =
            run::<u32>(device, "uint kernel(float f[]) { return uint(f[thread.x]); }", f.shape(), &[(&f).into()]);
        assert_same(&found, &floats.iter().map(|&x| x as u32).collect::<Vec<_>>(), |at| {
            format!("uint({})", floats[at])
        });
        let found =
            run::<f32>(device, "float kernel(uint w[]) { return float(w[thread.x]); }", w.shape(), &[(&w).into()]);
        assert_same(&found, &words.iter().map(|&x| x as f32).collect::<Vec<_>>(), |at| {
            format!("float({}u)", words[at])
        });
        let found =
            run::<f32>(device, "float kernel(uint w[]) { return float(int(w[thread.x])); }", w.shape(), &[(&w).into()]);
        assert_same(&found, &words.iter().map(|&x| x as i32 as f32).collect::<Vec<_>>(), |at| {
            format!("float({})", words[at] as i32)
        });
    });
}

#[test]
fn conversions_of_computed_values_truncate_and_saturate() {
    let values = [
        0.0,
        0.25,
        -0.25,
        1.25,
        -1.25,
        500.5,
        -1000.0,
        16_384.0,
        -30_720.0,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    on_every_device(|device| {
        let f = device.tensor([values.len()], &values).unwrap();
        let found =
            run::<i32>(device, "int kernel(float f[]) { return int(f[thread.x] * 2.0); }", f.shape(), &[(&f).into()]);
        assert_eq!(found, values.map(|x| (x * 2.0) as i32));
        let found =
            run::<u32>(device, "uint kernel(float f[]) { return uint(f[thread.x] * 2.0); }", f.shape(), &[(&f).into()]);
        assert_eq!(found, values.map(|x| (x * 2.0) as u32));
        let whole = [0, 1, -1, 255, -257, 2048, -40_960];
        let i = device.tensor([whole.len()], &whole).unwrap();
        let found =
            run::<f32>(device, "float kernel(int i[]) { return float(i[thread.x]) * 0.5; }", i.shape(), &[(&i).into()]);
        assert_eq!(found, whole.map(|x| x as f32 * 0.5));
    });
}
