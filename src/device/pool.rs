//! Reuses textures and buffers, and keeps their memory under the limit.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::rc::Rc;

use crate::gl::{Current, Object, Origin};
use crate::plan::Allocation;
use crate::{Error, ErrorKind, Result};

/// Idle memory that is always worth keeping. Beyond it, no more is kept than is in use.
const IDLE_FLOOR: usize = 32 << 20;
/// Drivers pay for each object too, however small.
const MOST_IDLE_OBJECTS: usize = 1024;

/// How much GPU memory a device holds, in bytes of textures and buffers. All zero on the CPU device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct MemoryUse {
    /// Held by tensors, layers, recordings and models.
    pub in_use: usize,
    /// Idle, and kept for reuse.
    pub pooled: usize,
    /// The most that `in_use` and `pooled` have come to since the device was opened or trimmed.
    pub peak: usize,
    /// The cap on their sum.
    pub limit: Option<usize>,
    /// Textures and buffers, in use or pooled.
    pub textures: usize,
    /// Shader programs that are compiled and kept.
    pub programs: usize,
    /// Times that the driver has been asked for memory.
    pub allocations: u64,
}

type Key = (Allocation, NonZeroU32);

#[derive(Debug, Default)]
struct State {
    /// The idle objects by size and name, each with the turn in which it came back.
    idle: BTreeMap<Key, (u64, Object)>,
    by_turn: BTreeMap<u64, Key>,
    turns: u64,
    /// Imported textures that are no longer in use. They hold another's memory until they are deleted.
    released: Vec<Object>,
    usage: MemoryUse,
}

impl State {
    fn put(&mut self, object: Object) {
        let key = (object.allocation, object.name());
        self.turns += 1;
        self.usage.pooled += object.allocation.bytes();
        self.by_turn.insert(self.turns, key);
        self.idle.insert(key, (self.turns, object));
    }

    fn take(&mut self, key: Key) -> Option<Object> {
        let (turn, object) = self.idle.remove(&key)?;
        self.by_turn.remove(&turn);
        self.usage.pooled -= object.allocation.bytes();
        Some(object)
    }

    fn take_oldest(&mut self) -> Option<Object> {
        self.take(*self.by_turn.values().next()?)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool(Rc<RefCell<State>>);

/// An object on loan. Dropping it returns it to the pool, and calls no GL.
#[derive(Debug)]
pub(crate) struct Lease {
    object: Option<Object>,
    pool: Pool,
}

impl Deref for Lease {
    type Target = Object;

    fn deref(&self) -> &Object {
        self.object.as_ref().expect("only `drop` takes the object")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(object) = self.object.take().filter(|object| !object.origin.is_hosts()) {
            let mut state = self.pool.0.borrow_mut();
            if object.origin != Origin::Own {
                return state.released.push(object);
            }
            state.usage.in_use -= object.allocation.bytes();
            state.put(object);
        }
    }
}

impl Pool {
    pub fn usage(&self) -> MemoryUse {
        self.0.borrow().usage
    }

    /// Bytes that can still be leased.
    pub fn available(&self) -> usize {
        let usage = self.usage();
        usage.limit.unwrap_or(usize::MAX).saturating_sub(usage.in_use)
    }

    /// Refuses, before anything is allocated, what would pass the limit.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        match self.usage() {
            MemoryUse { limit: Some(limit), in_use, .. } if bytes > self.available() => Err(Error::new(
                ErrorKind::OutOfMemory,
                format!(
                    "{bytes} more bytes of GPU memory are needed, with {in_use} in use under a limit of {limit}; \
                     raise the limit, or work on fewer or smaller tensors at a time"
                ),
            )
            .see("matmul_streamed")),
            _ => Ok(()),
        }
    }

    pub fn lease(&self, gl: &Current<'_>, allocation: Allocation) -> Result<Rc<Lease>> {
        let bytes = allocation.bytes();
        self.reserve(bytes)?;
        let object = match self.reuse(allocation) {
            Some(object) => object,
            None => self.allocate(gl, allocation)?,
        };
        let usage = &mut self.0.borrow_mut().usage;
        usage.in_use += bytes;
        usage.peak = usage.peak.max(usage.in_use + usage.pooled);
        Ok(Rc::new(Lease { object: Some(object), pool: self.clone() }))
    }

    pub fn delete_released(&self, gl: &Current<'_>) {
        std::mem::take(&mut self.0.borrow_mut().released).into_iter().for_each(|object| gl.delete(object));
    }

    /// Lets a texture of the host's, or an imported one, serve as a tile. It is not counted, and never joins the pool.
    pub fn borrow_from_host(&self, texture: Object) -> Rc<Lease> {
        Rc::new(Lease { object: Some(texture), pool: self.clone() })
    }

    fn reuse(&self, allocation: Allocation) -> Option<Object> {
        let mut state = self.0.borrow_mut();
        // By name, so that a repeated operation gets the same textures in the same roles, and keeps its framebuffers.
        let (&key, _) = state.idle.range((allocation, NonZeroU32::MIN)..=(allocation, NonZeroU32::MAX)).next()?;
        state.take(key)
    }

    fn allocate(&self, gl: &Current<'_>, allocation: Allocation) -> Result<Object> {
        let worth_keeping = self.usage().in_use.max(IDLE_FLOOR);
        self.evict(gl, worth_keeping.min(self.available() - allocation.bytes()));
        // An earlier draw that ran out of memory must not pass for this allocation's failure, which is retried.
        gl.check("drawing")?;
        let object = gl.create(allocation).or_else(|error| {
            if error.kind() != ErrorKind::OutOfMemory || self.usage().pooled == 0 {
                return Err(error);
            }
            self.evict(gl, 0);
            gl.create(allocation)
        })?;
        let usage = &mut self.0.borrow_mut().usage;
        usage.allocations += 1;
        usage.textures += 1;
        Ok(object)
    }

    /// Frees idle objects until no more than `keep` bytes of them are left.
    fn evict(&self, gl: &Current<'_>, keep: usize) {
        self.delete_released(gl);
        let mut state = self.0.borrow_mut();
        while state.usage.pooled > keep || state.idle.len() > MOST_IDLE_OBJECTS {
            let Some(object) = state.take_oldest() else { break };
            state.usage.textures -= 1;
            gl.delete(object);
        }
    }

    pub fn trim(&self, gl: &Current<'_>) {
        self.evict(gl, 0);
        let usage = &mut self.0.borrow_mut().usage;
        usage.peak = usage.in_use;
    }

    pub fn set_limit(&self, gl: &Current<'_>, limit: Option<usize>) -> Result<()> {
        let in_use = self.usage().in_use;
        if let Some(limit) = limit.filter(|&limit| limit < in_use) {
            return Err(Error::new(
                ErrorKind::OutOfMemory,
                format!("{in_use} bytes are in use, which is past a limit of {limit}; drop some tensors first"),
            ));
        }
        self.0.borrow_mut().usage.limit = limit;
        self.evict(gl, self.available());
        Ok(())
    }
}
