//! Times the stream operations beside a plain copy pass, and compaction beside the textbook way.

use std::rc::Rc;

use super::timing::{Subject, median, medians};
use crate::format::{Coding, element_count};
use crate::ops::stream::table::tile_patches;
use crate::plan::{Pass, Program};
use crate::selftest::samples;
use crate::shader::{Shader, glsl};
use crate::{Device, ElementType, Error, ErrorKind, Order, Reduction, Result, Scan, Tensor};

/// One operation at one length.
#[derive(Clone, Debug, serde::Serialize)]
pub struct StreamTiming {
    /// The operation and its elements.
    pub name: &'static str,
    /// The median, until the GPU is idle.
    pub ms: f64,
    /// The most memory held beyond inputs and results, over the size of one input.
    pub temporary: f64,
}

/// The name of the plain pass.
pub const COPY: &str = "copy";
/// The name of compaction by a log-step scan and a binary search.
pub const TEXTBOOK: &str = "textbook compaction";

struct Baselines<'a> {
    device: &'a Device,
    programs: [Rc<Program>; 3],
}

impl<'a> Baselines<'a> {
    fn new(values: &'a Tensor) -> Result<Self> {
        let layout = values.data.layout;
        let single = values.device().info().precision.is_single();
        if values.data.tiles().len() != 1 || !single || !layout.pitch.is_power_of_two() || layout.len > 1 << 22 {
            let message =
                "the baselines need a GPU with single precision, and from 4097 to 4194304 elements in one texture";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let jumps = layout.len.next_power_of_two().ilog2();
        let programs = ["COPY", "STEP", "SEARCH"].map(|kind| {
            let shader = Shader::new("baseline-stream")
                .define(kind, 1)
                .define("SIDE", format!("{}.0", layout.pitch))
                .define("FIRST_JUMP", format!("{}.0", 1 << (jumps - 1)))
                .repeat("JUMPS", jumps as usize);
            Program::new(
                shader.pieces([glsl!("codec/bytes.glsl"), glsl!("stream/words.glsl"), glsl!("bench/stream.glsl")]),
                None,
            )
        });
        Ok(Self { device: values.device(), programs })
    }

    fn pass(&self, program: usize, inputs: [&Tensor; 2], len: usize, reach: [usize; 2]) -> Result<Tensor> {
        let mut words = self.device.spec(&[len], ElementType::U32, Coding::WORD)?;
        words.stored.layout.pitch = inputs[0].data.layout.pitch;
        super::baseline::by_hand(&inputs, words, |plan, inputs, target| {
            let pass = Pass::new(&self.programs[program], target.tiles[0], [1.0, 4.0, 40.0][program])
                .texture("source", inputs[0].tiles[0])
                .texture("values", inputs[1].tiles[0])
                .uniform("reach", [reach[0] as f32, reach[1] as f32, 0.0, 0.0]);
            plan.draw(pass.patches(tile_patches(target.layout, 0)));
        })
    }

    fn copy(&self, values: &Tensor) -> Result<Tensor> {
        self.pass(0, [values; 2], values.len(), [0; 2])
    }

    fn compact(&self, values: &Tensor, mask: &Tensor) -> Result<Tensor> {
        let len = mask.len();
        let mut steps = (0..len.next_power_of_two().ilog2()).map(|step| 1 << step);
        let sums = steps.try_fold(mask.clone(), |sums, reach| self.pass(1, [&sums; 2], len, [reach, 0]))?;
        let count = sums.slice(0, len - 1..len)?.to_vec::<u32>()?[0];
        self.pass(2, [&sums, values], count as usize, [0, len - 1])
    }
}

type Trialled<'a> = (&'static str, Box<dyn Fn() -> Result<Tensor> + 'a>, Box<dyn Fn(&Tensor) -> Result<bool> + 'a>);

