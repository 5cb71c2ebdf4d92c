//! Devices give back their memory. This is alone in its process, since it measures the whole of that.
#![cfg(target_os = "linux")]

use glesium::{Backend, Device, Profile};

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

#[test]
fn two_hundred_devices_leave_resident_memory_flat() {
    const TENSOR_KIB: usize = 1024;
    let values = vec![0.5; TENSOR_KIB * 256];
    let round = |_| {
        let device = Device::builder().backend(Backend::Gles).profile(Profile::Es2Rgba8).build().unwrap();
        let matrix = device.tensor([values.len() / 4, 4], &values).unwrap();
        let sums = matrix.matmul(&device.tensor([4], &[1.0; 4]).unwrap()).unwrap();
        assert_eq!(sums.to_vec::<f32>().unwrap()[0], 2.0);
    };
    // The driver's caches fill first.
    (0..20).for_each(round);
    let before = resident_kib();
    (0..200).for_each(round);
    // One leaked tensor or context for each device would be ten times this.
    let growth = resident_kib().saturating_sub(before);
    assert!(growth < 20 * TENSOR_KIB, "resident memory grew by {growth} KiB");
}
