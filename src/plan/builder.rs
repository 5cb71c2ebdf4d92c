//! Builds a plan, and tries its shaders as it goes.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::{Allocation, Grid, Pass, Plan, Program, Role, Slot, Step};
use crate::caps::{Caps, Class, Costs, Variant};
use crate::error::try_zeroed;
use crate::format::{Coding, Layout, Stored, TexelType};
use crate::{Error, ErrorKind, Result};

/// Passes in one operation. It bounds the host memory that planning takes.
const MOST_PASSES: usize = 1 << 18;

/// One value of each type that planners keep on a device.
#[derive(Default)]
pub(crate) struct Caches(RefCell<Vec<Rc<dyn Any>>>);

impl Caches {
    pub fn get<T: Default + 'static>(&self) -> Rc<T> {
        let mut caches = self.0.borrow_mut();
        caches.iter().find_map(|cache| Rc::clone(cache).downcast().ok()).unwrap_or_else(|| {
            let cache = Rc::<T>::default();
            caches.push(cache.clone());
            cache
        })
    }
}

/// What planners ask of the device.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub caps: &'a Caps,
    /// The coding of real values.
    pub floating: Coding,
    /// Fails with [`ErrorKind::Shader`] if the device cannot run the program.
    pub vet: &'a dyn Fn(&Rc<Program>) -> Result<()>,
    pub tuned: &'a dyn Fn(Class) -> Option<Variant>,
    pub costs: Costs,
    pub caches: &'a Caches,
}

/// Cells for the next input slots of a plan, to be uploaded once.
pub(crate) struct Upload {
    pub stored: Stored,
    pub cells: Vec<u8>,
    pub kind: UploadKind,
}

#[derive(Clone, Copy)]
pub(crate) enum UploadKind {
    Tiles,
    /// Its one tile is copied to a uniform buffer, which takes its slot.
    UniformBuffer,
    Vertices,
}

/// How far a plan had come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub slots: usize,
    pub steps: usize,
    narrowed: usize,
    uploads: usize,
}

pub(crate) struct Builder<'a> {
    pub target: Target<'a>,
    pub caps: &'a Caps,
    /// The memory that is left for scratch textures.
    pub available: usize,
    pub plan: Plan,
    /// What goes into the input slots after those of the arguments.
    pub uploads: Vec<Upload>,
    /// The first step of the operation that is being planned.
    pub start: usize,
    /// The steps before this are known to run.
    vetted: usize,
}

impl<'a> Builder<'a> {
    pub fn new(target: Target<'a>, available: usize) -> Self {
        Self { target, caps: target.caps, available, plan: Plan::default(), uploads: Vec::new(), start: 0, vetted: 0 }
    }

    pub fn draw(&mut self, pass: Pass) {
        self.plan.draw(pass);
    }

    /// A scratch texture of at least `size` texels.
    pub fn texture(&mut self, texel: TexelType, size: [usize; 2]) -> Slot {
        self.plan.texture(self.caps, texel, size.map(|n| n as u32), Role::Scratch)
    }

    pub fn scratch(&mut self, layout: Layout, coding: Coding) -> Grid {
        self.plan.grid(self.caps, layout, coding, Role::Scratch)
    }

    pub fn upload(&mut self, layout: Layout, coding: Coding, cells: Vec<u8>) -> Grid {
        self.uploads.push(Upload { stored: Stored { layout, coding }, cells, kind: UploadKind::Tiles });
        self.plan.grid(self.caps, layout, coding, Role::Input)
    }

    /// A uniform buffer of floats, which reach it through one texture in `layout`.
    pub fn upload_buffer(&mut self, layout: Layout, cells: Vec<u8>) -> Slot {
        let slot = self.plan.slot(Allocation::Buffer { bytes: cells.len(), for_host: false }, Role::Input);
        self.uploads.push(Upload {
            stored: Stored { layout, coding: Coding::FLOAT },
            cells,
            kind: UploadKind::UniformBuffer,
        });
        slot
    }

