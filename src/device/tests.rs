//! Holds every pass that a unit test links to its shader's declarations.

use std::collections::HashSet;

use crate::caps::Caps;
use crate::gl::{Current, Linked};
use crate::plan::{Feed, Pass};
use crate::shader::OPAQUE_ZERO;
use crate::{Backend, Device, Profile};

impl Device {
    /// A device that has just been opened, which then plans as if it were of `family`.
    pub(crate) fn posing_as(mut self, family: crate::caps::Family) -> Self {
        std::rc::Rc::get_mut(&mut self.0).unwrap().engine.as_mut().unwrap().caps.family = family;
        self
    }
}

/// The name and the components of each uniform that a shader's own text declares, under any `#if`.
fn declarations(pass: &Pass) -> Vec<(&str, usize)> {
    let lines = pass.program.shader.pieces.iter().flat_map(|piece| piece.text.lines());
    let declared = lines.filter_map(|line| line.strip_prefix("uniform ")?.split_once(';')?.0.split_once(' '));
    let width = |kind: &str| kind.strip_prefix("vec").map_or(1, |width| width.parse().unwrap());
    declared.flat_map(|(kind, names)| names.split(", ").map(move |name| (name, width(kind)))).collect()
}

/// Panics if `pass` sets a uniform that its shader lacks, or leaves out one that the shader reads.
pub(super) fn audit(gl: &Current<'_>, caps: &Caps, linked: &Linked, pass: &Pass) {
    let (declared, shader) = (declarations(pass), &pass.program.shader.name);
    let samplers = pass.textures.iter().map(|(name, _)| (&**name, 1));
    let given: Vec<_> = pass.uniforms.iter().map(|uniform| (&*uniform.name, uniform.len)).chain(samplers).collect();
    for uniform in &given {
        assert!(declared.contains(uniform), "{shader} has no uniform with this name and width: {uniform:?}");
    }
    let is_given = |name: &str| {
        given.iter().any(|(own, _)| *own == name.trim_end_matches("_texel").trim_end_matches("_rightward"))
    };
    for (name, _) in declared.iter().map(|&(name, width)| (name.split('[').next().unwrap(), width)) {
        let is_fed = name == "feed" && !matches!(pass.feed, Feed::None);
        let is_set = is_given(name) || is_fed || name == OPAQUE_ZERO;
        assert!(is_set || !gl.is_active(linked, name), "{shader} reads {name}, which is never set");
    }
    // `Pass::shortfall` counts components, as if no vector had a gap.
    let (source, _) = pass.program.shader.fragment_source(caps);
    let vectors = source.lines().filter_map(|line| line.strip_prefix("uniform vec4 ")?.split(';').next());
    let vectors: HashSet<_> = vectors.filter(|name| gl.is_active(linked, name)).collect();
    let needed = vectors.len() + (pass.textures.len() + 1).div_ceil(2);
    assert!(needed <= caps.uniform_vectors as usize, "{shader} needs {needed} uniform vectors");
}

#[test]
fn every_shader_of_the_self_test_gets_the_uniforms_that_it_declares() {
    for &profile in Profile::ALL {
        let report = Device::builder().backend(Backend::Gles).profile(profile).build().unwrap().self_test();
        assert!(report.passed(), "{report}");
    }
}

#[test]
fn a_missing_or_misspelt_uniform_is_noticed() {
    use crate::plan::{Program, Slot};
    use crate::shader::{Shader, glsl};

    let device = Device::builder().backend(Backend::Gles).build().unwrap();
    let (engine, program) =
        (device.engine().unwrap(), Program::new(Shader::new("scale").pieces([glsl!("probe/scale.glsl")]), None));
    let gl = engine.gl.enter().unwrap();
    let linked = engine.programs.get(&gl, &engine.caps, &program).unwrap();
    let bare = Pass::new(&program, Slot(0), 1.0).texture("source", Slot(1));
    let right = bare.clone().uniform("factors", [1.0; 4]);
    let passes = |pass: &Pass| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| audit(&gl, &engine.caps, &linked, pass))).is_ok()
    };
    assert_eq!([&right, &bare, &right.clone().uniform("factros", [1.0; 4])].map(passes), [true, false, false]);
}
