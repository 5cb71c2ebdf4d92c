//! What the crate asks of a driver over time: objects, and work between two flushes.

use std::time::Duration;

use glesium::{Device, Profile, Storage};

use crate::driver::{Rig, Speed, with_driver};
use crate::product::Product;

/// Five operations, on shapes that repeat every ten rounds.
fn round(device: &Device, index: usize) {
    let side = 1 + index % 10;
    let a = device.tensor([side, side], &vec![2.0f32; side * side]).unwrap();
    let b = a.transpose().unwrap().to_storage(Storage::Rgba8).unwrap();
    let product: Vec<f32> = a.matmul(&b).unwrap().start_read().unwrap().wait().unwrap();
    assert_eq!(product, vec![4.0 * side as f32; side * side]);
}

#[test]
fn ten_thousand_operations_leave_the_count_of_objects_flat() {
    for profile in [Profile::Native, Profile::Es2Rgba8] {
        let Rig { device, context } = Rig::new(profile);
        let live = || with_driver(|driver| driver.live.clone());
        (0..20).for_each(|index| round(&device, index));
        let warm = live();
        assert!(warm["textures"] > 0 && warm["programs"] > 0);
        (0..2000).for_each(|index| round(&device, index));
        assert_eq!(live(), warm, "{profile}");

        drop(device);
        assert!(live().values().all(|&count| count == 0), "{profile} left {:?}", live());
        drop(context);
    }
}

/// How long each submission of one product would take on a chip about as slow as one Mali-400 core.
///
/// The times are simulated. A busy machine only makes the chip seem slower, and submissions shorter.
fn submissions_under(budget: Duration) -> Vec<Duration> {
    const TERMS: u32 = 128;
    const FETCH: Duration = Duration::from_nanos(50);
    let builder = Device::builder().profile(Profile::Es2Rgba8).submission_budget(budget);
    let device = &Rig::open(builder, None).unwrap().device;
    with_driver(|driver| driver.speed = Speed { product: 2 * TERMS * FETCH, other: 8 * FETCH });
    Product::signed([256, TERMS as usize, 256]).check(device).unwrap();
    with_driver(|driver| driver.submissions.clone())
}

#[test]
fn submissions_keep_to_the_budget_on_a_slow_chip() {
    let budget = Duration::from_millis(40);
    let longest = |submissions: &[Duration]| *submissions.iter().max().unwrap();
    let unpaced = submissions_under(Duration::from_secs(3600));
    assert!(longest(&unpaced) > 10 * budget, "the product is too small: {unpaced:?}");
    let paced = submissions_under(budget);
    // The crate can only estimate what one shader costs beside another, so the budget is an aim.
    assert!(longest(&paced) <= 2 * budget, "{paced:?}");
    let over_budget = paced.iter().filter(|&&submission| submission > budget).count();
    assert!(over_budget <= 1, "only the last, where the shader changes, may overshoot: {paced:?}");
}
