//! Times one product beside its baselines, and checks them all against f64.

use super::baseline::{BaselineKind, Prepared};
use super::timing::{Subject, medians};
use crate::error::try_zeroed;
use crate::format::{Cell, element_count};
use crate::ops::matmul::cpu::reference;
use crate::selftest::samples;
use crate::{Device, DeviceInfo, Error, Linear, Result, Rounding, Storage, Tensor};

/// What to measure.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// `m`, `k` and `n`.
    pub sizes: [usize; 3],
    /// Multiplies through a `Linear` that holds `B`, on a batch of `m` vectors.
    pub layer: bool,
    /// Also times the baselines that the device can run, and the CPU device.
    pub baselines: bool,
    /// How many timings each median is taken from, at most.
    pub rounds: usize,
}

/// One of the plain ways to multiply.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Baseline {
    /// `textbook`, `textbook-rgba8`, `packed`, `ceiling` or `cpu`.
    pub name: &'static str,
    /// Its time, with the operands resident.
    pub ms: f64,
    /// That time over the crate's own.
    pub speedup: f64,
    /// Its relative Frobenius error. The ceiling computes no product.
    pub error: Option<f64>,
}

/// Times are medians. Inputs are uniform in (-1, 1).
#[derive(Clone, Debug, serde::Serialize)]
pub struct MatmulReport {
    /// The device, whose storage the operands have.
    pub device: DeviceInfo,
    /// `m`, `k` and `n`.
    pub sizes: [usize; 3],
    /// With both operands on the device, until it is idle again.
    pub resident_ms: f64,
    /// From slices on the host to a slice on the host.
    pub end_to_end_ms: f64,
    /// The uploads and the readback alone, with no conversion or scan.
    pub transfer_ms: f64,
    /// Of the resident product.
    pub gflops: f64,
    /// The relative Frobenius error against f64.
    pub error: f64,
    /// The most that is documented for this storage and arithmetic.
    pub error_limit: f64,
    /// The peak of GPU memory, over the size of the largest matrix in `f32`.
    pub memory_in_matrices: f64,
    /// Empty unless they were asked for.
    pub baselines: Vec<Baseline>,
}

fn frobenius_error(found: &[f32], exact: &[f64]) -> f64 {
    let difference: f64 = found.iter().zip(exact).map(|(&found, exact)| (f64::from(found) - exact).powi(2)).sum();
    (difference / exact.iter().map(|exact| exact * exact).sum::<f64>()).sqrt()
}

/// The figures of `docs/matmul.md`. A few results can cancel by chance, so they get ten times as much.
fn error_limit(info: &DeviceInfo, results: usize) -> f64 {
    let arithmetic: f64 = match (info.precision.is_single(), info.precision.rounding) {
        (true, Rounding::Nearest) => 2e-6,
        (true, _) => 2e-5,
        (false, Rounding::Nearest) => 2e-3,
        (false, _) => 6e-3,
    };
    let storage = match info.storage {
        Storage::Fixed16 => 1e-4,
        Storage::Unorm8 => 1e-2,
        Storage::Half => 1e-3,
        _ if info.accuracy == crate::Accuracy::Fast => 1e-4,
        _ => 0.0,
    };
    arithmetic.max(storage) * if results < 64 { 10.0 } else { 1.0 }
}

/// Moves as many bytes as the product's operands and result, straight through the driver.
fn bare_transfers<'a>(uploads: Vec<&'a Tensor>, result: &'a Tensor) -> Result<Subject<'a>> {
    let cell_bytes = |tensor: &Tensor| try_zeroed::<u8>(tensor.len() * tensor.data.coding.cell.size());
    let Some(engine) = result.device().engine() else { return Ok(Box::new(|| Ok(()))) };
    let mut sources = Vec::new();
    for tensor in uploads {
        let (layout, cell): (_, Cell) = (tensor.data.layout, tensor.data.coding.cell);
        let mut cells = cell_bytes(tensor)?;
        // Pages that were never written would all be the one page of zeros.
        cells.fill(1);
        sources.push((engine.allocate(layout, cell)?, layout, cell, cells));
    }
    let mut sink = cell_bytes(result)?;
    Ok(Box::new(move || {
        sources
            .iter()
            .try_for_each(|(tiles, layout, cell, cells)| engine.upload_with(false, tiles, *layout, *cell, cells))?;
        engine.download(result.data.tiles(), result.data.layout, result.data.coding.cell, &mut sink)
    }))
}

