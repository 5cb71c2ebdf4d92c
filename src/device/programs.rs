//! Compiles each shader once, tries it on its known answer, and remembers the verdict.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::trial::try_out;
use crate::caps::Caps;
use crate::gl::{Current, Linked};
use crate::plan::Program;
use crate::shader::Dialects;
use crate::{Error, ErrorKind, Result};

/// Several times what all built-in operations need. Only a program that keeps making new kernels reaches it.
const MOST_PROGRAMS: usize = 1024;
/// What the programs may take between them, by [`Entry::bytes`].
const MOST_BYTES: usize = 64 << 20;
/// What a driver keeps for an instruction: the code, and the forms that it was compiled through.
const INSTRUCTION_BYTES: usize = 256;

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

struct Entry {
    verdict: Result<(Rc<Linked>, ShaderSource)>,
    /// An estimate of the memory that it takes, here and in the driver, which also keeps the text.
    bytes: usize,
    compiled: u64,
    used: u64,
}

pub(super) struct Programs {
    entries: RefCell<HashMap<u128, Entry>>,
    capacity: usize,
    most_bytes: usize,
    /// Counts uses.
    clock: Cell<u64>,
}

impl Default for Programs {
    fn default() -> Self {
        Self { entries: RefCell::default(), capacity: MOST_PROGRAMS, most_bytes: MOST_BYTES, clock: Cell::new(0) }
    }
}

impl Entry {
    fn linked(&self) -> Result<Rc<Linked>> {
        self.verdict.as_ref().map(|(linked, _)| Rc::clone(linked)).map_err(Error::clone)
    }

    fn delete(self, gl: &Current<'_>) {
        if let Ok((linked, _)) = self.verdict {
            gl.delete_program(&linked);
        }
    }
}

/// Links `program`, and holds it to its known answer.
fn compile(gl: &Current<'_>, caps: &Caps, program: &Rc<Program>) -> Result<(Rc<Linked>, ShaderSource)> {
    let (vertex, (fragment, packing)) =
        (program.shader.vertex_source(caps.dialect), program.shader.fragment_source(caps));
    let name = program.shader.name.clone();
    log::debug!("compiling shader {name} as {:?}", caps.dialect);
    let show = |_: &Error| log::debug!("the shader that failed:\n{fragment}");
    let linked = Rc::new(gl.link(&name, &vertex, &fragment, packing).inspect_err(show)?);
    let tried = program.trial.as_ref().map_or(Ok(()), |trial| try_out(gl, &linked, program, trial));
    tried.inspect_err(show).inspect_err(|_| gl.delete_program(&linked))?;
    Ok((linked, ShaderSource { name, vertex, fragment }))
}

impl Programs {
    /// The verdict on a program that has been compiled, which takes no GL.
    pub fn known(&self, program: &Program) -> Option<Result<Rc<Linked>>> {
        let mut entries = self.entries.borrow_mut();
        let entry = entries.get_mut(&program.key)?;
        entry.used = self.clock.replace(self.clock.get() + 1);
        Some(entry.linked())
    }

    pub fn get(&self, gl: &Current<'_>, caps: &Caps, program: &Rc<Program>) -> Result<Rc<Linked>> {
        if let Some(verdict) = self.known(program) {
            return verdict;
        }
        let now = self.clock.replace(self.clock.get() + 1);
        let is_plain = program.shader.targets == 1 && program.shader.bits.is_empty();
        // A driver that fails a shader in GLSL ES 3.00 may well run it in 1.00, where that can express it.
        let older = caps.in_older_dialect().filter(|_| program.trial.is_some() && is_plain);
        let mut dialects = match program.shader.dialects {
            Dialects::Any => [Some(caps), older.as_ref()],
            Dialects::Own => [Some(caps), None],
            Dialects::Older => [older.as_ref().or(Some(caps)), None],
        }
        .into_iter()
        .flatten()
        .map(|caps| compile(gl, caps, program));
        let mut verdict = dialects.next().expect("there is a first dialect");
        while let Err(error) = &verdict {
            // Running out of memory says nothing about the shader.
            if error.kind() != ErrorKind::Shader {
                return Err(error.clone());
            }
            log::warn!("{error}");
            let Some(next) = dialects.next() else { break };
            verdict = next;
        }
        let bytes = verdict.as_ref().map_or(0, |(_, ShaderSource { vertex, fragment, .. })| {
            (2 * (vertex.len() + fragment.len()))
                .saturating_add(INSTRUCTION_BYTES.saturating_mul(program.shader.instructions as usize))
        });
        self.make_room(gl, bytes);
        self.entries
            .borrow_mut()
            .entry(program.key)
            .or_insert(Entry { verdict, bytes, compiled: now, used: now })
            .linked()
    }

