//! Conway's Life, stepped by one kernel, coloured by another, and drawn in a window straight from its tensor.
//! After the first upload, no cell passes through the CPU.
//!
//! ```sh
//! cargo run --release --features window --example simulation [GENERATION]
//! ```
//!
//! With a number, it stops at that generation, says so, and stays on screen.

#![allow(unsafe_code)]

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use glesium::{Device, Kernel, Tensor};
use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::display::{Display, DisplayApiPreference};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawWindowHandle};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const GRID: [usize; 2] = [80, 160];
const PIXELS_A_CELL: u32 = 4;
const FRAME: Duration = Duration::from_millis(33);

/// A living cell is 255, and a dead one fades. Reads past the edge give zero, so the edge needs no code.
const STEP: &str = "
    int kernel(int cells[][]) {
        int own = cells[thread.y][thread.x];
        int living = 0;
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                living += int(cells[thread.y + y][thread.x + x] == 255);
        return living == 3 || (living == 4 && own == 255) ? 255 : max(own - 15, 0);
    }";

const PAINT: &str = "
    ivec4 kernel(int cells[][]) {
        int heat = cells[thread.y][thread.x];
        return heat == 255 ? ivec4(255) : ivec4(heat, heat / 4 + 12, heat / 8 + 40, 255);
    }";

struct Life {
    step: Kernel,
    paint: Kernel,
    cells: Tensor,
    picture: Tensor,
    generation: u64,
}

impl Life {
    fn new(gpu: &Device) -> glesium::Result<Self> {
        let noise = std::iter::successors(Some(1u64), |n| Some(n * 48_271 % 0x7FFF_FFFF));
        let soup: Vec<u8> = noise.take(GRID[0] * GRID[1]).map(|n| if n % 3 == 0 { 255 } else { 0 }).collect();
        Ok(Self {
            step: Kernel::new(gpu, STEP)?,
            paint: Kernel::new(gpu, PAINT)?,
            cells: gpu.tensor(GRID, &soup)?,
            // Bytes are drawn as they are. Floats would first be checked for NaN, which waits for the GPU.
            picture: gpu.full([GRID[0], GRID[1], 4], 0u8)?,
            generation: 0,
        })
    }

    fn advance(&mut self) -> glesium::Result<()> {
        self.generation += 1;
        let before = self.cells.clone();
        self.step.call(GRID).arg("cells", &before).run_into(&mut self.cells)
    }

    fn draw(&mut self, size: [u32; 2]) -> glesium::Result<()> {
        self.paint.call(GRID).arg("cells", &self.cells).run_into(&mut self.picture)?;
        self.picture.draw(0, [0, 0], size)
    }
}

/// In the order in which they must be dropped.
struct View {
    life: Life,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: Window,
}

#[cfg(windows)]
fn display_api(window: RawWindowHandle) -> DisplayApiPreference {
    DisplayApiPreference::WglThenEgl(Some(window))
}

#[cfg(target_vendor = "apple")]
fn display_api(_: RawWindowHandle) -> DisplayApiPreference {
    DisplayApiPreference::Cgl
}

#[cfg(not(any(windows, target_vendor = "apple")))]
fn display_api(_: RawWindowHandle) -> DisplayApiPreference {
    DisplayApiPreference::Egl
}

fn sides(window: &Window) -> [NonZeroU32; 2] {
    <[u32; 2]>::from(window.inner_size()).map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN))
}

impl View {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let size = PhysicalSize::new(GRID[1] as u32 * PIXELS_A_CELL, GRID[0] as u32 * PIXELS_A_CELL);
        let window = events.create_window(Window::default_attributes().with_title("Life").with_inner_size(size))?;
        let (handle, [width, height]) = (window.window_handle()?.as_raw(), sides(&window));
        let template = ConfigTemplateBuilder::new().with_alpha_size(0).with_surface_type(ConfigSurfaceTypes::WINDOW);
        let attributes = |api| ContextAttributesBuilder::new().with_context_api(api).build(Some(handle));
        // SAFETY: the window outlives its surface and context, and nothing else here touches GL objects.
        let (surface, context, gpu) = unsafe {
            let display = Display::new(window.display_handle()?.as_raw(), display_api(handle))?;
            let mut configs = display.find_configs(template.compatible_with_native_window(handle).build())?;
            let config = configs.next().ok_or("the display has no GL configuration for this window")?;
            let context = (display.create_context(&config, &attributes(ContextApi::Gles(None))))
                .or_else(|_| display.create_context(&config, &attributes(ContextApi::OpenGl(None))))?;
            let surface = SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, width, height);
            let surface = display.create_window_surface(&config, &surface)?;
            let context = context.make_current(&surface)?;
            (surface, context, Device::builder().attach()?)
        };
        println!("on {}, profile {}", gpu.info().renderer, gpu.info().profile);
        Ok(Self { life: Life::new(&gpu)?, context, surface, window })
    }

    fn redraw(&mut self) -> Result<()> {
        let [width, height] = sides(&self.window);
        self.surface.resize(&self.context, width, height);
        self.life.draw([width.get(), height.get()])?;
        Ok(self.surface.swap_buffers(&self.context)?)
    }
}

struct App {
    view: Option<View>,
    last_generation: u64,
    outcome: Result<()>,
}

impl App {
    fn tick(&mut self, events: &ActiveEventLoop) -> Result<()> {
        events.set_control_flow(ControlFlow::Wait);
        let Some(view) = &mut self.view else { return Ok(()) };
        if view.life.generation == self.last_generation {
            println!("stopped at generation {}", self.last_generation);
        } else {
            events.set_control_flow(ControlFlow::WaitUntil(Instant::now() + FRAME));
            view.life.advance()?;
        }
        view.window.request_redraw();
        Ok(())
    }

    fn attempt(&mut self, events: &ActiveEventLoop, action: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = action(self) {
            self.outcome = Err(error);
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.attempt(events, |app| {
            app.view = Some(View::open(events)?);
            app.tick(events)
        });
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            self.attempt(events, |app| app.tick(events));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => self.attempt(events, |app| app.view.as_mut().map_or(Ok(()), View::redraw)),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.view = None;
    }
}

fn main() -> Result<()> {
    let last_generation = std::env::args().nth(1).map_or(Ok(u64::MAX), |text| text.parse());
    let last_generation = last_generation.map_err(|_| "the argument is the generation to stop at, such as 100")?;
    let mut app = App { view: None, last_generation, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
