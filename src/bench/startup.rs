//! Times opening a device and its first product, against a bare context and plain compiles.

use super::baseline::{BaselineKind, Prepared};
use super::timing::{median, milliseconds};
use crate::context::{Choice, open_headless};
use crate::selftest::samples;
use crate::{DeviceBuilder, Error, Result};

const SIZE: usize = 64;
const ROUNDS: usize = 5;

/// Medians, in milliseconds. They mean little unless the driver's shader cache is off.
#[derive(Clone, Debug, serde::Serialize)]
pub struct StartupReport {
    /// The driver's name for the GPU.
    pub renderer: String,
    /// Opening a device with every probe, and a 64² product from host to host.
    pub first_product_ms: f64,
    /// Creating a context and making it current.
    pub bare_context_ms: f64,
    /// Compiling the textbook shader, up to the end of its first draw of one texel.
    pub textbook_compile_ms: f64,
    /// What the first product takes beyond a bare context, in textbook compiles.
    pub compiles: f64,
}

/// Measures devices that `builder` opens.
///
/// # Errors
/// If that is not a GPU device, or does not open.
pub fn startup(builder: &DeviceBuilder) -> Result<StartupReport> {
    let values = samples(SIZE * SIZE, 1);
    // The first device also loads the driver, which a bare context would have to as well.
    let first = builder.clone().build()?;
    let engine =
        first.engine().ok_or_else(|| Error::invalid("the CPU device compiles nothing; choose a GL backend"))?;
    let kind = if engine.caps.float_targets { BaselineKind::Textbook } else { BaselineKind::TextbookRgba8 };
    let [mut products, mut contexts, mut compiles] = [(); 3].map(|()| Vec::new());
    for _ in 0..ROUNDS {
        let mut opened = None;
        products.push(milliseconds(|| {
            let device = opened.insert(builder.clone().build()?);
            let matrix = device.tensor([SIZE; 2], &values)?;
            matrix.matmul(&matrix)?.to_vec::<f32>().map(drop)
        })?);
        if let Some(device) = &opened {
            let baseline = Prepared::new(device, kind, [1; 3], &[1.0], &[1.0])?;
            compiles.push(milliseconds(|| baseline.product().map(drop))?);
        }
        let mut context = None;
        contexts.push(milliseconds(|| {
            context = Some(open_headless(first.info().backend, &Choice::Best, Ok)?);
            Ok(())
        })?);
    }
    let [first_product_ms, bare_context_ms, textbook_compile_ms] = [products, contexts, compiles].map(median);
    Ok(StartupReport {
        renderer: first.info().renderer.clone(),
        first_product_ms,
        bare_context_ms,
        textbook_compile_ms,
        compiles: (first_product_ms - bare_context_ms) / textbook_compile_ms,
    })
}
