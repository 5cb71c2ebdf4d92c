//! Multiplies two matrices on the GPU, and shows how far off the result can be.
//!
//! ```sh
//! cargo run --example matmul
//! GLESIUM_PROFILE=mali-400 cargo run --example matmul
//! ```

use glesium::{Device, MatmulOptions, Storage};

fn main() -> glesium::Result<()> {
    let gpu = Device::new()?;
    println!("Computing on {}", gpu.info().renderer);

    let a = gpu.tensor([2, 3], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let b = gpu.tensor([3, 2], &[7.0f32, 8.0, 9.0, 10.0, 11.0, 12.0])?;
    let product = a.matmul(&b)?;
    println!("\nA·B =\n{product}");

    // A result stays on the GPU, and can go straight into the next operation.
    let options = MatmulOptions::new().alpha(0.5).transpose_b(true).add(-1.0, &product);
    println!("\n0.5·A·Aᵀ − A·B =\n{}", a.matmul_with(&a, &options)?);

    // Fixed point takes a half or a quarter of the memory, and costs precision.
    println!();
    for storage in [Storage::Rgba8, Storage::Fixed16, Storage::Unorm8] {
        let (a, b) = (a.to_storage(storage)?, b.to_storage(storage)?);
        let values: Vec<f32> = a.matmul(&b)?.to_vec()?;
        let bound = a.matmul_error_bound(&b, &MatmulOptions::new())?;
        println!("{storage}: {values:?}, each within {:.1e}", bound.max_error);
    }
    Ok(())
}
