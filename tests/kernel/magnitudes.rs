//! Seeded random programs and operator chains on magnitudes from 1e-30 to 1e30, against f64 with a running error bound.

use approx::abs_diff_eq;
use glesium::{Device, Result, Tensor};

use crate::support::*;

/// What one operation may lose, and one built-in function, as a part of its result.
const ARITHMETIC: f64 = 1.0 / 512.0;
const FUNCTION: f64 = 1.0 / 128.0;
const THREADS: usize = 96;

/// A value and a bound on its error, which is infinite where the answer depends on a rounding.
#[derive(Clone, Copy)]
struct Known(f64, f64);

impl Known {
    fn rounded(value: f64, inherited: f64, own: f64) -> Self {
        let error = inherited + own * (value.abs() + inherited);
        let is_held = value == 0.0 || (1e-36..1e37).contains(&value.abs());
        Self(value, if is_held && error < 1e37 { error } else { f64::INFINITY })
    }

    /// For a function that is monotonic on either side of zero.
    fn through(self, f: fn(f64) -> f64) -> Self {
        let inside = [self.0 - self.1, self.0 + self.1, 0f64.max(self.0 - self.1).min(self.0 + self.1)];
        let moves = inside.map(|x| (f(x) - f(self.0)).abs());
        let furthest =
            if moves.iter().any(|by| by.is_nan()) { f64::INFINITY } else { moves.into_iter().fold(0.0, f64::max) };
        Self::rounded(f(self.0), furthest, FUNCTION)
    }
}

