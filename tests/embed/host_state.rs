use std::process::Command;

use glesium::{Backend, Device, ErrorKind, Linear, Profile, Storage};
use glow::HasContext;

use crate::host::{Api, Host, symbol};
use crate::{check_product, kind};

fn check_every_kind_of_call(device: &Device) {
    check_product(device, [5, 7, 3]);
    check_product(device, [32, 48, 32]);
    let bytes: Vec<u8> = (0..=254).collect();
    let tensor = device.tensor([15, 17], &bytes).unwrap();
    let twice = tensor.transpose().unwrap().transpose().unwrap();
    assert_eq!(twice.to_vec::<u8>().unwrap(), bytes);
    let fixed = device.full([3], -2.5f32).unwrap().to_storage(Storage::Fixed16).unwrap();
    assert_eq!(fixed.to_vec::<f32>().unwrap(), [-2.5; 3]);
    let layer = Linear::builder(device, [1, 2], &[3.0, 4.0]).bias(&[1.0]).build().unwrap();
    let y = layer.apply(&device.tensor([2], &[1.0f32, 2.0]).unwrap());
    assert_eq!(y.unwrap().to_vec::<f32>().unwrap(), [12.0]);
    assert_eq!(kind(tensor.matmul(&tensor)), Some(ErrorKind::TypeMismatch));
    device.trim().unwrap();
}

fn check_hostile_host(api: Api) {
    let host = Host::open(api);
    let names = host.state_names();
    assert!(names.len() > 80 && names.contains(&glow::BLEND));
    host.make_hostile();
    for &profile in Profile::ALL {
        let builder = Device::builder().profile(profile);
        // SAFETY: the context is current, and outlives the device.
        let attached = host.assert_undisturbed(&names, "attaching", || unsafe { builder.attach() });
        let device = attached.unwrap();
        // A probe that the host's state had spoilt would have lowered the device quietly.
        let own = Device::builder().backend(device.info().backend).profile(profile).build().unwrap();
        assert_eq!(device.info().storage, own.info().storage, "{profile}");
        assert_eq!(device.info().precision, own.info().precision, "{profile}");
        drop(own);
        host.assert_undisturbed(&names, "computing", || check_every_kind_of_call(&device));
        host.assert_undisturbed(&names, "dropping", || drop(device));
    }
}

#[test]
fn hostile_es() {
    let _turn = crate::one_at_a_time();
    check_hostile_host(Api::Es);
}

#[test]
fn hostile_core() {
    let _turn = crate::one_at_a_time();
    check_hostile_host(Api::Core);
}

#[test]
fn hostile_compatibility() {
    let _turn = crate::one_at_a_time();
    check_hostile_host(Api::Compatibility);
}

/// These have no vertex array object for glesium to use, and refuse most of the newer queries.
#[test]
fn the_oldest_contexts_pass_too() {
    let _turn = crate::one_at_a_time();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["hostile_es", "hostile_compatibility", "a_hostile_host", "a_camera_frame", "mistakes_are"])
        .env("MESA_GLES_VERSION_OVERRIDE", "2.0")
        .env("MESA_GL_VERSION_OVERRIDE", "2.1")
        .env("MESA_GLSL_VERSION_OVERRIDE", "120")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("hostile_es ... ok"), "{report}");
}

#[test]
fn state_set_between_calls_and_a_pending_error_change_nothing() {
    let _turn = crate::one_at_a_time();
    let host = Host::open(Api::Es);
    // SAFETY: the context is current and outlives the device, and `symbol` is its loader.
    let device = unsafe { Device::builder().attach_with(symbol) }.unwrap();
    check_every_kind_of_call(&device);
    host.make_hostile();
    // SAFETY: an unknown switch only raises an error.
    unsafe { host.gl.enable(0) };
    check_every_kind_of_call(&device);
    let report = device.self_test();
    assert!(report.passed(), "{report}");
}

#[test]
fn a_device_refuses_any_context_but_its_own_and_deletes_nothing_there() {
    let _turn = crate::one_at_a_time();
    assert_eq!(
        // SAFETY: with no context current, attaching only fails.
        kind(unsafe { Device::builder().attach() }),
        Some(ErrorKind::NoDevice)
    );
    let first = Host::open(Api::Es);
    let device = first.attach(Device::builder());
    let tensor = device.full([2], 7u8).unwrap();

    let second = Host::open(Api::Es);
    let textures: Vec<_> = (0..32).map(|_| second.texture([1, 1], &[5; 4])).collect();
    assert!(tensor.to_vec::<u8>().is_err());
    first.make_current();
    assert_eq!(tensor.to_vec::<u8>().unwrap(), [7, 7]);

    second.make_current();
    drop((tensor, device));
    for texture in textures {
        assert_eq!(second.pixels(texture, [1, 1]), [5; 4]);
    }
}

