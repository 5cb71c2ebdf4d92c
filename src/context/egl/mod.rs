//! Finds EGL's adapters and displays, and opens a context on one.

mod handle;
mod owned;

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use owned::Owned;
use raw_window_handle::{AndroidDisplayHandle, RawDisplayHandle, RawWindowHandle, WindowsDisplayHandle};

use super::{Adapter, Backend, Choice, Context};
use crate::{Error, ErrorKind, Result};

const REMEDY: &str = if cfg!(windows) {
    "build glesium with its `window` feature, which opens the GPU on a hidden window, or choose the cpu backend"
} else if cfg!(target_os = "android") {
    "attach to a context of the app's own, or allow the CPU fallback"
} else {
    "install a driver (on Debian: apt-get install libegl1 libegl-mesa0 libgles2 libgl1-mesa-dri), or choose the cpu backend"
};

/// A display is shared by the whole process, so one that has been opened is never terminated.
static DISPLAYS: Mutex<Vec<(Option<Device>, Display)>> = Mutex::new(Vec::new());

fn no_device(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::NoDevice, format!("{cause}; {REMEDY}"))
}

/// The adapters, hardware first. Where EGL lists none, its default display is the one adapter.
fn enumerate() -> Result<Vec<(Adapter, Option<Device>)>> {
    let mut devices = match Device::query_devices() {
        Ok(devices) => devices.map(Some).collect(),
        Err(error) if error.error_kind() == glutin::error::ErrorKind::NotFound => {
            return Err(no_device("no EGL library (libEGL) was found"));
        }
        Err(_) => Vec::new(),
    };
    let software = |device: &Device| device.extensions().contains("EGL_MESA_device_software");
    crate::order::sort_by_rank(&mut devices, |device: &Option<Device>| device.as_ref().is_some_and(software).into());
    if devices.is_empty() {
        devices.push(None);
    }
    let describe = |(index, device): (usize, Option<Device>)| {
        let known = device.as_ref();
        let render_node = known.and_then(|device| device.drm_render_device_node_path()).map(Path::to_path_buf);
        let software = known.is_some_and(software);
        let unnamed = match known {
            None => "the default EGL display",
            Some(_) if software => "Mesa's software renderer",
            Some(_) => "a GPU",
        };
        let name = known.and_then(Device::name).unwrap_or(unnamed).to_owned();
        (Adapter { index, name, render_node, software }, device)
    };
    Ok(devices.into_iter().enumerate().map(describe).collect())
}

pub(crate) fn adapters() -> Result<Vec<Adapter>> {
    Ok(enumerate()?.into_iter().map(|(adapter, _)| adapter).collect())
}

fn shared_display(device: Option<Device>) -> glutin::error::Result<Display> {
    let mut displays = DISPLAYS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, display)) = displays.iter().find(|(known, _)| *known == device) {
        return Ok(display.clone());
    }
    // Neither kind of handle holds anything, and glutin takes both for EGL's default display.
    let default: RawDisplayHandle =
        if cfg!(windows) { WindowsDisplayHandle::new().into() } else { AndroidDisplayHandle::new().into() };
    // SAFETY: no native handle is passed.
    let display =
        unsafe { device.as_ref().map_or_else(|| Display::new(default), |device| Display::with_device(device, None)) }?;
    displays.push((device, display.clone()));
    Ok(display)
}

/// Opens the chosen adapter, or each in turn until `accept` takes one.
pub(crate) fn open_headless<T>(
    backend: Backend,
    choice: &Choice,
    mut accept: impl FnMut(Box<dyn Context>) -> Result<T>,
) -> Result<T> {
    let mut candidates = enumerate()?;
    let listed: Vec<_> = candidates.iter().map(|(adapter, _)| adapter.clone()).collect();
    candidates.retain(|(adapter, device)| match choice {
        Choice::Index(index) => adapter.index == *index,
        Choice::RenderNode(path) => {
            let path = path.canonicalize().unwrap_or_else(|_| path.clone());
            let card = device.as_ref().and_then(Device::drm_device_node_path);
            adapter.render_node.as_ref() == Some(&path) || card == Some(&path)
        }
        _ => true,
    });
    let mut failures = Vec::new();
    for (adapter, device) in candidates {
        let opened = shared_display(device).and_then(|display| Owned::open(display, backend, None));
        match opened.map(|context| accept(Box::new(context))) {
            // A GPU that opens but is refused must not be swapped for a software renderer unasked.
            Ok(result) => {
                if !failures.is_empty() {
                    log::warn!("using {}, as others did not open ({})", adapter.name, failures.join("; "));
                }
                return result;
            }
            Err(error) => {
                log::info!("adapter {} ({}) did not open: {error}", adapter.index, adapter.name);
                failures.push(format!("{}: {error}", adapter.name));
            }
        }
    }
    if !failures.is_empty() {
        return Err(no_device(format!(
            "no adapter gave a context for the {backend} backend ({})",
            failures.join("; ")
        )));
    }
    let describe = |adapter: &Adapter| {
        let node = adapter.render_node.as_ref().map(|path| format!(", {}", path.display()));
        format!("{} ({}{})", adapter.index, adapter.name, node.unwrap_or_default())
    };
    let wanted = match choice {
        Choice::RenderNode(path) => format!("at {}", path.display()),
        Choice::Index(index) => format!("number {index}"),
        _ => "at all".to_owned(),
    };
    let known: Vec<_> = listed.iter().map(describe).collect();
    Err(Error::new(ErrorKind::NoDevice, format!("there is no adapter {wanted}; choose one of {}", known.join(", "))))
}

/// # Safety
/// The handles must be valid, and outlive the context.
pub(crate) unsafe fn open_on(
    backend: Backend,
    display: RawDisplayHandle,
    window: Option<RawWindowHandle>,
) -> Result<Box<dyn Context>> {
    // SAFETY: the caller vouches for the display.
    let opened = unsafe { Display::new(display) }.and_then(|display| Owned::open(display, backend, window));
    Ok(Box::new(opened.map_err(|error| no_device(format!("EGL gave no context on the supplied display ({error})")))?))
}