/// A step: its GLSL, its operators, and its oracle.
type Step = (&'static str, fn(&Tensor, &Tensor) -> Result<Tensor>, fn(Known, Known) -> Known);

const STEPS: [Step; 11] = [
    ("(A + B)", |a, b| a.add(b), |a, b| Known::rounded(a.0 + b.0, a.1 + b.1, ARITHMETIC)),
    ("(A - B)", |a, b| a.sub(b), |a, b| Known::rounded(a.0 - b.0, a.1 + b.1, ARITHMETIC)),
    ("(A * B)", |a, b| a.mul(b), times),
    ("(B * A)", |a, b| b.mul(a), times),
    (
        "(A / B)",
        |a, b| a.div(b),
        |a, b| {
            let (inverse, least) = (b.0.recip(), (b.0.abs() - b.1).max(0.0));
            times(a, Known::rounded(inverse, least.recip() - inverse.abs(), ARITHMETIC))
        },
    ),
    ("max(A, B)", |a, b| a.maximum(b), |a, b| Known(a.0.max(b.0), a.1.max(b.1))),
    ("min(A, -B)", |a, b| a.minimum(&b.neg()?), |a, b| Known(a.0.min(-b.0), a.1.max(b.1))),
    ("sqrt(abs(A))", |a, _| a.abs()?.sqrt(), |a, _| a.through(|x| x.abs().sqrt())),
    ("tanh(A)", |a, _| a.tanh(), |a, _| a.through(f64::tanh)),
    ("log(abs(A) + 2.0)", |a, _| a.abs()?.add(2)?.log(), |a, _| a.through(|x| (x.abs() + 2.0).ln())),
    ("pow(abs(A), 0.75)", |a, _| a.abs()?.pow(0.75), |a, _| a.through(|x| x.abs().powf(0.75))),
];

fn times(a: Known, b: Known) -> Known {
    Known::rounded(a.0 * b.0, a.1 * b.0.abs() + b.1 * a.0.abs() + a.1 * b.1, ARITHMETIC)
}

/// Any size from 1e-30 to 1e30, with those nearer to 1 more often.
fn any_number(random: &mut Random) -> f32 {
    let reach = random.pick(&[1, 4, 12, 29]);
    let digits = (1.0 + random.below(9000) as f32 / 1000.0) * random.pick(&[1.0, 1.0, -1.0]);
    digits * 10f32.powi(random.below(2 * reach + 1) as i32 - reach as i32)
}

fn given(value: f32) -> Known {
    Known::rounded(value.into(), 0.0, ARITHMETIC)
}

struct Inputs {
    floats: Vec<f32>,
    bytes: Vec<u8>,
    argument: f32,
}

/// With `bounded`, it reads no stored float, so that its range can be worked out.
fn expression(random: &mut Random, inputs: &Inputs, depth: usize, bounded: bool) -> (String, Vec<Known>) {
    if depth > 0 {
        let (pattern, _, oracle) = random.pick(&STEPS);
        let [(a, left), (b, right)] =
            [depth - 1, random.below(depth)].map(|depth| expression(random, inputs, depth, bounded));
        let values = left.into_iter().zip(right).map(|(a, b)| oracle(a, b)).collect();
        return (pattern.replace('A', &a).replace('B', &b), values);
    }
    let literal = any_number(random);
    let each = |value: &dyn Fn(usize) -> f32| (0..THREADS).map(|at| given(value(at))).collect();
    match random.below(if bounded { 5 } else { 8 }) {
        0 => (format!("({literal:e})"), each(&|_| literal)),
        1 => ("k".into(), each(&|_| inputs.argument)),
        2 => ("float(thread.x * 1001 + 1)".into(), each(&|at| (at * 1001 + 1) as f32)),
        3 | 4 => ("float(b[thread.x])".into(), each(&|at| inputs.bytes[at].into())),
        _ => ("a[thread.x]".into(), each(&|at| inputs.floats[at])),
    }
}

/// Gives how many elements had a bound that says something.
#[track_caller]
fn check(found: &[f32], expected: &[Known], what: &str) -> usize {
    let telling =
        found.iter().zip(expected).filter(|(_, known)| known.1.is_finite() && known.1 <= 0.25 * known.0.abs());
    telling
        .inspect(|&(&found, &Known(value, error))| {
            assert!(
                abs_diff_eq!(f64::from(found), value, epsilon = error),
                "{what}: {found:e}, not {value:e} within {error:e}"
            );
        })
        .count()
}

fn programs() -> u64 {
    std::env::var("GLESIUM_RANDOM_PROGRAMS").map_or(12, |count| count.parse().unwrap())
}

#[test]
fn random_programs_agree_to_eleven_bits() {
    on_every_device(|device| {
        // The planning of half arithmetic has by far the most cases.
        let count = programs() * if device.info().profile == glesium::Profile::Mali400 { 10 } else { 1 };
        let checked: usize = (0..count).map(|seed| random_program(device, seed)).sum();
        assert!(checked > count as usize * THREADS / 2, "only {checked} elements were checked");
    });
}

fn random_program(device: &Device, seed: u64) -> usize {
    let random = &mut Random::new(seed);
    let floats = (0..THREADS).map(|_| any_number(random)).collect();
    let bytes = (0..THREADS).map(|at| [0, 1, 255, random.word() as u8][at.min(3)]).collect();
    let inputs = Inputs { floats, bytes, argument: any_number(random) };
    let (body, expected) = expression(random, &inputs, 3 + seed as usize % 2, seed % 3 != 0);
    let source = format!("float kernel(float a[], uint b[], float k) {{ return {body}; }}");
    let (a, b) = (device.tensor([THREADS], &inputs.floats).unwrap(), device.tensor([THREADS], &inputs.bytes).unwrap());
    let found = run::<f32>(device, &source, &[THREADS], &[(&a).into(), (&b).into(), inputs.argument.into()]);
    check(&found, &expected, &format!("{source} with k = {:e}", inputs.argument))
}

#[test]
fn random_operator_chains_agree_to_eleven_bits_plain_and_recorded() {
    on_every_device(|device| {
        let checked: usize = (0..programs() / 2).map(|seed| random_chain(device, seed)).sum();
        assert!(checked > programs() as usize * THREADS / 2, "only {checked} elements were checked");
    });
}

fn random_chain(device: &Device, seed: u64) -> usize {
    let random = &mut Random::new(seed);
    let values = [(); 2].map(|()| Vec::from_iter((0..THREADS).map(|_| any_number(random))));
    let [a, b] = values.each_ref().map(|values| device.tensor([THREADS], values).unwrap());
    let steps = [(); 4].map(|()| random.pick(&STEPS));
    let chain = |a: &Tensor, b: &Tensor| steps.iter().try_fold(a.clone(), |a, (_, apply, _)| apply(&a, b));
    let oracle = |(&a, &b): (&f32, &f32)| steps.iter().fold(given(a), |a, (_, _, oracle)| oracle(a, given(b)));
    let expected: Vec<_> = values[0].iter().zip(&values[1]).map(oracle).collect();
    let recorded = device.record(&[&a, &b], |inputs| Ok(vec![chain(&inputs[0], &inputs[1])?])).unwrap();
    let what = format!("{:?}", steps.map(|(pattern, ..)| pattern));
    [chain(&a, &b), recorded.run(&[&a, &b])]
        .map(|result| check(&result.unwrap().to_vec().unwrap(), &expected, &what))
        .iter()
        .sum()
}
