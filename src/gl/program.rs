//! Compiling and linking.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use glow::{HasContext, NativeProgram, NativeUniformLocation};

use super::Current;
use crate::plan::{Feed, Pass, Uniform};
use crate::shader::UniformPacking;
use crate::{Error, ErrorKind, Result};

/// The attributes of the vertex shaders, in the order of their locations. Only a mesh has the last two.
pub(super) const ATTRIBUTES: [&str; 4] = ["corner", "corner_params", "corner_gain", "corner_bias"];

/// A uniform, and the bits that it was last given.
#[derive(Debug)]
pub(super) struct Location {
    /// `None` for one that the compiler removed.
    pub raw: Option<NativeUniformLocation>,
    holds: Cell<Option<[u32; 4]>>,
}

impl Location {
    /// Where to write `value`, unless that would change nothing.
    pub fn changed_to(&self, value: [f32; 4]) -> Option<&NativeUniformLocation> {
        let bits = Some(value.map(f32::to_bits));
        self.raw.as_ref().filter(|_| self.holds.replace(bits) != bits)
    }
}

#[derive(Debug)]
pub(crate) struct Linked {
    pub(super) program: NativeProgram,
    packing: UniformPacking,
    /// By name: a uniform, and for a sampler its inverse size and its stride.
    locations: RefCell<HashMap<String, [Rc<Location>; 3]>>,
}

/// A pass's program, with every name looked up.
pub(crate) struct Resolved {
    pub(super) linked: Rc<Linked>,
    pub(super) samplers: Vec<[Rc<Location>; 3]>,
    pub(super) vectors: Vec<(Rc<Location>, [f32; 4])>,
    pub(super) patch_scale: Rc<Location>,
    pub(super) patch_base: Rc<Location>,
    pub(super) feed: Option<Rc<Location>>,
}

impl Current<'_> {
    pub fn link(&self, name: &str, vertex: &str, fragment: &str, packing: UniformPacking) -> Result<Linked> {
        let gl = &self.gl.raw;
        let failed = |stage: &str, log: String| {
            // glow puts the driver's bytes into a `String` unchecked.
            let log = String::from_utf8_lossy(log.as_bytes());
            self.check("compiling").err().filter(|error| error.kind() != ErrorKind::Driver).unwrap_or_else(|| {
                let message = format!(
                    "shader {name} failed to {stage} ({}); update the driver, or use the cpu backend",
                    log.trim()
                );
                Error::new(ErrorKind::Shader, message)
            })
        };
        // SAFETY: the context is current, and every object is deleted or handed on exactly once.
        unsafe {
            let program = gl.create_program().map_err(|_| self.creation_error("creating a program"))?;
            let mut shaders = Vec::new();
            let mut attach = |kind, source| -> Result<()> {
                let shader = gl.create_shader(kind).map_err(|_| self.creation_error("creating a shader"))?;
                shaders.push(shader);
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                let log = (!gl.get_shader_compile_status(shader)).then(|| gl.get_shader_info_log(shader));
                gl.attach_shader(program, shader);
                log.map_or(Ok(()), |log| Err(failed("compile", log)))
            };
            let linked = attach(glow::VERTEX_SHADER, vertex)
                .and_then(|()| attach(glow::FRAGMENT_SHADER, fragment))
                .and_then(|()| {
                    for (location, attribute) in (0..).zip(ATTRIBUTES) {
                        gl.bind_attrib_location(program, location, attribute);
                    }
                    gl.link_program(program);
                    if gl.get_program_link_status(program) {
                        Ok(())
                    } else {
                        Err(failed("link", gl.get_program_info_log(program)))
                    }
                });
            // They live on for as long as the program does.
            shaders.into_iter().for_each(|shader| gl.delete_shader(shader));
            linked.inspect_err(|_| gl.delete_program(program))?;
            // Many drivers do not start a uniform at zero, which `opaque_zero` and the trials count on.
            gl.use_program(Some(program));
            for uniform in
                (0..gl.get_active_uniforms(program)).filter_map(|index| gl.get_active_uniform(program, index))
            {
                let location = gl.get_uniform_location(program, &uniform.name);
                match uniform.utype {
                    glow::FLOAT => gl.uniform_1_f32(location.as_ref(), 0.0),
                    glow::FLOAT_VEC2 => gl.uniform_2_f32(location.as_ref(), 0.0, 0.0),
                    glow::FLOAT_VEC4 => gl.uniform_4_f32_slice(location.as_ref(), &[0.0; 4]),
                    _ => {}
                }
            }
            Ok(Linked { program, packing, locations: RefCell::default() })
        }
    }

    pub fn delete_program(&self, linked: &Linked) {
        // SAFETY: the context is current, and the program is its own.
        unsafe { self.gl.raw.delete_program(linked.program) }
    }

    pub fn resolve(&self, linked: Rc<Linked>, pass: &Pass) -> Resolved {
        let location = |name: &str| self.locations(&linked, name)[0].clone();
        let mut vectors: Vec<(Rc<Location>, [f32; 4])> = Vec::new();
        for Uniform { name, values, .. } in &pass.uniforms {
            let packed = linked.packing.0.get(&**name);
            let (vector, place) = packed.map_or((&**name, 0..4), |(vector, place)| (vector, place.clone()));
            let vector = location(vector);
            let known = vectors.iter().position(|(known, _)| Rc::ptr_eq(known, &vector));
            let at = known.unwrap_or(vectors.len());
            vectors.extend(known.is_none().then_some((vector, [0.0; 4])));
            vectors[at].1[place.clone()].copy_from_slice(&values[..place.len()]);
        }
        Resolved {
            samplers: pass.textures.iter().map(|(name, _)| self.locations(&linked, name)).collect(),
            vectors,
            patch_scale: location("patch_scale"),
            patch_base: location("patch_base"),
            feed: matches!(pass.feed, Feed::Host { .. }).then(|| location("feed")),
            linked,
        }
    }

    /// `name` holds no NUL.
    fn locations(&self, linked: &Linked, name: &str) -> [Rc<Location>; 3] {
        if let Some(known) = linked.locations.borrow().get(name) {
            return known.clone();
        }
        let found = [name, &format!("{name}_texel"), &format!("{name}_rightward")].map(|name| {
            // SAFETY: the context is current, and the program is its own.
            let raw = unsafe { self.gl.raw.get_uniform_location(linked.program, name) };
            Rc::new(Location { raw, holds: Cell::new(None) })
        });
        linked.locations.borrow_mut().insert(name.to_owned(), found.clone());
        found
    }

    /// Whether the compiler kept a uniform, or the vector that it was packed into.
    #[cfg(test)]
    pub fn is_active(&self, linked: &Linked, name: &str) -> bool {
        self.locations(linked, linked.packing.0.get(name).map_or(name, |(vector, _)| vector))[0].raw.is_some()
    }
}
