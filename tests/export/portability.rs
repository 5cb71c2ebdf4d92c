//! A file from one device gives right answers on another, or is refused.

use glesium::{Backend, Device, ErrorKind, Export, Kernel, Profile};

use crate::{assert_refused, builder, device, words};

/// More than one tile of es2-minimum, in rows that are no power of two.
const SHAPE: [usize; 2] = [370, 12];
const LEN: usize = SHAPE[0] * SHAPE[1];
const SOURCE: &str = "void kernel(float a[][], uint w[][], float k, uint salt, out float scaled, out uint salted) {
    scaled = k * a[thread.y][thread.x];
    salted = w[thread.y][thread.x] + salt;
}";

fn exported(device: &Device, profile: Profile) -> Export {
    let (a, w) = (device.full(SHAPE, 0.0).unwrap(), device.full(SHAPE, 0u32).unwrap());
    let kernel = Kernel::new(device, SOURCE).unwrap();
    kernel.call(SHAPE).arg("a", &a).arg("w", &w).arg("k", 1.0).arg("salt", 0).export(profile).unwrap()
}

/// Whether the device took the file. If it did, the answers were right.
fn replays(export: &Export, device: &Device) -> bool {
    let replay = match export.load(device) {
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InsufficientPrecision) => {
            return false;
        }
        outcome => outcome.unwrap(),
    };
    let w: Vec<_> = words(4).take(LEN).collect();
    let a: Vec<_> = w.iter().map(|word| (word % 1024) as f32 - 500.0).collect();
    let (a_tensor, w_tensor) = (device.tensor(SHAPE, &a).unwrap(), device.tensor(SHAPE, &w).unwrap());
    let results =
        replay.run_all(&[(&a_tensor).into(), (&w_tensor).into(), 0.25.into(), 0xF00D_CAFEu32.into()]).unwrap();
    let scaled: Vec<_> = a.iter().map(|value| value * 0.25).collect();
    let salted: Vec<_> = w.iter().map(|word| word.wrapping_add(0xF00D_CAFE)).collect();
    assert!(results[0].to_vec::<f32>().unwrap() == scaled, "floats on {device:?}");
    assert!(results[1].to_vec::<u32>().unwrap() == salted, "words on {device:?}");
    // A result is a tensor like any other.
    let column = results[1].transpose().unwrap().to_vec::<u32>().unwrap();
    assert!(column[..SHAPE[0]].iter().eq(salted.iter().step_by(SHAPE[1])), "a transpose on {device:?}");
    true
}

#[test]
fn each_profile_on_each_other() {
    use Profile::*;
    let devices: Vec<_> = Profile::ALL.iter().map(|&profile| device(profile)).collect();
    let single = [Native, Es2Float, Es2Rgba8, VideocoreIv, Vivante, Es2FloatSampled, Es3Minimum, Es2Half];
    let takers: [(Profile, &[Profile]); 10] = [
        (Native, &[Native, Es3Minimum]),
        (Es3Minimum, &[Native, Es3Minimum]),
        (Es2Float, &[Native, Es2Float, Es3Minimum]),
        (Es2Rgba8, &single),
        (Es2FloatSampled, &single),
        (Es2Half, &single),
        (VideocoreIv, &single),
        (Vivante, &single),
        (Mali400, &[Native, Es2Float, Es2Rgba8, Mali400, VideocoreIv, Vivante, Es2FloatSampled, Es3Minimum, Es2Half]),
        (Es2Minimum, Profile::ALL),
    ];
    for (profile, expected) in takers {
        let export = exported(&devices[0], profile);
        let found = devices.iter().filter(|device| replays(&export, device)).map(|device| device.info().profile);
        assert_eq!(found.collect::<Vec<_>>(), expected, "exported for {profile}");
    }
}

#[test]
fn between_desktop_gl_and_gl_es() {
    let (gles, gl) = (device(Profile::Es2Rgba8), builder(Profile::Native).backend(Backend::Gl).build().unwrap());
    assert!(replays(&exported(&gles, Profile::Native), &gl));
    assert!(replays(&exported(&gl, Profile::Es2Rgba8), &gles));
}

#[test]
fn what_is_missing_is_named() {
    let native = device(Profile::Native);
    let floats = exported(&native, Profile::Es2Float);
    assert_refused(floats.load(&device(Profile::Es2Rgba8)), ErrorKind::Unsupported, "float textures");
    let small = builder(Profile::Native).max_texture_size(256).build().unwrap();
    assert_refused(floats.load(&small), ErrorKind::Unsupported, "side of 370, and the device has 256");
}
