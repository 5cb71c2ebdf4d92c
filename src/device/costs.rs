//! Times the basic steps of drawing. Each cost is the difference between two plans that differ only in that step.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Engine, Executable, Monitor};
use crate::Result;
use crate::caps::Costs;
use crate::format::{Cell, Layout, TexelType};
use crate::plan::{Feed, Pass, Patch, Plan, Program, Role};
use crate::shader::{Shader, glsl};

/// Large enough to fill a desktop GPU, and drawn in some tens of milliseconds by the slowest.
const SIDE: usize = 512;
/// The lesser and the greater number of each step.
const DRAWS: [usize; 2] = [4, 68];
const FETCHES: [usize; 2] = [4, 20];
const MULTIPLY_ADDS: [usize; 2] = [8, 56];
/// Quicker work is repeated until it takes this long.
const LONG_ENOUGH: Duration = Duration::from_millis(4);
const ROUNDS: usize = 3;

/// A plan of so many passes, each of so many patches of one size.
#[derive(Clone, Copy)]
struct Workload {
    passes: usize,
    patches: usize,
    side: usize,
    fetches: usize,
    multiply_adds: usize,
}

impl Engine {
    /// The least nanoseconds of `work`, until the GPU is idle.
    fn nanoseconds(&self, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        let mut time = |repeats: u32| {
            let start = Instant::now();
            (0..repeats).try_for_each(|_| work()).and_then(|()| self.finish()).map(|()| start.elapsed())
        };
        time(1)?;
        let repeats = (LONG_ENOUGH.as_secs_f64() / time(1)?.as_secs_f64()).clamp(1.0, 256.0) as u32;
        let best = (0..ROUNDS).try_fold(Duration::MAX, |best, _| time(repeats).map(|time| best.min(time)))?;
        Ok(best.as_secs_f64() * 1e9 / f64::from(repeats))
    }

    pub fn measure_costs(&self, monitor: &Monitor) -> Result<Costs> {
        // It needs two such textures, and leaves a memory limit some room.
        let side = SIDE.min(self.caps.side as usize).min(1 << (self.pool.available() / 16).isqrt().max(16).ilog2());
        let (layout, mut bytes) = (Layout::of_texture([side; 2]), vec![1; 4 * side * side]);
        let source = self.allocate(layout, Cell::Word)?;
        let upload_ns = self.nanoseconds(|| self.upload(&source, layout, Cell::Word, &bytes))? / bytes.len() as f64;
        let readback_ns =
            self.nanoseconds(|| self.download(&source, layout, Cell::Word, &mut bytes))? / bytes.len() as f64;

        let time = |Workload { passes, patches, side, fetches, multiply_adds }| {
            let vectors = usize::clamp(multiply_adds, 1, self.caps.uniform_vectors as usize - 4);
            let shader = Shader::new(format!("probe-costs-{fetches}-{multiply_adds}"))
                .define("FEED_VECTORS", vectors)
                .repeat("EACH_FETCH", fetches);
            let program = Program::new(
                shader.repeat("EACH_MULTIPLY_ADD", multiply_adds).pieces([glsl!("probe/costs.glsl")]),
                None,
            );
            let mut plan = Plan::default();
            let mut from = plan.slot(source[0].allocation, Role::Input);
            let data = Rc::new(Vec::from_iter((0..patches + vectors).map(|at| [at as f32 / 1024.0; 4])));
            for _ in 0..passes {
                let to = plan.texture(&self.caps, TexelType::Bytes, [side as u32; 2], Role::Scratch);
                let pass = Pass::new(&program, to, (fetches + multiply_adds / 4) as f64).texture("source", from);
                let feed = Feed::Host { data: Rc::clone(&data), offset: 0, stride: 1, len: vectors };
                plan.draw(Pass { feed, ..pass.patches(vec![Patch::new([0, 0], [side; 2], [0; 4]); patches]) });
                from = to;
            }
            let executable = Executable::link(self, &self.gl.enter()?, plan.into(), true)?;
            self.nanoseconds(|| executable.run(self, &self.gl.enter()?, &source, monitor).map(drop))
        };
        // Noise must not make a step free.
        let each = |counts: [usize; 2], workload: &dyn Fn(usize) -> Workload| -> Result<f64> {
            let [few, many] = [time(workload(counts[0]))?, time(workload(counts[1]))?];
            Ok((many - few).max(many / 16.0) / (counts[1] - counts[0]) as f64)
        };
        let small = Workload { passes: 1, patches: 1, side: 4, fetches: FETCHES[0], multiply_adds: 0 };
        let (large, texels) = (Workload { side, ..small }, (side * side) as f64);
        let draw_ns = each(DRAWS, &|patches| Workload { patches, ..small })?;
        Ok(Costs {
            draw_ns,
            target_switch_ns: (each(DRAWS, &|passes| Workload { passes, ..small })? - draw_ns).max(0.0),
            fetch_ns: each(FETCHES, &|fetches| Workload { fetches, ..large })? / texels,
            instruction_ns: each(MULTIPLY_ADDS, &|multiply_adds| Workload { multiply_adds, ..large })? / texels,
            upload_ns,
            readback_ns,
        })
    }
}
