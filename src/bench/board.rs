//! Whether the GPU pays on this board: its costs, and four jobs on it and on the CPU device.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use super::network;
use crate::selftest::samples;
use crate::{Costs, Device, DeviceInfo, Edge, Error, Reduction, Result, Tensor};

/// No job is started after this long. On a Pi Zero's budget, each takes a few seconds.
const PATIENCE: Duration = Duration::from_secs(45);
/// A timing repeats its work until it has taken this long.
const LONG_ENOUGH: Duration = Duration::from_millis(200);

/// One way to do a job. Both times are means.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Timing {
    /// Until the result is there.
    pub ms: f64,
    /// What all threads of the process used meanwhile, the driver's too.
    pub cpu_ms: f64,
    /// The share of one core that this leaves free.
    pub free: f64,
}

/// One job of a [`BoardReport`].
#[derive(Clone, Debug, serde::Serialize)]
pub struct BoardJob {
    /// `product`, `blur`, `network` or `sum`.
    pub name: &'static str,
    /// Its size and types.
    pub description: &'static str,
    /// With the input on the GPU, and the result left there.
    pub gpu: Timing,
    /// From the host to the host.
    pub gpu_with_transfers: Timing,
    /// The CPU device, on one thread.
    pub cpu: Timing,
    /// The mean difference of the two devices' results, over their mean size.
    pub difference: f64,
    /// Whether that is as small as half arithmetic allows.
    pub agrees: bool,
}

/// The result of [`board`].
#[derive(Clone, Debug, serde::Serialize)]
pub struct BoardReport {
    /// The version of this crate.
    pub glesium_version: &'static str,
    /// The operating system and processor.
    pub target: String,
    /// The GPU.
    pub device: DeviceInfo,
    /// Of its basic steps.
    pub costs: Costs,
    /// Those that there was time for.
    pub jobs: Vec<BoardJob>,
    /// The names of the others.
    pub skipped: Vec<&'static str>,
    /// How long it all took.
    pub seconds: f64,
}

type Upload = Box<dyn Fn(&Device) -> Result<Tensor>>;

struct Job {
    name: &'static str,
    description: &'static str,
    /// Makes the data, and gives what uploads it.
    input: fn() -> Upload,
    work: fn(&Tensor) -> Result<Tensor>,
}

const JOBS: [Job; 4] = [
    Job { name: "product", description: "256 x 256 x 256, f32", input: || floats(&[256, 256]), work: |x| x.matmul(x) },
    Job {
        name: "blur",
        description: "640 x 480 RGBA, sigma 2",
        input: || {
            let bytes =
                Vec::from_iter(samples(480 * 640 * 4, 1).into_iter().map(|value| ((value + 1.0) * 128.0) as u8));
            Box::new(move |device| device.tensor([480, 640, 4], &bytes))
        },
        work: |x| x.blur(2.0, Edge::default()),
    },
    Job {
        name: "network",
        description: "8-bit MobileNet v1 0.25/128",
        input: || {
            let pixels = network::pixels(128 * 128 * 3);
            Box::new(move |device| network::upload(device, [1, 128, 128, 3], &pixels))
        },
        work: network::mobilenet,
    },
    Job { name: "sum", description: "1,048,576 f32", input: || floats(&[1 << 20]), work: |x| x.reduce(Reduction::Sum) },
];

/// From 0 to 1, so that no sum cancels.
fn floats(shape: &'static [usize]) -> Upload {
    let values = Vec::from_iter(samples(shape.iter().product(), 1).into_iter().map(f32::abs));
    Box::new(move |device| device.tensor(shape, &values))
}

fn timed(mut work: impl FnMut() -> Result<()>) -> Result<Timing> {
    let (start, used, mut runs) = (Instant::now(), ProcessTime::now(), 0.0);
    while runs == 0.0 || start.elapsed() < LONG_ENOUGH {
        work()?;
        runs += 1.0;
    }
    let [ms, cpu_ms] = [start.elapsed(), used.elapsed()].map(|time| time.as_secs_f64() * 1e3 / runs);
    Ok(Timing { ms, cpu_ms, free: (1.0 - cpu_ms / ms).max(0.0) })
}

fn read(result: &Tensor) -> Result<Vec<f32>> {
    match result.element_type() {
        crate::ElementType::U8 => Ok(result.to_vec::<u8>()?.into_iter().map(f32::from).collect()),
        _ => result.to_vec(),
    }
}

impl Job {
    fn measure(&self, gpu: &Device) -> Result<BoardJob> {
        let upload = (self.input)();
        let prepare = |device: &Device| -> Result<_> {
            let input = upload(device)?;
            let recording = device.record(&[&input], |x| Ok(vec![(self.work)(&x[0])?]))?;
            Ok((read(&recording.run(&[&input])?)?, input, recording))
        };
        let ((found, input, recording), (expected, cpu_input, cpu_recording)) =
            (prepare(gpu)?, prepare(&Device::cpu())?);
        let differences: f64 =
            found.iter().zip(&expected).map(|(found, expected)| f64::from((found - expected).abs())).sum();
        let difference = differences / expected.iter().map(|value| f64::from(value.abs())).sum::<f64>();
        let download = |result: Tensor| match result.element_type() {
            crate::ElementType::U8 => result.to_vec::<u8>().map(drop),
            _ => result.to_vec::<f32>().map(drop),
        };
        Ok(BoardJob {
            name: self.name,
            description: self.description,
            gpu: timed(|| recording.run(&[&input]).and_then(|_| gpu.finish()))?,
            gpu_with_transfers: timed(|| download(recording.run(&[&upload(gpu)?])?))?,
            cpu: timed(|| cpu_recording.run(&[&cpu_input]).map(drop))?,
            difference,
            agrees: difference < 0.02,
        })
    }
}

/// Measures the costs, plans by them, and times the jobs.
///
/// # Errors
/// On the CPU device, or if a job fails.
pub fn board(gpu: &Device) -> Result<BoardReport> {
    let engine =
        gpu.engine().ok_or_else(|| Error::invalid("there is no GPU to compare with the CPU; choose a GL backend"))?;
    let start = Instant::now();
    let costs = engine.measure_costs(gpu.monitor())?;
    gpu.tuning().set_costs(costs);
    let (mut jobs, mut skipped) = (Vec::new(), Vec::new());
    for job in &JOBS {
        if start.elapsed() < PATIENCE { jobs.push(job.measure(gpu)?) } else { skipped.push(job.name) }
    }
    Ok(BoardReport {
        glesium_version: env!("CARGO_PKG_VERSION"),
        target: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        device: gpu.info().clone(),
        costs,
        jobs,
        skipped,
        seconds: start.elapsed().as_secs_f64(),
    })
}
