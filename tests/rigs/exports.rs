//! Files exported on a sound driver, replayed on chips that truncate and have an inexact `exp2`.

use glesium::{Kernel, Profile};

use crate::data::uniform;
use crate::dialect::Dialect;
use crate::driver::Rig;

const SOURCE: &str = "void kernel(float a[], uint w[], out float doubled, out float rounded) {
    doubled = 2.0 * a[thread.x];
    rounded = float(w[thread.x]);
}";
const LEN: usize = 64;

fn check(profile: Profile, chip: Dialect) {
    let export = {
        let device = &Rig::new(Profile::Es2Rgba8).device;
        let (a, w) = (device.full([LEN], 0.0).unwrap(), device.full([LEN], 0u32).unwrap());
        Kernel::new(device, SOURCE).unwrap().call([LEN]).arg("a", &a).arg("w", &w).export(profile).unwrap()
    };
    let device = &Rig::rewriting(Profile::Es2Rgba8, move |stage, source| chip.rewrite(stage, source)).device;
    // Halves, which both arithmetics double exactly.
    let a: Vec<_> = uniform(1, LEN, -999.0, 999.0).into_iter().map(|x| half::f16::from_f32(x).to_f32()).collect();
    let w: Vec<_> = (1..=LEN as u32).map(|n| n.wrapping_mul(0x9E37_79B9)).collect();
    let tensors = [device.tensor([LEN], &a).unwrap(), device.tensor([LEN], &w).unwrap()];
    let results = export.load(device).unwrap().run_all(&tensors.each_ref().map(Into::into)).unwrap();
    assert_eq!(results[0].to_vec::<f32>().unwrap(), a.iter().map(|x| 2.0 * x).collect::<Vec<_>>());
    assert_eq!(results[1].to_vec::<f32>().unwrap(), w.iter().map(|&word| word as f32).collect::<Vec<_>>());
}

#[test]
fn a_single_precision_file_on_truncating_singles() {
    check(Profile::Es2Rgba8, Dialect::TruncatingSingle);
}

#[test]
fn a_half_precision_file_on_truncating_halves() {
    check(Profile::Mali400, Dialect::TruncatingHalf);
}
