//! Layers that hand their results on in planes: 8-bit ones, and those of floats under fast accuracy.

use glesium::{Accuracy, Device, Model, Profile};

use crate::cases::{block, blocks, build, long, same};
use crate::dialect::Dialect;
use crate::driver::Rig;
use crate::net::{Fused, Kind, Net};
use crate::operators::{check, faults};
use crate::setups::{builder, open};
use crate::{inputs, run};

fn fast(profile: Profile) -> Device {
    builder(profile).accuracy(Accuracy::Fast).build().unwrap()
}

fn compiled(device: &Device, part: &str) -> bool {
    device.shader_sources().iter().any(|source| source.name.starts_with("layer-planes-") && source.name.contains(part))
}

fn two_blocks(net: &mut Net) -> Vec<usize> {
    let x = net.input(&[1, 6, 6, 8], 2.0);
    let first = block(net, x);
    vec![block(net, first)]
}

#[test]
fn nothing_is_copied_between_layers_and_a_sum_takes_no_draw() {
    let eight_bit = Profile::ALL.iter().map(|&profile| (open(profile), Kind::Uint8));
    for (device, kind) in
        eight_bit.chain([(fast(Profile::Mali400), Kind::Float), (fast(Profile::Es2Half), Kind::Float)])
    {
        let net = build(kind, two_blocks);
        let report =
            Model::from_bytes(&device, &net.file.bytes()).unwrap().measure(&[&inputs(&device, &net)[0]]).unwrap();
        // From the first depthwise layer, which also draws its source's borders, to the second.
        let inner = &report.layers[2..7];
        assert_eq!(
            Vec::from_iter(inner.iter().map(|layer| layer.draws)),
            [2, 1, 0, 1, 2],
            "{}\n{report}",
            device.info()
        );
        if kind == Kind::Uint8 {
            // Five planes, each with a fetch of the source and one of the weights at nine taps.
            assert_eq!(inner[0].fetches, 6 * 6 * 5 * 18);
        }
    }
}

#[cfg(feature = "tuning-cache")]
#[test]
fn measured_costs_decide_whether_weights_come_from_uniforms() {
    for (profile, accuracy, kind) in [
        (Profile::Mali400, Accuracy::Full, Kind::Uint8),
        (Profile::Vivante, Accuracy::Full, Kind::Int8),
        (Profile::VideocoreIv, Accuracy::Fast, Kind::Float),
    ] {
        for (draw_ns, is_fed) in [("0.001", true), ("1000000.0", false)] {
            let (folder, info) = (tempfile::tempdir().unwrap(), open(profile).info().clone());
            let cache = include_str!("../core/fixtures/tuning-v1-costs.json")
                .replace("RENDERER", &info.renderer)
                .replace("DRIVER", &info.version)
                .replace("mali-400", &profile.to_string())
                .replace("40000.0", draw_ns);
            std::fs::write(folder.path().join("tuning.json"), cache).unwrap();
            let device =
                builder(profile).accuracy(accuracy).tuning_cache(folder.path().join("tuning.json")).build().unwrap();
            assert_eq!(faults(&device, &build(kind, blocks), true), [""; 0], "{profile}");
            assert_eq!(compiled(&device, "-fed"), is_fed, "{profile}");
        }
    }
}

#[test]
fn the_8_bit_bounds_hold_in_truncating_halves() {
    let rig = Rig::rewriting(Profile::Es2Rgba8, |stage, source| Dialect::TruncatingHalf.rewrite(stage, source));
    for kind in [Kind::Int8, Kind::Uint8] {
        assert_eq!(faults(&rig.device, &build(kind, long), false), [""; 0]);
    }
    assert_eq!(faults(&rig.device, &build(Kind::Uint8, blocks), true), [""; 0]);
    assert!(compiled(&rig.device, "-looped"));
}

#[test]
fn compact_floats_survive_a_coarse_exp2() {
    let builder = Device::builder().profile(Profile::Es2Rgba8).accuracy(Accuracy::Fast);
    let rig = Rig::open(builder, Some(Box::new(|stage, source| Dialect::VideoCore.rewrite(stage, source)))).unwrap();
    assert_eq!(faults(&rig.device, &build(Kind::Float, blocks), true), [""; 0]);
    assert!(compiled(&rig.device, "-signed-") && compiled(&rig.device, "-unsigned-"));
}

#[test]
fn float_models_keep_their_bound_under_fast_accuracy() {
    for (profile, cell) in
        [(Profile::VideocoreIv, "-unsigned-"), (Profile::Mali400, "-bounded-"), (Profile::Es2Half, "-half-")]
    {
        let device = fast(profile);
        check(&device, |kind| kind == Kind::Float);
        assert!(compiled(&device, cell), "{profile}");
    }
}

#[test]
#[ignore = "slow"]
fn and_under_the_other_profiles() {
    for profile in [Profile::Es2Rgba8, Profile::Vivante, Profile::Es2Minimum, Profile::Es2FloatSampled] {
        check(&fast(profile), |kind| matches!(kind, Kind::Float | Kind::Hybrid));
    }
}

#[test]
fn an_overflow_becomes_nan_wherever_it_reaches_and_no_clamp_hides_it() {
    for profile in [Profile::Es2Rgba8, Profile::Mali400, Profile::Es2Half] {
        let device = fast(profile);
        for first in [Fused::None, Fused::Relu] {
            let net = build(Kind::Float, |net| {
                let x = net.input(&[1, 1, 6, 3], 1.0);
                let grown = net.convolution(x, [16, 1], same([1, 1], [1, 1]), first);
                let held = net.convolution(grown, [4, 1], same([1, 1], [1, 1]), Fused::Relu6);
                let filtered = net.depthwise(held, 1, same([1, 1], [1, 1]), Fused::Relu6);
                vec![net.pool(filtered, true, same([1, 1], [1, 1]), Fused::None)]
            });
            let model = Model::from_bytes(&device, &net.file.bytes()).unwrap();
            // One that only the first layer's sums pass, one that 16 bits cannot hold, and NaN.
            let pixels =
                [[0.5; 3], [50_000.0, -50_000.0, 50_000.0], [0.0; 3], [1.0, 1e6, 1.0], [-1.0; 3], [f32::NAN, 0.0, 0.0]];
            let x = device.tensor_as([1, 1, 6, 3], pixels.as_flattened(), glesium::Storage::Rgba8).unwrap();
            let lost = Vec::from_iter(run(&model, &[x])[0].iter().map(|value| value.is_nan()));
            assert_eq!(lost, [[false; 4], [true; 4]].repeat(3).as_flattened(), "{profile}, {first:?}");
        }
    }
}
