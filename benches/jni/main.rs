//! What JNI adds to a 512² product, host to host. `scripts/bench-jni` runs it, with the command
//! that starts `JavaSide` as its arguments. The two sides take turns, so both meet the same noise.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use glesium::Device;

const SIZE: usize = 512;
const WARM_UP_ROUNDS: usize = 5;
const ROUNDS: usize = 101;
const TARGET: f64 = 1.1;
const JAVA_CASES: [&str; 2] = ["direct buffers", "float[]"];

/// Seconds, and the sum of the product's elements.
fn time_from_rust(gpu: &Device, values: &[f32], product: &mut [f32]) -> glesium::Result<(f64, f64)> {
    let start = Instant::now();
    let a = gpu.tensor([SIZE, SIZE], values)?;
    let b = gpu.tensor([SIZE, SIZE], values)?;
    a.matmul(&b)?.read_into(product)?;
    drop((a, b));
    let seconds = start.elapsed().as_secs_f64();
    Ok((seconds, product.iter().copied().map(f64::from).sum()))
}

fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    let mut java = Command::new(words.next().ok_or("run this through scripts/bench-jni")?)
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut requests = java.stdin.take().ok_or("no pipe to Java")?;
    let mut answers = BufReader::new(java.stdout.take().ok_or("no pipe from Java")?).lines();

    let gpu = Device::new()?;
    let values: Vec<_> = (0..SIZE * SIZE).map(|i| (i % 7) as f32 - 2.0).collect();
    let mut product = vec![0.0; SIZE * SIZE];
    let mut rounds = Vec::new();
    for _ in 0..WARM_UP_ROUNDS + ROUNDS {
        let (seconds, sum) = time_from_rust(&gpu, &values, &mut product)?;
        let mut round = vec![seconds];
        for case in JAVA_CASES {
            writeln!(requests, "{case}")?;
            let answer = answers.next().ok_or("the Java side stopped")??;
            let (seconds, java_sum) = answer.split_once(' ').ok_or(answer.clone())?;
            if java_sum.parse::<f64>()? != sum {
                return Err(format!("Java's product adds to {java_sum}, and Rust's to {sum}").into());
            }
            round.push(seconds.parse()?);
        }
        rounds.push(round);
    }
    drop(requests);
    java.wait()?;

    println!("{SIZE}² host to host on {}, medians of {ROUNDS} rounds", gpu.info().renderer);
    let rounds = &rounds[WARM_UP_ROUNDS..];
    let mut worst: f64 = 0.0;
    for (column, name) in ["Rust"].iter().chain(&JAVA_CASES).enumerate() {
        let milliseconds = 1e3 * median(rounds.iter().map(|round| round[column]));
        let ratio = median(rounds.iter().map(|round| round[column] / round[0]));
        println!("{name:<15} {milliseconds:8.2} ms  {ratio:.3}×");
        worst = worst.max(ratio);
    }
    if worst > TARGET {
        return Err(format!("JNI costs more than {TARGET}× the call from Rust").into());
    }
    Ok(())
}
