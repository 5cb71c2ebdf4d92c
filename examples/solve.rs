//! Solves a linear system by conjugate gradients. All the steps are one recording, so nothing is read back between them.
//!
//! ```sh
//! cargo run --example solve
//! GLESIUM_PROFILE=mali-400 cargo run --example solve
//! ```

use glesium::{Device, Result, Tensor};

const UNKNOWNS: usize = 64;
const STEPS: usize = 20;

/// A quotient that stays zero once the residual has vanished.
fn ratio(above: &Tensor, below: &Tensor) -> Result<Tensor> {
    above / below.maximum(1e-30)
}

/// Solves `a · x = b` for a symmetric, positive definite `a`.
fn conjugate_gradients(a: &Tensor, b: &Tensor) -> Result<Tensor> {
    let (mut x, mut residual, mut direction) = (b.device().zeros(b.shape())?, b.clone(), b.clone());
    let mut squares = residual.dot(&residual)?;
    for _ in 0..STEPS {
        let image = a.dot(&direction)?;
        let length = ratio(&squares, &direction.dot(&image)?)?;
        x = (&direction * &length + x)?;
        residual = (&residual - &image * &length)?;
        let before = std::mem::replace(&mut squares, residual.dot(&residual)?);
        direction = (&direction * ratio(&squares, &before) + &residual)?;
    }
    Ok(x)
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let gpu = Device::new()?;
    // Its eigenvalues lie between 1 and about 5.
    let noise = gpu.normal([UNKNOWNS, UNKNOWNS], 1)?;
    let a = (&noise.matmul(&noise.transpose()?)? / UNKNOWNS as f32 + gpu.eye(UNKNOWNS)?)?;
    let b = gpu.normal([UNKNOWNS], 2)?;
    let solver = gpu.record(&[&a, &b], |given| Ok(vec![conjugate_gradients(&given[0], &given[1])?]))?;
    let x = solver.run(&[&a, &b])?;

    let widened =
        |tensor: &Tensor| Result::<Vec<f64>>::Ok(tensor.to_vec::<f32>()?.into_iter().map(f64::from).collect());
    let (a, b, x) = (widened(&a)?, widened(&b)?, widened(&x)?);
    let misses = a.chunks(UNKNOWNS).zip(&b).map(|(row, b)| b - row.iter().zip(&x).map(|(a, x)| a * x).sum::<f64>());
    let residual = (misses.map(|miss| miss * miss).sum::<f64>() / b.iter().map(|b| b * b).sum::<f64>()).sqrt();
    let roundings = residual / gpu.info().precision.unit_roundoff();
    println!("{STEPS} steps in {} draws on {}", solver.draws(), gpu.info().renderer);
    println!("relative residual: {residual:.1e}, or {roundings:.1} unit roundoffs");
    if roundings < 20.0 { Ok(()) } else { Err("it has not converged".into()) }
}
