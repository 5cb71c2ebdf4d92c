//! Every shader that the crate generates is valid in its dialect.

use std::cell::RefCell;
use std::collections::HashSet;
use std::process::Command;

use glesium::{Linear, Profile};

use crate::setups::{on_each_profile, uniform};

#[test]
fn glslang_accepts_every_shader_and_es_2_profiles_keep_to_glsl_es_100() {
    let folder = tempfile::tempdir().unwrap();
    let sources = RefCell::new(HashSet::new());
    on_each_profile(|device| {
        assert!(device.self_test().passed());
        // Shapes that reach the kernels and moves which the self-test's small ones do not.
        if device.info().features.contains(&"float-textures".to_owned()) {
            let layer = Linear::builder(device, [1024, 128], &uniform(1024 * 128, 1)).build().unwrap();
            layer.apply(&device.full([1024, 128], 1.0).unwrap()).unwrap();
        }
        for source in device.shader_sources() {
            let is_es_2 = !matches!(device.info().profile, Profile::Native | Profile::Es3Minimum);
            let strict = is_es_2 && device.info().backend == glesium::Backend::Gles;
            assert_eq!(source.fragment.starts_with("#version 100\n"), strict);
            // glslang lets anything pass in a comment. This is the set of GLSL ES 1.00, section 3.1.
            let allowed = |c: &char| c.is_ascii_alphanumeric() || "_.+-/*%<>[](){}^|&~=!:;,?# \t\n".contains(*c);
            assert_eq!(source.vertex.chars().chain(source.fragment.chars()).find(|c| !allowed(c)), None);
            sources
                .borrow_mut()
                .extend([(source.vertex, "vert", "vertex".to_owned()), (source.fragment, "frag", source.name)]);
        }
    });
    let write = |(index, (text, stage, name))| {
        let path = folder.path().join(format!("{index}-{name}.{stage}"));
        std::fs::write(&path, text).unwrap();
        path
    };
    let files: Vec<_> = sources.take().into_iter().enumerate().map(write).collect();
    assert!(files.len() > 100);
    let output = Command::new("glslangValidator").args(&files).output().expect("install glslang-tools");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
