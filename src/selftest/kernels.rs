//! Checks of users' kernels. The expected values are Rust's own arithmetic.

use super::{Outcome, Suite, compare, same, samples, words};
use crate::{Device, Kernel};

type Reference = fn(u32, u32) -> u32;

/// Expressions of the `uint`s `a` and `b`, each short enough for the smallest chip.
const INTEGER_CHECKS: [(&str, &str, Reference); 6] = [
    ("multiplication", "a * b + a - b", |a, b| a.wrapping_mul(b).wrapping_add(a).wrapping_sub(b)),
    ("division", "a / (b >> 9)", |a, b| a.checked_div(b >> 9).unwrap_or(u32::MAX)),
    ("remainder", "uint(int(a) % 1000)", |a, _| (a as i32 % 1000) as u32),
    ("bit operations", "(a ^ b) | 0x80000001u", |a, b| (a ^ b) | 0x8000_0001),
    ("shifts", "uint(int(a << b) >> a)", |a, b| (a.wrapping_shl(b) as i32).wrapping_shr(a) as u32),
    ("bit counts", "uint(bitCount(a) * 64 + countLeadingZeros(b))", |a, b| a.count_ones() * 64 + b.leading_zeros()),
];

pub(super) fn check(suite: &mut Suite<'_>) {
    for (name, expression, reference) in INTEGER_CHECKS {
        suite.check(format!("kernel: integer {name}"), |device| integers(device, expression, reference));
    }
    suite.check("kernel: loop and gather", row_sums);
    suite.check("kernel: float built-ins", built_ins);
    suite.check("kernel: variable output", pushes);
}

fn integers(device: &Device, expression: &str, reference: Reference) -> Outcome {
    let varied =
        samples(251, 6).into_iter().enumerate().map(|(at, x)| x.to_bits().wrapping_mul(0x9E37_79B9) >> (at % 4 * 7));
    let words: Vec<_> = varied.chain([u32::MAX, 1 << 31, 0, 1]).collect();
    let source = format!("uint kernel(uint w[]) {{ uint a = w[thread.x], b = w[thread.x + 1]; return {expression}; }}");
    let input = device.tensor([words.len()], &words)?;
    let found = Kernel::new(device, &source)?.run([words.len() - 1], &[(&input).into()])?.to_vec::<u32>()?;
    same(&found, words.windows(2).map(|pair| reference(pair[0], pair[1])))
}

fn row_sums(device: &Device) -> Outcome {
    const WIDTH: usize = 41;
    let source = "float kernel(float m[][]) {
        float sum = 0.0;
        for (int x = 0; x < m[0].length(); x++) sum += m[thread.x][x];
        return sum;
    }";
    let values: Vec<_> = (0..7 * WIDTH).map(|at| (at % 23) as f32).collect();
    let input = device.tensor_as([7, WIDTH], &values, device.floating_storage())?;
    let found = Kernel::new(device, source)?.run([7], &[(&input).into()])?.to_vec()?;
    compare(&found, |row| (values[row * WIDTH..][..WIDTH].iter().sum::<f32>().into(), 0.0))
}

fn pushes(device: &Device) -> Outcome {
    let source = "void kernel(uint w[], out uint copies[32]) {
        for (uint i = 0u; i < (w[thread.x] & 31u); i++) push(w[thread.x] + i);
    }";
    let words = words(60);
    let input = device.tensor([words.len()], &words)?;
    let found = Kernel::new(device, source)?.run([words.len()], &[(&input).into()])?.to_vec::<u32>()?;
    same(&found, words.iter().flat_map(|&word| word..word + (word & 31)))
}

fn built_ins(device: &Device) -> Outcome {
    // Apart, since together they are too long for the smallest chips.
    for (expression, arguments, expected) in
        [("tanh(x)", [1000.0, 0.0], 1.0), ("pow(x, y)", [-2.0, 3.0], -8.0), ("mod(x, y)", [60_000.0, 7.0], 3.0)]
    {
        let kernel = Kernel::new(device, &format!("float kernel(float x, float y) {{ return {expression}; }}"))?;
        compare(&kernel.run([], &arguments.map(Into::into))?.to_vec()?, |_| (expected, 0.0))?;
    }
    Ok(())
}
