//! Saves a borrowed context's state, sets what could disturb us to GL's defaults, and restores it.
//!
//! What is saved follows the real context, whatever profile the device runs under.

mod bindings;
mod functions;
mod pipeline;

use std::cell::{Cell, RefCell};

use glow::HasContext;

use super::{Current, Gl, Version};
pub(crate) use functions::Functions;

const NEVER: (u32, u32) = Version::NEVER;

type Undo = Box<dyn FnOnce(&Gl)>;

pub(super) struct HostState {
    /// What puts the host's state back, to run last to first.
    steps: RefCell<Vec<Undo>>,
    /// How many texture units have been saved.
    units: Cell<u32>,
}

/// Builds a [`HostState`]. While one exists, its context is current.
struct Saver<'a> {
    gl: &'a Gl,
    steps: Vec<Undo>,
}

impl HostState {
    /// The context must be current, here and in [`restore`](Self::restore).
    pub fn save(gl: &Gl) -> HostState {
        let mut saver = Saver { gl, steps: Vec::new() };
        saver.save_bindings();
        saver.save_pipeline();
        HostState { steps: RefCell::new(saver.steps), units: Cell::new(1) }
    }

    pub fn restore(self, gl: &Gl) {
        for step in self.steps.into_inner().into_iter().rev() {
            step(gl);
        }
    }
}

impl Current<'_> {
    /// Has `step` run just before the host's state is put back.
    pub(super) fn undo_for_host(&self, step: impl FnOnce(&Gl) + 'static) {
        if let Some(host) = &self.host {
            host.steps.borrow_mut().push(Box::new(step));
        }
    }

    /// Saves what the host has on the first `count` texture units. The first is then active.
    pub(super) fn claim_texture_units(&self, count: u32) {
        if let Some(host) = &self.host {
            let mut saver = Saver { gl: self.gl, steps: host.steps.take() };
            for unit in host.units.replace(count.max(host.units.get()))..count {
                saver.save_texture_unit(unit);
            }
            host.steps.replace(saver.steps);
            // SAFETY: the context is current.
            unsafe { self.gl.raw.active_texture(glow::TEXTURE0) };
        }
    }
}

impl Saver<'_> {
    fn undo(&mut self, step: impl FnOnce(&Gl) + 'static) {
        self.steps.push(Box::new(step));
    }

    fn since(&self, es: (u32, u32), desktop: (u32, u32)) -> bool {
        self.gl.version.at_least(es, desktop)
    }

    fn has_any(&self, extensions: &[&str]) -> bool {
        extensions.iter().any(|extension| self.gl.has(extension))
    }

    fn integer(&self, name: u32) -> i32 {
        self.integers(name)[0]
    }

    fn constant(&self, name: u32) -> u32 {
        self.integer(name) as u32
    }

    fn integers(&self, name: u32) -> [i32; 4] {
        let mut values = [0; 4];
        // SAFETY: no state that this module asks for has more than four values.
        unsafe { self.gl.raw.get_parameter_i32_slice(name, &mut values) };
        values
    }

    /// For contexts of ES 3.0, GL 3.0 or later.
    fn indexed(&self, name: u32, index: u32) -> [i32; 4] {
        let mut values = [0; 4];
        if let Some(get) = self.gl.host_functions.get_indexed {
            // SAFETY: as in `integers`.
            unsafe { get(name, index, values.as_mut_ptr()) };
        }
        values
    }
}
