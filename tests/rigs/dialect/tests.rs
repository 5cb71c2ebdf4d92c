//! The dialect itself against f64, since every test that uses it depends on it biting.

use crate::context::{Context, VERTEX_SHADER, fragment_shader};
use crate::data::scattered;
use crate::dialect::{Dialect, NUDGE};
use crate::driver::Stage;

const BOTH: [Dialect; 2] = [Dialect::TruncatingSingle, Dialect::TruncatingHalf];

fn shade(dialect: Dialect, body: &str, inputs: &[[f32; 4]]) -> Vec<[f32; 4]> {
    let vertex = dialect.rewrite(Stage::Vertex, VERTEX_SHADER);
    let fragment = dialect.rewrite(Stage::Fragment, &fragment_shader("highp", body));
    Context::new().shade(&vertex, &fragment, inputs)
}

fn truncate(dialect: Dialect, x: f64) -> f64 {
    let keep = |bits: u32| f64::from_bits(x.to_bits() & (u64::MAX << (52 - bits)));
    match dialect {
        Dialect::TruncatingSingle | Dialect::VideoCore => keep(23),
        Dialect::TruncatingHalf if x.abs() < 2f64.powi(-14) => 0.0,
        Dialect::TruncatingHalf if x.abs() >= 65536.0 => x * f64::INFINITY,
        Dialect::TruncatingHalf => keep(10),
    }
}

#[test]
fn texels_sums_and_products_truncate() {
    let numbers = scattered(1, 4096, 14);
    let inputs: &[[f32; 4]] = bytemuck::cast_slice(&numbers);
    let body = "vec2 y = x.zw; y *= x.x; gl_FragColor = vec4(x.x, x.x + x.y, x.z - x.w, y.y);";
    for dialect in BOTH {
        for (input, result) in inputs.iter().zip(shade(dialect, body, inputs)) {
            let [x, y, z, w] = input.map(|value| truncate(dialect, value.into()));
            let expected = [x, x + y, z - w, w * x].map(|value| truncate(dialect, value) as f32);
            assert_eq!(result, expected, "{dialect:?} of {input:?}");
        }
    }
}

#[test]
fn constants_round_to_the_nearest_half() {
    let body = "const float c = 0.7; gl_FragColor = vec4(c, 1.0 / 255.0, 1e5, 1e-5);";
    let nearest = |x: f32| half::f16::from_f32(x).to_f32();
    assert_eq!(
        shade(Dialect::TruncatingHalf, body, &[[0.0; 4]]),
        [[nearest(0.7), nearest(1.0 / 255.0), f32::INFINITY, 0.0]]
    );
}

#[test]
fn exp2_and_log2_are_off_in_both_directions() {
    let inputs: Vec<_> = (1..=12).map(|n| [n as f32, 2f32.powi(n), 0.0, 0.0]).collect();
    let body = "gl_FragColor = vec4(log2(x.y), exp2(x.x), 0.0, 0.0);";
    for (dialect, dropped_bits) in BOTH.into_iter().zip([0, 13]) {
        let results = shade(dialect, body, &inputs);
        for lane in 0..2 {
            let pairs = inputs.iter().zip(&results);
            let mut offsets: Vec<i32> = pairs
                .map(|(exact, got)| got[lane].to_bits() as i32 - exact[lane].to_bits() as i32)
                .map(|offset| offset >> dropped_bits)
                .collect();
            offsets.sort_unstable();
            offsets.dedup();
            assert_eq!(offsets, [-(NUDGE as i32), NUDGE as i32], "{dialect:?}");
        }
    }
}