    pub fn constant(&mut self, layout: Layout, coding: Coding, values: &[f32]) -> Result<Grid> {
        let mut cells = try_zeroed(values.len() * coding.cell.size())?;
        coding.encode(values, &mut cells);
        Ok(self.upload(layout, coding, cells))
    }

    pub fn mark(&self) -> Mark {
        let Plan { slots, steps, narrowed } = &self.plan;
        Mark { slots: slots.len(), steps: steps.len(), narrowed: narrowed.len(), uploads: self.uploads.len() }
    }

    /// Forgets all that was planned since `mark`.
    pub fn undo(&mut self, mark: Mark) {
        self.plan.slots.truncate(mark.slots);
        self.plan.steps.truncate(mark.steps);
        self.plan.narrowed.truncate(mark.narrowed);
        self.uploads.truncate(mark.uploads);
        self.vetted = self.vetted.min(mark.steps);
    }

    /// The ladder of fallbacks: keeps what `add` plans for the first rung that is within the limits, and whose
    /// shaders all work. If none is, it gives the last one's error.
    pub fn first_of<R, T>(
        &mut self,
        rungs: impl IntoIterator<Item = R>,
        mut add: impl FnMut(&mut Self, R) -> Result<T>,
    ) -> Result<T> {
        self.vet()?;
        let (mark, mut failure) = (self.mark(), None);
        for rung in rungs {
            match add(self, rung).and_then(|planned| self.vet().map(|()| planned)) {
                Err(error) if matches!(error.kind(), ErrorKind::Shader | ErrorKind::LimitExceeded) => {
                    failure = Some(error)
                }
                outcome => return outcome,
            }
            self.undo(mark);
        }
        let none = "no shader for this operation fits the device; use the cpu backend";
        Err(failure.unwrap_or_else(|| Error::new(ErrorKind::Unsupported, none)))
    }

    /// Fails unless the device can run every step so far.
    pub fn vet(&mut self) -> Result<()> {
        let mut known = None;
        for step in &self.plan.steps[self.vetted..] {
            let Step::Draw(pass @ Pass { program, .. }) = step else { continue };
            pass.check_limits(self.caps)?;
            let sides = pass.targets.iter().flat_map(|target| self.plan.slots[target.0].allocation.size());
            // Only a slot that is exact can be a surface.
            let is_exact = self.plan.slots[pass.targets[0].0].is_exact;
            let most = self.caps.side.max(if is_exact { self.caps.surface_side } else { 0 });
            if let Some(side) = sides.max().filter(|&side| side > most) {
                return Err(self.too_large(&format!("a texture side of {side}")));
            }
            if !self.plan.texel_type(pass.targets[0]).is_some_and(|texel| texel.renders_on(self.caps)) {
                let message = format!("shader {} needs a float target; use rgba8 storage", program.shader.name);
                return Err(Error::new(ErrorKind::Shader, message));
            }
            let program = &program.using(self.plan.bit_textures(pass, self.caps));
            if known.replace(program.key) != Some(program.key) {
                (self.target.vet)(program)?;
            }
        }
        self.vetted = self.plan.steps.len();
        Ok(())
    }

    /// The steps of this operation so far.
    pub fn len(&self) -> usize {
        self.plan.steps.len() - self.start
    }

    /// Refuses an operation that would have too many passes with `more` of them.
    pub fn check_room(&self, more: usize) -> Result<()> {
        if self.len().saturating_add(more) <= MOST_PASSES {
            return Ok(());
        }
        Err(self.too_large(&format!("more than the limit of {MOST_PASSES} passes")))
    }

    pub fn too_large(&self, needs: &str) -> Error {
        let side = self.caps.side;
        let remedy = "do it in parts, allow more memory, or use the cpu backend";
        Error::new(ErrorKind::LimitExceeded, format!("with textures of {side} texels, this takes {needs}; {remedy}"))
    }
}
