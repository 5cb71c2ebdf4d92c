//! Compiles each shader once, tries it on its known answer, and remembers the verdict.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::caps::Caps;
use crate::format::TexelType;
use crate::gl::{Current, Linked, Object};
use crate::plan::{Allocation, Feed, Pass, Patch, Program, Slot, Trial};
use crate::shader::vertex_source;
use crate::{Error, ErrorKind, Result};

/// No trial reads further along a texture than this.
const TRIAL_SIDE: u32 = 32;

/// One shader program, as the driver was given it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderSource {
    /// Unique on its device, and safe as a file name.
    pub name: String,
    /// The vertex shader.
    pub vertex: String,
    /// The fragment shader.
    pub fragment: String,
}

#[derive(Default)]
pub(super) struct Programs {
    verdicts: RefCell<HashMap<String, Result<Rc<Linked>>>>,
    sources: RefCell<Vec<ShaderSource>>,
}

impl Programs {
    pub fn get(&self, gl: &Current<'_>, caps: &Caps, program: &Rc<Program>) -> Result<Rc<Linked>> {
        if let Some(verdict) = self.verdicts.borrow().get(&program.key) {
            return verdict.clone();
        }
        let (vertex, fragment) = (vertex_source(caps.dialect), program.shader.fragment_source(caps));
        let name = program.shader.name();
        log::debug!("compiling shader {name}");
        let verdict = gl.link(name, &vertex, &fragment).and_then(|linked| {
            let tried = program.trial.as_ref().map_or(Ok(()), |trial| try_out(gl, &linked, program, trial));
            tried.inspect_err(|_| gl.delete_program(&linked)).map(|()| Rc::new(linked))
        });
        match &verdict {
            // Running out of memory says nothing about the shader.
            Err(error) if error.kind() != ErrorKind::Shader => return verdict,
            Err(error) => log::warn!("{error}"),
            Ok(_) => self.record(name, vertex, fragment),
        }
        self.verdicts.borrow_mut().insert(program.key.clone(), verdict.clone());
        verdict
    }

    fn record(&self, name: &str, vertex: String, fragment: String) {
        let mut sources = self.sources.borrow_mut();
        let names = std::iter::once(name.to_owned()).chain((2..).map(|count| format!("{name}.{count}")));
        let name = names.into_iter().find(|name| sources.iter().all(|source| source.name != *name)).unwrap_or_default();
        sources.push(ShaderSource { name, vertex, fragment });
    }

    pub fn count(&self) -> usize {
        self.sources.borrow().len()
    }

    pub fn sources(&self) -> Vec<ShaderSource> {
        self.sources.borrow().clone()
    }

    pub fn delete(&self, gl: &Current<'_>) {
        self.verdicts.take().into_values().flatten().for_each(|linked| gl.delete_program(&linked));
    }
}

/// Its few textures bypass the pool, so that a tight memory limit cannot fail a good shader.
fn try_out(gl: &Current<'_>, linked: &Linked, program: &Rc<Program>, trial: &Trial) -> Result<()> {
    let mut objects = Vec::new();
    let outcome = draw_trial(gl, linked, program, trial, &mut objects);
    objects.into_iter().for_each(|object| gl.delete(object));
    let cause = match outcome {
        Ok(None) => return Ok(()),
        Ok(Some(found)) => format!("gave {found} for a known answer of {}", trial.expected),
        Err(error) if matches!(error.kind(), ErrorKind::Driver | ErrorKind::Unsupported) => {
            format!("could not be drawn ({error})")
        }
        Err(error) => return Err(error),
    };
    let name = program.shader.name();
    Err(Error::new(ErrorKind::Shader, format!("shader {name} {cause}; update the driver, or use the cpu backend")))
}

/// The first wrong answer, if there is one.
fn draw_trial(
    gl: &Current<'_>,
    linked: &Linked,
    program: &Rc<Program>,
    trial: &Trial,
    objects: &mut Vec<Object>,
) -> Result<Option<f32>> {
    let mut add = |allocation: Allocation, texel: &[u8]| -> Result<Slot> {
        let object = gl.create(allocation)?;
        if !texel.is_empty() {
            gl.upload(&object, 0, allocation.size(), &texel.repeat(allocation.bytes() / texel.len()));
        }
        objects.push(object);
        Ok(Slot(objects.len() - 1))
    };
    let texel = trial.output.cell.texel_type();
    let targets = (0..program.shader.targets).map(|_| add(Allocation::Texture { texel, size: [1, 1] }, &[]));
    let targets = targets.collect::<Result<Vec<_>>>()?;
    let patch = Patch { at: [0, 0], size: [1, 1], params: trial.params };
    let mut pass = Pass { uniforms: trial.uniforms.clone(), ..Pass::new(program, targets[0], 1.0).patches([patch]) };
    pass.targets = targets;
    for (name, texel, bytes) in &trial.textures {
        pass.textures.push((name.clone(), add(Allocation::Texture { texel: *texel, size: [TRIAL_SIDE; 2] }, bytes)?));
    }
    match trial.feed {
        None => {}
        Some((vector, len, false)) => {
            pass.feed = Feed::Host { data: Rc::new(vec![vector; len]), offset: 0, stride: 0, len }
        }
        Some((vector, len, true)) => {
            let size = [TRIAL_SIDE, (len as u32).div_ceil(TRIAL_SIDE)];
            let allocation = Allocation::Texture { texel: TexelType::Floats, size };
            let texture = add(allocation, bytemuck::bytes_of(&vector))?;
            let slot = add(Allocation::Buffer { bytes: allocation.bytes(), for_host: false }, &[])?;
            gl.stage(&objects[texture.0], size, &objects[slot.0])?;
            pass.feed = Feed::Buffer { slot, stride: 0, len };
        }
    }

    gl.begin(linked, &pass, |slot| &objects[slot.0], Some([0; 4]))?.alone(0, None);
    let mut mistake = None;
    for target in &pass.targets {
        let mut found = [0f32; 4];
        gl.download(&objects[target.0], 0, [1, 1], bytemuck::cast_slice_mut(&mut found))?;
        mistake = mistake.or(trial.mistake(bytemuck::cast_slice(&found)));
    }
    gl.check("a known-answer draw").map(|()| mistake)
}
