//! The two ways to a product: with whole operands on the device, or streamed from the host.

use glesium::{Device, ErrorBound, Format, MatmulOptions, Storage, ValueRange};

use super::product::Product;
use crate::array::{self, Array};
use crate::console;
use crate::failure::{Failure, Outcome};

#[derive(Clone, Copy)]
pub struct Formats {
    pub a: Option<Format>,
    pub b: Option<Format>,
    pub result: Option<Format>,
    /// Whether a factor has a storage or range of its own, beyond the device's.
    pub per_factor: bool,
}

pub struct Computed {
    pub result: Array<f32>,
    /// `None` if the operands were streamed.
    pub bound: Option<ErrorBound>,
    pub range: Option<ValueRange>,
    pub storage: Storage,
}

pub fn multiply(device: &Device, product: &Product, formats: Formats) -> Outcome<Computed> {
    match multiply_resident(device, product, formats) {
        Err(Failure::OutOfMemory(cause)) if formats.per_factor || formats.result.is_some() => {
            Err(Failure::Other(format!(
                "{cause}. The operands could be streamed from the host without --storage-a, \
                 --storage-b, --range-a, --range-b and --output-storage"
            )))
        }
        Err(Failure::OutOfMemory(cause)) => {
            log::info!("{cause}");
            console::note("the operands do not fit in the device's memory, so they are streamed from the host");
            multiply_streamed(device, product)
        }
        outcome => outcome,
    }
}

fn multiply_resident(device: &Device, product: &Product, formats: Formats) -> Outcome<Computed> {
    let a = product.a.array.upload(device, formats.a, &product.a.name)?;
    let b = product.b.array.upload(device, formats.b, &product.b.name)?;
    let mut options =
        MatmulOptions::new().alpha(product.alpha).transpose_a(product.a.transposed).transpose_b(product.b.transposed);
    if let Some(c) = &product.addend {
        options = options.add(c.beta, &c.array.upload(device, None, &c.name)?);
    }
    if let Some(format) = formats.result {
        options = options.output(format);
    }
    let bound = Some(a.matmul_error_bound(&b, &options)?);
    let result = a.matmul_with(&b, &options)?;
    // Reading back may need their room.
    drop((a, b, options));
    Ok(Computed { result: Array::download(&result)?, bound, range: result.range(), storage: result.storage() })
}

fn multiply_streamed(device: &Device, product: &Product) -> Outcome<Computed> {
    let mut values = array::reserve(product.shape.iter().product()).map_err(Failure::Other)?;
    let [m, _, n] = product.sizes;
    for (a, b) in product.pairs() {
        let start = values.len();
        values.resize(start + m * n, 0.0);
        device.matmul_streamed(product.sizes, &a, &b, &mut values[start..])?;
    }
    for (index, value) in values.iter_mut().enumerate() {
        *value = (f64::from(product.alpha) * f64::from(*value) + product.added(index)) as f32;
    }
    Ok(Computed {
        result: Array { shape: product.shape.clone(), values },
        bound: None,
        range: None,
        storage: Storage::Float,
    })
}

/// The bound that a product would have had unstreamed, which is what `--check` holds it to. That
/// depends only on K and on each factor's extremes, so it takes no tensor that is large.
pub fn unstreamed_bound(device: &Device, product: &Product) -> Outcome<ErrorBound> {
    let ([_, k, _], options) = (product.sizes, MatmulOptions::new().alpha(product.alpha));
    let extremes = |values: &[f32]| {
        device.tensor([2], &[f32::min, f32::max].map(|extreme| values.iter().copied().reduce(extreme).unwrap_or(0.0)))
    };
    let of_two_terms =
        extremes(&product.a.array.values)?.matmul_error_bound(&extremes(&product.b.array.values)?, &options)?;
    let mut bound =
        device.tensor::<f32>([0, k], &[])?.matmul_error_bound(&device.tensor::<f32>([k, 0], &[])?, &options)?;
    // What storage and underflow add grows with the number of terms.
    bound.absolute = of_two_terms.absolute * (k as f64 / 2.0).max(1.0) * (1.0 + bound.relative);
    Ok(bound)
}
