//! Windows that are never shown, on Windows and X11.
//!
//! winit allows a process one event loop, and Windows wants a window's messages answered. So one
//! thread runs that loop for good, and makes a window for each device, whatever thread that is on.

use std::ffi::{CStr, c_void};
use std::sync::{LazyLock, mpsc};
use std::thread;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::error::EventLoopError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
#[cfg(windows)]
use winit::platform::windows::EventLoopBuilderExtWindows;
#[cfg(not(windows))]
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::{Window, WindowId};

use super::no_context;
use crate::context::{Backend, Context, open_on};
use crate::{Error, ErrorKind, Result};

/// Its handles are taken on the loop's thread, the only one that winit gives them to on Windows.
pub(super) struct HiddenWindow {
    pub display: RawDisplayHandle,
    pub handle: RawWindowHandle,
    _window: Window,
}

// SAFETY: a `Window` is `Send`, and GL may draw to it from any thread. winit has made Xlib thread-safe.
unsafe impl Send for HiddenWindow {}

type Request = mpsc::Sender<Result<HiddenWindow>>;

static WINDOW_MAKER: LazyLock<Result<EventLoopProxy<Request>>> = LazyLock::new(start_loop);

fn start_loop() -> Result<EventLoopProxy<Request>> {
    let (report, started) = mpsc::channel();
    let run = move || match EventLoop::with_user_event().with_any_thread(true).build() {
        Ok(events) => {
            drop(report.send(Ok(events.create_proxy())));
            if let Err(error) = events.run_app(&mut WindowMaker) {
                log::error!("the hidden windows' event loop stopped: {error}");
            }
        }
        Err(EventLoopError::RecreationAttempt) => drop(report.send(Err(Error::new(
            ErrorKind::NoDevice,
            "this program already has winit's one event loop; attach to its context instead",
        )))),
        Err(error) => drop(report.send(Err(no_context(format!("no window can be opened ({error})"))))),
    };
    (thread::Builder::new().name("glesium-windows".into()).spawn(run)).map_err(no_context)?;
    started.recv().map_err(|_| no_context("the window system's libraries did not load"))?
}

struct WindowMaker;

impl ApplicationHandler<Request> for WindowMaker {
    fn user_event(&mut self, events: &ActiveEventLoop, answer: Request) {
        let make = || -> std::result::Result<_, Box<dyn std::error::Error>> {
            let attributes = Window::default_attributes().with_visible(false).with_inner_size(PhysicalSize::new(1, 1));
            let window = events.create_window(attributes)?;
            Ok(HiddenWindow {
                display: window.display_handle()?.as_raw(),
                handle: window.window_handle()?.as_raw(),
                _window: window,
            })
        };
        drop(answer.send(make().map_err(|error| no_context(format!("no window can be opened ({error})")))));
    }

    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

impl HiddenWindow {
    fn new() -> Result<HiddenWindow> {
        let (answer, answered) = mpsc::channel();
        // A request that cannot be sent is dropped, which ends the wait.
        drop(WINDOW_MAKER.as_ref().map_err(Error::clone)?.send_event(answer));
        answered.recv().map_err(|_| no_context("the connection to the window system is gone"))?
    }

    fn egl(&self, backend: Backend) -> Result<Box<dyn Context>> {
        // SAFETY: `OnWindow` keeps the window for as long as the context.
        unsafe { open_on(backend, self.display, Some(self.handle)) }
    }
}

/// Fields are dropped in order, so the context goes first.
struct OnWindow {
    context: Box<dyn Context>,
    _window: HiddenWindow,
}

/// Tries the system's usual interface first: WGL on Windows, and EGL on X11.
pub(crate) fn open(backend: Backend) -> Result<Box<dyn Context>> {
    type Opener = fn(&HiddenWindow, Backend) -> Result<Box<dyn Context>>;
    const OPENERS: &[Opener] = &[
        #[cfg(windows)]
        super::native::open,
        HiddenWindow::egl,
        #[cfg(all(feature = "glx", not(windows)))]
        super::native::open,
    ];
    let window = HiddenWindow::new()?;
    let mut failures = Vec::new();
    for open in OPENERS {
        match open(&window, backend) {
            Ok(context) => return Ok(Box::new(OnWindow { context, _window: window })),
            Err(error) => failures.push(error.to_string()),
        }
    }
    Err(Error::new(ErrorKind::NoDevice, failures.join(". ")))
}

impl Context for OnWindow {
    fn enter(&self) -> Result<()> {
        self.context.enter()
    }

    fn leave(&self) {
        self.context.leave();
    }

    fn symbol(&self, name: &CStr) -> *const c_void {
        self.context.symbol(name)
    }

    fn is_borrowed(&self) -> bool {
        false
    }
}
