//! Opening, asking and closing devices.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::data::{Input, Output};
use super::failure::Outcome;
use super::handles::{self, Handle};
use super::report::{Report, to_json};
use super::settings::Settings;
use super::{Home, call};
use crate::{Device, DeviceBuilder, Worker};

struct Milliseconds(Duration);

impl FromStr for Milliseconds {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> Result<Milliseconds, Self::Err> {
        let seconds = text.parse::<f64>()? / 1e3;
        Ok(Milliseconds(Duration::try_from_secs_f64(seconds)?))
    }
}

pub fn builder(mut settings: Settings) -> Outcome<DeviceBuilder> {
    type B = DeviceBuilder;
    let mut b = Device::builder();
    b = settings.apply(b, "backend", B::backend)?;
    b = settings.apply(b, "profile", B::profile)?;
    b = settings.apply(b, "accuracy", B::accuracy)?;
    b = settings.apply(b, "storage", B::storage)?;
    b = settings.apply(b, "adapter", B::adapter)?;
    b = settings.apply(b, "render_node", |b, node: PathBuf| b.render_node(node))?;
    b = settings.apply(b, "max_texture_size", B::max_texture_size)?;
    b = settings.apply(b, "memory_limit", B::memory_limit)?;
    b = settings.apply(b, "submission_budget_ms", |b, Milliseconds(time)| b.submission_budget(time))?;
    b = settings.apply(b, "require_single_precision", B::require_single_precision)?;
    b = settings.apply(b, "cpu_fallback", B::cpu_fallback)?;
    #[cfg(feature = "tuning-cache")]
    {
        b = settings.apply(b, "tuning_cache", |b, path: PathBuf| b.tuning_cache(path))?;
    }
    settings.finish()?;
    Ok(b)
}

fn add(worker: Worker, attached: bool) -> Outcome<Handle> {
    let home = Arc::new(Home { worker, attached });
    handles::insert(Arc::clone(&home), Some(home))
}

pub fn new(settings: Settings) -> Outcome<Handle> {
    add(Worker::spawn(builder(settings)?)?, false)
}

/// Gives a handle to a device that was attached to this thread's context.
pub fn adopt_attached(device: Device) -> Outcome<Handle> {
    add(Worker::on_this_thread(device), true)
}

pub fn close(device: Handle) -> Outcome<()> {
    handles::get::<Home>(device)?.check_thread()?;
    close_from_any_thread(device)
}

pub fn close_from_any_thread(device: Handle) -> Outcome<()> {
    let home = handles::get::<Home>(device)?;
    handles::remove(device)?;
    if home.attached {
        home.worker.close_attached();
    } else {
        home.worker.close();
    }
    // Last, to catch what the cancelled call made before it stopped.
    handles::remove_all_of(&home);
    Ok(())
}

pub fn adapters() -> Outcome<Report> {
    let adapters: Vec<_> = (Device::adapters()?.iter())
        .map(|adapter| {
            json!({
                "index": adapter.index,
                "name": adapter.name,
                "render_node": adapter.render_node.as_ref().map(|node| node.to_string_lossy()),
                "software": adapter.software,
            })
        })
        .collect();
    let list = json!({ "count": adapters.len(), "adapters": adapters });
    Ok(Report::listing(&list))
}

pub fn info(device: Handle) -> Outcome<Report> {
    let home = handles::get::<Home>(device)?;
    let info = home.worker.info();
    Ok(Report::new(info, &to_json(info)?))
}

pub fn cancel(device: Handle) -> Outcome<()> {
    handles::get::<Home>(device)?.worker.cancel();
    Ok(())
}

pub fn memory(device: Handle) -> Outcome<Report> {
    call(device, |gpu, _: &Home| {
        let memory = gpu.memory();
        Ok(Report::listing(&json!({
            "in_use": memory.in_use,
            "pooled": memory.pooled,
            "peak": memory.peak,
            "limit": memory.limit,
            "textures": memory.textures,
            "programs": memory.programs,
            "allocations": memory.allocations,
        })))
    })
}

/// Zero removes the limit.
pub fn set_memory_limit(device: Handle, bytes: usize) -> Outcome<()> {
    let limit = (bytes > 0).then_some(bytes);
    call(device, |gpu, _: &Home| Ok(gpu.set_memory_limit(limit)?))
}

pub fn trim(device: Handle) -> Outcome<()> {
    call(device, |gpu, _: &Home| Ok(gpu.trim()?))
}

pub fn finish(device: Handle) -> Outcome<()> {
    call(device, |gpu, _: &Home| Ok(gpu.finish()?))
}

pub fn self_test(device: Handle) -> Outcome<Report> {
    call(device, |gpu, _: &Home| {
        let report = gpu.self_test();
        // The report would count a cancelled check as a failed one.
        gpu.home.worker.call(|_| Ok(()))?;
        let mut json = to_json(&report)?;
        json["passed"] = report.passed().into();
        Ok(Report::new(report, &json))
    })
}

pub fn tune(device: Handle, milliseconds: u64) -> Outcome<Report> {
    call(device, |gpu, _: &Home| {
        let report = gpu.tune(Duration::from_millis(milliseconds))?;
        Ok(Report::new(&report, &to_json(&report)?))
    })
}

pub fn matmul_streamed(device: Handle, [m, k, n]: [usize; 3], [a, b]: [Input; 2], out: Output) -> Outcome<()> {
    let (a, b) = (a.values()?, b.values()?);
    let out = out.first(m.saturating_mul(n))?;
    call(device, |gpu, _: &Home| out.fill(|out| gpu.matmul_streamed([m, k, n], &a, &b, out)))
}