/// EGL cannot be made to reuse a handle, so this empties the context instead, which looks the same.
#[test]
fn a_new_context_under_the_old_handle_is_lost_and_nothing_is_deleted_there() {
    let _turn = crate::one_at_a_time();
    let host = Host::open(Api::Es);
    let device = host.attach(Device::builder());
    let tensor = device.full([2], 7u8).unwrap();
    for name in (1..200).map(|name| name.try_into().unwrap()) {
        // SAFETY: GL checks the names, and the device must notice before it uses its own.
        unsafe {
            host.gl.delete_texture(glow::NativeTexture(name));
            if host.gl.is_shader(glow::NativeShader(name)) {
                host.gl.delete_shader(glow::NativeShader(name));
            }
        }
    }
    // SAFETY: the context is current. This takes a name that the device had.
    let shader = unsafe { host.gl.create_shader(glow::VERTEX_SHADER) }.unwrap();
    let textures: Vec<_> = (0..32).map(|_| host.texture([1, 1], &[5; 4])).collect();
    assert_eq!(kind(tensor.to_vec::<u8>()), Some(ErrorKind::ContextLost));
    drop((tensor, device));
    // SAFETY: the context is current.
    assert!(unsafe { host.gl.is_shader(shader) });
    assert!(textures.into_iter().all(|texture| host.pixels(texture, [1, 1]) == [5; 4]));
}

#[test]
fn a_device_with_its_own_context_leaves_the_hosts_current() {
    let _turn = crate::one_at_a_time();
    let host = Host::open(Api::Es);
    host.assert_undisturbed(&host.state_names(), "another device", || {
        check_product(&Device::new().unwrap(), [2, 3, 4]);
    });
}

#[test]
fn another_devices_context_is_not_taken_for_the_hosts() {
    let _turn = crate::one_at_a_time();
    let own = Device::builder().backend(Backend::Gles).build().unwrap();
    // SAFETY: with no context of a host current, attaching only fails.
    assert_eq!(kind(unsafe { Device::builder().attach() }), Some(ErrorKind::NoDevice));
    let host = Host::open(Api::Es);
    assert!(host.attach(Device::builder()).info().borrowed_context);
    assert_eq!(own.tensor([1], &[7]).unwrap().to_vec::<i32>().unwrap(), [7]);
}

#[cfg(feature = "kernel")]
#[test]
fn a_pass_may_use_more_than_eight_of_the_hosts_texture_units() {
    let _turn = crate::one_at_a_time();
    let host = Host::open(Api::Es);
    let names = host.state_names();
    host.make_hostile();
    let device = host.attach(Device::builder().profile(Profile::Native));
    let parameters: Vec<_> = (0..12).map(|n| format!("uint a{n}[]")).collect();
    let terms: Vec<_> = (0..12).map(|n| format!("a{n}[thread.x]")).collect();
    let source = format!("uint kernel({}) {{ return {}; }}", parameters.join(", "), terms.join(" + "));
    let tensors: Vec<_> = (0..12).map(|n| device.tensor([1], &[1u32 << n]).unwrap()).collect();
    let arguments: Vec<_> = tensors.iter().map(Into::into).collect();
    let kernel = glesium::Kernel::new(&device, &source).unwrap();
    let sum = host.assert_undisturbed(&names, "a kernel", || kernel.run([1], &arguments).unwrap());
    assert_eq!(sum.to_vec::<u32>().unwrap(), [4095]);
}

/// GL frees such a program as soon as another is used, so it cannot be put back.
#[test]
fn a_program_that_the_host_deleted_while_in_use_leaves_no_error_behind() {
    let _turn = crate::one_at_a_time();
    let host = Host::open(Api::Es);
    let device = host.attach(Device::builder());
    // SAFETY: the context is current, and the program is the host's own.
    unsafe {
        host.bind_objects();
        host.gl.delete_program(host.gl.get_parameter_program(glow::CURRENT_PROGRAM).unwrap());
        assert_eq!(device.full([2], 7).unwrap().to_vec::<i32>().unwrap(), [7, 7]);
        assert_eq!(host.gl.get_error(), glow::NO_ERROR);
        assert_eq!(host.gl.get_parameter_program(glow::CURRENT_PROGRAM), None);
    }
}
