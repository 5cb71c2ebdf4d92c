//! NumPy's broadcasting, against index arithmetic on the host.

use crate::*;

/// Two shapes, and the shape of their result.
const CASES: &[[&[usize]; 3]] = &[
    [&[], &[], &[]],
    [&[5], &[], &[5]],
    [&[1], &[1, 1], &[1, 1]],
    [&[37, 1], &[29], &[37, 29]],
    [&[12], &[40, 12], &[40, 12]],
    [&[7, 1, 9], &[11, 1], &[7, 11, 9]],
    [&[3, 5, 6, 7], &[5, 1, 1], &[3, 5, 6, 7]],
    [&[3, 1, 6, 1], &[1, 5, 1, 7], &[3, 5, 6, 7]],
    [&[1, 4, 3, 1], &[2, 1, 1, 30], &[2, 4, 3, 30]],
    [&[0, 3], &[3], &[0, 3]],
    [&[2, 1, 1, 1], &[0, 4, 5], &[2, 0, 4, 5]],
];

/// For each element of `to`, its place in `shape`.
fn places(shape: &[usize], to: &[usize]) -> Vec<usize> {
    let place = |mut at: usize| {
        let (mut place, mut stride) = (0, 1);
        for (&own, &wanted) in shape.iter().rev().zip(to.iter().rev()) {
            place += at % wanted % own * stride;
            (at, stride) = (at / wanted, stride * own);
        }
        place
    };
    (0..to.iter().product()).map(place).collect()
}

fn filled<T: Element>(device: &Device, shape: &[usize], value: fn(usize) -> T) -> Tensor {
    device.tensor(shape, &Vec::from_iter((0..shape.iter().product()).map(value))).unwrap()
}

fn check<T: Element + PartialEq + Debug>(
    device: &Device,
    [left, right, shape]: [&[usize]; 3],
    [a, b]: [fn(usize) -> T; 2],
    (operator, oracle): (impl Fn(&Tensor, &Tensor) -> Result<Tensor>, impl Fn(T, T) -> T),
) {
    let what = format!("{} {left:?} with {right:?}", T::TYPE);
    let result = operator(&filled(device, left, a), &filled(device, right, b));
    let result = result.inspect(|result| assert_eq!(result.shape(), shape, "{what}"));
    let places = places(left, shape).into_iter().zip(places(right, shape));
    assert_holds(&what, result, places.map(|(i, j)| oracle(a(i), b(j))));
}

fn check_integers(device: &Device, case: [&[usize]; 3]) {
    check(
        device,
        case,
        [|at| at as i32, |at| (at as i32 + 1) << 16],
        (|a: &Tensor, b: &Tensor| a.sub(b), |a, b| a - b),
    );
}

fn check_every_type(device: &Device, case: [&[usize]; 3]) {
    check_integers(device, case);
    let floats = [|at| (at % 1021) as f32, |at| (at % 509) as f32];
    check(device, case, floats, (|a: &Tensor, b: &Tensor| a.sub(b), |a, b| a - b));
    check(device, case, [|at| at as u8, |at| (at * 7) as u8], (|a: &Tensor, b: &Tensor| a.sub(b), u8::wrapping_sub));
}

#[test]
fn shapes_broadcast() {
    on_every_device(|device| {
        CASES.iter().for_each(|&case| check_integers(device, case));
        check_every_type(device, CASES[7]);
    });
}

#[test]
fn shapes_broadcast_across_many_textures() {
    for profile in [Profile::Es2Float, Profile::Mali400, Profile::Vivante] {
        println!("on {profile}");
        let device = on_gles(profile).max_texture_size(16).build().unwrap();
        CASES.iter().for_each(|&case| check_integers(&device, case));
        check_every_type(&device, [&[3, 1, 300], &[2, 3, 2, 1], &[2, 3, 2, 300]]);
        check_integers(&device, [&[3001, 1], &[3], &[3001, 3]]);
        check_integers(&device, [&[3001], &[3, 1], &[3, 3001]]);
    }
}

#[test]
fn sides_may_pass_what_half_arithmetic_counts() {
    on_every_device(|device| {
        check_integers(device, [&[4099, 1], &[3], &[4099, 3]]);
        check_integers(device, [&[3, 1], &[4099], &[3, 4099]]);
    });
}

#[test]
fn the_longest_formulas_broadcast_too() {
    on_every_device(|device| {
        let values = [|at| at as i32 * 1_000_003 - 9_000_000, |at| at as i32 * 2 - 7];
        check(device, CASES[5], values, (|a: &Tensor, b: &Tensor| a.div(b), |a, b| a / b));
        let values = [|at| at as f32 - 20.0, |at| at as f32 + 1.0];
        check(device, CASES[5], values, (|a: &Tensor, b: &Tensor| a.rem(b), |a, b| a % b));
    });
}

#[test]
fn select_broadcasts_three_operands_and_a_reshaped_one() {
    on_every_device(|device| {
        let mask = device.tensor([2, 1, 1, 1], &[9u8, 0]).unwrap();
        let counting = filled(device, &[20, 3], |at| at as f32).reshape([3, 4, 5]).unwrap();
        let row = filled(device, &[5], |at| -(at as f32));
        let expected = (0..120).map(|at| if at < 60 { at as f32 } else { -((at % 5) as f32) });
        assert_holds("tensors", mask.select(&counting, &row), expected);
        assert_holds("numbers", mask.select(-1, 2), [-1, 2]);
    });
}

#[test]
fn a_repeated_call_compiles_and_allocates_nothing() {
    let device = on_gles(Profile::Es2Rgba8).build().unwrap();
    let (a, row) = (filled(&device, &[6, 5], |at| at as f32), filled(&device, &[5], |at| at as f32));
    let step = |scale: f32| a.mul(scale).and_then(|scaled| scaled.add(&row)).map(drop).unwrap();
    step(1.0);
    let before = device.memory();
    (2..20).for_each(|scale| step(scale as f32));
    assert_eq!((device.memory().programs, device.memory().allocations), (before.programs, before.allocations));
}
