//! Opening devices, what they report, and how they share a process.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use glesium::{Backend, CancelToken, Device, ErrorKind, Profile, Storage};

use crate::errors::{assert_error, assert_usable};
use crate::setups::{builder, on_each, open};

#[test]
fn the_self_test_passes_everywhere() {
    on_each(|device| {
        let report = device.self_test();
        assert!(report.passed() && report.checks.len() >= 18, "{report}");
    });
}

#[test]
fn adapters_come_hardware_first_and_each_can_be_named() {
    let adapters = Device::adapters().unwrap();
    assert!(adapters.is_sorted_by_key(|adapter| adapter.software));
    assert!(adapters.iter().enumerate().all(|(index, adapter)| adapter.index == index));
    let opened = adapters.iter().find_map(|adapter| builder(Profile::Native).adapter(adapter.index).build().ok());
    assert_eq!(opened.unwrap().info(), open(Profile::Native).info());
}

#[test]
fn profiles_lower_what_is_reported() {
    let report = |profile| {
        let device = open(profile);
        (
            device.info().storage,
            device.info().precision.mantissa_bits,
            device.info().max_texture_size,
            device.info().features.join(" "),
        )
    };
    assert_eq!(report(Profile::Es2Float), (Storage::Float, 24, 4096, "float-textures float-blending".to_owned()));
    assert_eq!(report(Profile::Es2Rgba8), (Storage::Rgba8, 24, 4096, String::new()));
    assert_eq!(report(Profile::Mali400), (Storage::Rgba8, 11, 1024, String::new()));
    assert_eq!(report(Profile::VideocoreIv), (Storage::Rgba8, 24, 2048, String::new()));
    assert_eq!(report(Profile::Es2Minimum), (Storage::Rgba8, 11, 64, String::new()));

    let forced = builder(Profile::Native).storage(Storage::Rgba8).build().unwrap();
    assert!(!forced.info().features.contains(&"float-textures".to_owned()));
    assert!(forced.info().to_string().contains("rgba8, because it was asked for"));
}

#[test]
fn single_precision_can_be_required_and_the_cpu_fallback_is_reported() {
    let strict = builder(Profile::Mali400).require_single_precision(true);
    assert_error(strict.clone().build(), ErrorKind::InsufficientPrecision, &["11 mantissa bits"]);
    let fallback = strict.cpu_fallback(true).build().unwrap();
    assert_eq!(fallback.info().backend, Backend::Cpu);
    assert!(fallback.info().cpu_fallback.as_ref().unwrap().contains("11 mantissa bits"));
    assert_usable(&fallback);

    let capable = builder(Profile::Es2Rgba8).require_single_precision(true).cpu_fallback(true).build().unwrap();
    assert_eq!((capable.info().backend, &capable.info().cpu_fallback), (Backend::Gles, &None));
}

#[test]
fn long_work_reports_progress_and_can_be_cancelled() {
    let device = builder(Profile::Es2Rgba8).submission_budget(Duration::from_micros(200)).build().unwrap();
    let a = device.full([256, 256], 0.5).unwrap();
    let fractions = Rc::new(RefCell::new(Vec::new()));
    let seen = Rc::clone(&fractions);
    device.set_progress(move |fraction| seen.borrow_mut().push(fraction));
    assert!(a.matmul(&a).unwrap().to_vec::<f32>().unwrap().iter().all(|&value| value == 64.0));
    let fractions = fractions.take();
    assert!(fractions.len() > 4 && fractions.is_sorted() && fractions.last() == Some(&1.0), "{fractions:?}");

    let token = CancelToken::new();
    device.set_cancel_token(Some(token.clone()));
    let busy = a.clone();
    device.set_progress(move |fraction| {
        assert_error(busy.to_vec::<f32>(), ErrorKind::InvalidArgument, &["progress callback"]);
        if fraction > 0.0 {
            assert!(fraction < 1.0);
            token.cancel();
        }
    });
    assert_error(a.matmul(&a), ErrorKind::Cancelled, &["cancelled"]);
    device.clear_progress();
    device.set_cancel_token(None);
    assert_eq!(device.memory().in_use, a.size_in_bytes());
    assert_usable(&device);
}

#[test]
fn the_cpu_device_can_be_cancelled_too() {
    let (device, token) = (Device::cpu(), CancelToken::new());
    let a = device.full([4, 4], 1.0).unwrap();
    token.cancel();
    device.set_cancel_token(Some(token));
    assert_error(a.matmul(&a), ErrorKind::Cancelled, &[]);
}

#[test]
fn devices_do_not_interfere() {
    let (first, second) = (open(Profile::Native), builder(Profile::Es2Rgba8).backend(Backend::Gl).build().unwrap());
    let (mine, theirs) = (first.full([2, 2], 1.0).unwrap(), second.full([2, 2], 2.0).unwrap());
    assert_error(mine.matmul(&theirs), ErrorKind::WrongDevice, &["different devices"]);
    assert_eq!(mine.matmul(&mine).unwrap().to_vec::<f32>().unwrap(), [2.0; 4]);
    drop((first, mine, second));
    assert_eq!(theirs.matmul(&theirs).unwrap().to_vec::<f32>().unwrap(), [8.0; 4]);

    std::thread::scope(|scope| {
        for thread in 1..=8u8 {
            scope.spawn(move || {
                let a = open(Profile::Es2Rgba8).full([16, 16], f32::from(thread)).unwrap();
                assert_eq!(a.matmul(&a).unwrap().to_vec::<f32>().unwrap(), [16.0 * f32::from(thread * thread); 256]);
            });
        }
    });
}

#[test]
fn textures_are_pooled_and_programs_cached() {
    let device = open(Profile::Native);
    let run = |side: usize| {
        let a = device.full([side, side], 1.0).unwrap();
        assert_eq!(a.matmul(&a).unwrap().to_vec::<f32>().unwrap()[0], side as f32);
    };
    run(32);
    let first = device.memory();
    run(32);
    assert_eq!((device.memory(), first.in_use), (first, 0));
    run(48);
    assert_eq!(device.memory().programs, first.programs);
    device.trim().unwrap();
    assert_eq!((device.memory().pooled, device.memory().textures), (0, 0));
}

#[test]
fn threads_with_devices_of_their_own_draw_and_read_at_once() {
    let multiply = || {
        let device = open(Profile::Native);
        let serialised = device.info().workarounds.contains(&"one-context-at-a-time".to_owned());
        assert_eq!(serialised, device.info().renderer.contains("llvmpipe"));
        let a = device.full([8, 8], 2.0).unwrap();
        (0..3000).for_each(|_| assert_eq!(a.matmul(&a).unwrap().to_vec::<f32>().unwrap(), [32.0; 64]));
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(multiply))));
}

#[test]
fn a_progress_callback_may_use_another_device() {
    let (device, other) = (open(Profile::Native), open(Profile::Native));
    let (a, reads) = (device.full([8, 8], 2.0).unwrap(), Rc::new(RefCell::new(Vec::new())));
    let (b, seen) = (other.full([1], 3.0).unwrap(), Rc::clone(&reads));
    device.set_progress(move |_| seen.borrow_mut().extend(b.to_vec::<f32>().unwrap()));
    assert_eq!(a.matmul(&a).unwrap().to_vec::<f32>().unwrap(), [32.0; 64]);
    assert_eq!(reads.borrow()[..2], [3.0; 2]);
}