fn baseline_kinds(device: &Device, sizes: [usize; 3]) -> Vec<BaselineKind> {
    match device.engine().map(|engine| &engine.caps) {
        Some(caps) if !caps.half() && sizes.iter().all(|&side| side <= caps.side as usize) => {
            if caps.float_targets {
                vec![BaselineKind::Textbook, BaselineKind::Packed, BaselineKind::Ceiling]
            } else {
                vec![BaselineKind::TextbookRgba8]
            }
        }
        _ => Vec::new(),
    }
}

/// Measures `case` in the device's storage.
///
/// # Errors
/// If a size is zero or past the limits, or a product fails.
pub fn matmul(device: &Device, case: &Case) -> Result<MatmulReport> {
    let sizes @ [m, k, n] = case.sizes;
    let lengths = [element_count(&[m, k])?, element_count(&[k, n])?, element_count(&[m, n])?];
    if sizes.contains(&0) {
        return Err(Error::invalid("an empty product takes no time; give sizes of at least 1"));
    }
    let (a, b) = (samples(lengths[0], 1), samples(lengths[1], 2));
    device.trim()?;
    let layer = case.layer.then(|| {
        let weights: Vec<_> = (0..n * k).map(|index| b[index % k * n + index / k]).collect();
        Linear::builder(device, [n, k], &weights).build()
    });
    let layer = layer.transpose()?;
    let upload = || {
        Ok::<_, Error>((device.tensor([m, k], &a)?, layer.is_none().then(|| device.tensor([k, n], &b)).transpose()?))
    };
    let multiply = |(x, y): &(Tensor, Option<Tensor>)| match (&layer, y) {
        (Some(layer), _) => layer.apply(x),
        (None, y) => x.matmul(y.as_ref().unwrap_or(x)),
    };

    let operands = upload()?;
    let result = multiply(&operands)?;
    let memory_in_matrices = device.memory().peak as f64 / (4 * lengths.into_iter().max().unwrap_or(1)) as f64;
    let mut found = result.to_vec::<f32>()?;
    let exact = reference(sizes, &a, &b)?;
    let error = frobenius_error(&found, &exact);

    let kinds = if case.baselines { baseline_kinds(device, sizes) } else { Vec::new() };
    let mut prepared = Vec::new();
    let mut baselines = Vec::new();
    for kind in kinds {
        let baseline = Prepared::new(device, kind, sizes, &a, &b)?;
        let error = Some(frobenius_error(&baseline.product()?, &exact)).filter(|_| kind != BaselineKind::Ceiling);
        baselines.push(Baseline { name: kind.name(), ms: 0.0, speedup: 0.0, error });
        prepared.push(baseline);
    }
    let mut subjects: Vec<Subject<'_>> = vec![
        Box::new(|| multiply(&operands).map(drop)),
        Box::new(|| multiply(&upload()?)?.read_into(&mut found)),
        bare_transfers([&operands.0].into_iter().chain(&operands.1).collect(), &result)?,
    ];
    subjects.extend(prepared.iter().map(|baseline| Box::new(|| baseline.run().map(drop)) as Subject<'_>));
    let mut times = medians(device, &mut subjects, case.rounds)?;
    // Apart from the others, since a GPU that is left idle meanwhile lowers its clock.
    if case.baselines && device.engine().is_some() {
        let cpu = Device::cpu();
        let (x, y) = (cpu.tensor([m, k], &a)?, cpu.tensor([k, n], &b)?);
        let error = Some(frobenius_error(&x.matmul(&y)?.to_vec()?, &exact));
        baselines.push(Baseline { name: "cpu", ms: 0.0, speedup: 0.0, error });
        times.extend(medians(&cpu, &mut [Box::new(|| x.matmul(&y).map(drop))], case.rounds)?);
    }

    let resident_ms = times[0];
    for (baseline, &ms) in baselines.iter_mut().zip(&times[3..]) {
        (baseline.ms, baseline.speedup) = (ms, ms / resident_ms);
    }
    Ok(MatmulReport {
        device: device.info().clone(),
        sizes,
        resident_ms,
        end_to_end_ms: times[1],
        transfer_ms: times[2],
        gflops: 2.0 * m as f64 * k as f64 * n as f64 / resident_ms / 1e6,
        error,
        error_limit: error_limit(device.info(), m * n),
        memory_in_matrices,
        baselines,
    })
}