    /// Deletes the programs that were used longest ago, but none that an executable holds.
    fn make_room(&self, gl: &Current<'_>, needed: usize) {
        let mut entries = self.entries.borrow_mut();
        let mut bytes = entries.values().fold(needed, |sum, entry| sum.saturating_add(entry.bytes));
        while entries.len() >= self.capacity || bytes > self.most_bytes {
            let is_held = |entry: &Entry| entry.verdict.as_ref().is_ok_and(|(linked, _)| Rc::strong_count(linked) > 1);
            let oldest = entries.iter().filter(|(_, entry)| !is_held(entry)).min_by_key(|(_, entry)| entry.used);
            let Some(entry) = oldest.map(|(key, _)| *key).and_then(|key| entries.remove(&key)) else { break };
            bytes = bytes.saturating_sub(entry.bytes);
            entry.delete(gl);
        }
    }

    pub fn count(&self) -> usize {
        self.entries.borrow().values().filter(|entry| entry.verdict.is_ok()).count()
    }

    /// In the order of compiling. Variants of one shader get a number after its name.
    pub fn sources(&self) -> Vec<ShaderSource> {
        let entries = self.entries.borrow();
        let mut ordered: Vec<_> = entries.values().collect();
        crate::order::sort_by_rank(&mut ordered, |entry| entry.compiled);
        let mut counts = HashMap::new();
        let numbered = |(_, source): &(_, ShaderSource)| {
            let count = *counts.entry(source.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let name = if count == 1 { source.name.clone() } else { format!("{}.{count}", source.name) };
            ShaderSource { name, ..source.clone() }
        };
        ordered.into_iter().flat_map(|entry| &entry.verdict).map(numbered).collect()
    }

    pub fn delete(&self, gl: &Current<'_>) {
        self.entries.take().into_values().for_each(|entry| entry.delete(gl));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::{Shader, glsl};
    use crate::{Backend, Device};

    #[test]
    fn a_full_cache_drops_the_program_used_longest_ago_unless_it_is_held() {
        let device = Device::builder().backend(Backend::Gles).build().unwrap();
        let engine = device.engine().unwrap();
        let gl = engine.gl.enter().unwrap();
        let programs = Programs { capacity: 2, ..Programs::default() };
        let get = |name| {
            let program = Program::new(Shader::new(name).pieces([glsl!("probe/scale.glsl")]), None);
            programs.get(&gl, &engine.caps, &program).unwrap()
        };
        let names = || programs.sources().into_iter().map(|source| source.name).collect::<Vec<_>>();
        for name in ["a", "b", "a", "c"] {
            get(name);
        }
        assert_eq!(names(), ["a", "c"]);
        let held = ["a", "c", "d"].map(get);
        assert_eq!(names(), ["a", "c", "d"]);
        drop(held);
        get("e");
        assert_eq!(names(), ["d", "e"]);
    }

    #[test]
    fn one_long_program_takes_the_room_of_many_short_ones() {
        let device = Device::builder().backend(Backend::Gles).build().unwrap();
        let engine = device.engine().unwrap();
        let gl = engine.gl.enter().unwrap();
        let programs = Programs { most_bytes: 10_500 * INSTRUCTION_BYTES, ..Programs::default() };
        for (name, instructions) in [("a", 3000), ("b", 3000), ("c", 3000), ("long", 7000)] {
            let shader = Shader::new(name).pieces([glsl!("probe/scale.glsl")]).longer(instructions);
            programs.get(&gl, &engine.caps, &Program::new(shader, None)).unwrap();
        }
        assert_eq!(Vec::from_iter(programs.sources().into_iter().map(|source| source.name)), ["c", "long"]);
    }
}