fn measure(device: &Device, input: &Tensor, operations: &[Trialled<'_>], rounds: usize) -> Result<Vec<StreamTiming>> {
    let mut timings = Vec::new();
    for (name, run, is_right) in operations {
        device.trim()?;
        let result = run()?;
        let memory = device.memory();
        let temporary = (memory.peak - memory.in_use) as f64 / input.size_in_bytes() as f64;
        if !is_right(&result)? {
            return Err(Error::new(
                ErrorKind::Driver,
                format!("the result of {name} is wrong; run `glesium selftest`"),
            ));
        }
        timings.push(StreamTiming { name, ms: 0.0, temporary });
    }
    // One operation at a time keeps its textures in the pool. The first, as the yardstick, is timed between them all.
    let mut yardsticks = Vec::new();
    for (timing, (_, run, _)) in timings.iter_mut().zip(operations) {
        let mut subjects: [Subject; 2] = [Box::new(|| operations[0].1().map(drop)), Box::new(|| run().map(drop))];
        subjects.iter_mut().try_for_each(|subject| subject())?;
        let times = medians(device, &mut subjects, rounds)?;
        yardsticks.push(times[0]);
        timing.ms = times[1];
    }
    timings[0].ms = median(yardsticks);
    Ok(timings)
}

/// Measures the copy, sums, scans and compaction of `len` elements, and sorting a tenth of them, having checked each.
///
/// # Errors
/// If the device cannot run the baselines, memory runs out, or a result is wrong.
pub fn streams(device: &Device, len: usize, rounds: usize) -> Result<Vec<StreamTiming>> {
    element_count(&[len])?;
    let reals = samples(len, 1);
    let wholes: Vec<u32> = reals.iter().map(|real| (real.abs() * 1000.0) as u32).collect();
    let flags: Vec<u32> = samples(len, 2).into_iter().map(|real| u32::from(real < 0.0)).collect();
    let floats = device.tensor_as([len], &reals, device.floating_storage())?;
    let (integers, mask) = (device.tensor([len], &wholes)?, device.tensor([len], &flags)?);
    // The same, as a kernel would leave them: with nothing known about their values.
    let unknown =
        floats.slice(0, 0..len - 1).and_then(|most| Tensor::concat(&[&most, &floats.slice(0, len - 1..len)?]))?;
    let unknown = unknown.at_most(None);
    let baselines = Baselines::new(&integers)?;

    let running = |values: &mut dyn Iterator<Item = f64>| -> Vec<f64> {
        values
            .scan(0.0, |sum, value| {
                *sum += value;
                Some(*sum)
            })
            .collect()
    };
    let (real_sums, whole_sums) =
        (running(&mut reals.iter().map(|&real| real.into())), running(&mut wholes.iter().map(|&whole| whole.into())));
    let sizes = running(&mut reals.iter().map(|real| real.abs().into()));
    let kept: Vec<u32> = wholes.iter().zip(&flags).filter(|(_, flag)| **flag != 0).map(|(&whole, _)| whole).collect();
    let bound = floats.scan_error_bound(len);
    let ends_as_reals = |found: &Tensor| {
        let mut pairs = found.to_vec::<f32>()?.into_iter().rev().zip(real_sums.iter().zip(&sizes).rev());
        Ok(pairs.all(|(found, (exact, size))| (f64::from(found) - exact).abs() <= bound * size))
    };
    let ends_as_wholes = |found: &Tensor| {
        Ok(found
            .to_vec::<u32>()?
            .into_iter()
            .rev()
            .zip(whole_sums.iter().rev())
            .all(|(found, &exact)| f64::from(found) == exact))
    };
    let is_kept = |found: &Tensor| Ok(found.to_vec::<u32>()? == kept);
    let operations: [Trialled; 9] = [
        (COPY, Box::new(|| baselines.copy(&integers)), Box::new(|found| Ok(found.to_vec::<u32>()? == wholes))),
        ("sum of f32", Box::new(|| floats.reduce(Reduction::Sum)), Box::new(ends_as_reals)),
        ("sum of computed f32", Box::new(|| unknown.reduce(Reduction::Sum)), Box::new(ends_as_reals)),
        ("sum of u32", Box::new(|| integers.reduce(Reduction::Sum)), Box::new(ends_as_wholes)),
        ("scan of f32", Box::new(|| floats.scan(Scan::Inclusive)), Box::new(ends_as_reals)),
        ("scan of computed f32", Box::new(|| unknown.scan(Scan::Inclusive)), Box::new(ends_as_reals)),
        ("scan of u32", Box::new(|| integers.scan(Scan::Inclusive)), Box::new(ends_as_wholes)),
        ("compaction, half kept", Box::new(|| integers.compact(&mask)), Box::new(is_kept)),
        (TEXTBOOK, Box::new(|| baselines.compact(&integers, &mask)), Box::new(is_kept)),
    ];
    let mut timings = measure(device, &integers, &operations, rounds)?;

    let keys = floats.slice(0, 0..len / 10)?;
    let mut sorted = reals[..len / 10].to_vec();
    sorted.sort_by(f32::total_cmp);
    let sort: Trialled = (
        "sort of f32, a tenth as long",
        Box::new(|| keys.sort(Order::Ascending)),
        Box::new(|found| Ok(found.to_vec::<f32>()? == sorted)),
    );
    timings.extend(measure(device, &keys, &[sort], rounds.min(7))?);
    Ok(timings)
}
