//! Runs a plan's steps, cut into submissions that each fit the time budget.

use std::rc::Rc;
use std::time::Instant;

use super::engine::{Engine, Report, Tile};
use super::pool::Pool;
use crate::Result;
use crate::gl::{Current, Drawing, Linked};
use crate::plan::{Feed, Pacer, Pass, Patch, Plan, Role, Slot, Step};

/// Patches smaller than this many texels are drawn together, if a pass has more than a few.
const SMALL_PATCH: f64 = 8192.0;
const FEW_PATCHES: usize = 4;
/// Keeps a vertex buffer under a megabyte.
const LARGEST_BATCH: usize = 4096;
/// Work that outlasts the cost of a flush on a fast GPU.
const WORTH_A_FLUSH: f64 = 1e6;
/// A patch is cut along the 16×16 tiles that tiling GPUs shade at a time.
const GRAIN: u32 = 16;

pub(super) struct Executor<'a> {
    gl: &'a Current<'a>,
    pool: &'a Pool,
    /// See `Caps::tiles`.
    tiles: bool,
    pacer: &'a mut Pacer,
    plan: &'a Plan,
    report: Report<'a>,
    total: f64,
    done: f64,
    /// The work in the open submission, and when it was opened.
    pending: f64,
    opened: Instant,
}

impl<'a> Executor<'a> {
    pub fn new(
        gl: &'a Current<'a>,
        engine: &'a Engine,
        pacer: &'a mut Pacer,
        plan: &'a Plan,
        report: Report<'a>,
    ) -> Self {
        let total = plan.passes().map(Pass::work).sum();
        let (pool, tiles) = (&engine.pool, engine.caps.tiles());
        Self { gl, pool, tiles, pacer, plan, report, total, done: 0.0, pending: 0.0, opened: Instant::now() }
    }

    /// `linked` has the program of each pass.
    pub fn run(mut self, inputs: &[Tile], linked: &[Rc<Linked>]) -> Result<Vec<Tile>> {
        let plan = self.plan;
        self.gl.out_of_turn(|| (self.report)(0.0))?;
        let mut inputs = inputs.iter().cloned();
        let mut bound: Vec<Option<Tile>> =
            plan.slots.iter().map(|info| if info.role == Role::Input { inputs.next() } else { None }).collect();
        let mut linked = linked.iter();
        for (step, released) in plan.steps.iter().zip(plan.releases()) {
            let mut fresh = Vec::new();
            for slot in step.slots() {
                if bound[slot.0].is_none() {
                    bound[slot.0] = Some(self.pool.lease(self.gl, plan.slots[slot.0].allocation)?);
                    fresh.push(slot);
                }
            }
            let object = |slot: Slot| &***bound[slot.0].as_ref().expect("every slot of the step was just bound");
            match step {
                Step::Stage { texture, size, buffer } => self.gl.stage(object(*texture), *size, object(*buffer))?,
                Step::Draw(pass) => {
                    let linked = linked.next().expect("each pass has a program");
                    let target = &plan.slots[pass.targets[0].0];
                    let needs_clear = self.tiles || pass.blend || !target.overwritten;
                    let clear = (needs_clear && fresh.contains(&pass.targets[0])).then_some(target.clear);
                    self.draw(pass, self.gl.begin(linked, pass, object, clear)?)?;
                    // Lets the GPU start while the rest is issued. A tiling GPU would store and reload its target.
                    if !self.tiles && pass.work() >= WORTH_A_FLUSH {
                        self.gl.flush();
                    }
                }
            }
            for slot in released {
                bound[slot.0] = None;
            }
        }
        self.gl.flush();
        self.gl.check("drawing")?;
        self.pacer.leave_queued(self.pending);
        self.gl.out_of_turn(|| (self.report)(1.0))?;
        let outputs = plan.slots.iter().zip(bound).filter(|(info, _)| info.role == Role::Output);
        outputs.map(|(info, tile)| tile.map_or_else(|| self.pool.lease(self.gl, info.allocation), Ok)).collect()
    }

    fn draw(&mut self, pass: &Pass, mut drawing: Drawing<'_>) -> Result<()> {
        let batches = pass.patches.len() > FEW_PATCHES && matches!(pass.feed, Feed::None);
        let mut next = 0;
        while next < pass.patches.len() {
            let mut work = 0.0;
            let fits = |patch: &&Patch| {
                let fits = batches
                    && patch.texels() < SMALL_PATCH
                    && work + patch.texels() * pass.cost <= self.pacer.allowance();
                work += if fits { patch.texels() * pass.cost } else { 0.0 };
                fits
            };
            let count = pass.patches[next..].iter().take(LARGEST_BATCH).take_while(fits).count();
            if count > 0 {
                self.make_room(work)?;
                drawing.together(&pass.patches[next..next + count]);
            } else {
                self.draw_alone(pass, &mut drawing, next)?;
            }
            next += count.max(1);
        }
        Ok(())
    }

    /// Draws a patch whole if it fits a submission; otherwise in bands, and a band in pieces.
    fn draw_alone(&mut self, pass: &Pass, drawing: &mut Drawing<'_>, index: usize) -> Result<()> {
        let [width, height] = pass.patches[index].size;
        let mut top = 0;
        while top < height {
            let rows = self.lines_that_fit(f64::from(width) * pass.cost, height - top);
            let mut left = 0;
            while left < width {
                let columns = self.lines_that_fit(f64::from(rows) * pass.cost, width - left);
                self.make_room(f64::from(rows) * f64::from(columns) * pass.cost)?;
                let part = [[left, top], [columns, rows]];
                drawing.alone(index, (part[1] != [width, height]).then_some(part));
                left += columns;
            }
            top += rows;
        }
        Ok(())
    }

    fn lines_that_fit(&self, work_in_line: f64, lines: u32) -> u32 {
        let fit = (self.pacer.allowance() / work_in_line) as u32;
        if fit >= lines { lines } else { (fit / GRAIN * GRAIN).max(GRAIN).min(lines) }
    }

    /// Counts `work` into the open submission, first ending that if it would grow past the budget.
    fn make_room(&mut self, work: f64) -> Result<()> {
        if self.pending > 0.0 && self.pending + work > self.pacer.allowance() {
            self.gl.finish()?;
            self.pacer.record(self.pending, self.opened.elapsed());
            self.done += std::mem::take(&mut self.pending);
            self.gl.out_of_turn(|| (self.report)((self.done / self.total).min(1.0)))?;
            self.opened = Instant::now();
        }
        self.pending += work;
        Ok(())
    }
}
