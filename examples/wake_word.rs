//! Spots a wake word in a WAV file, with a streaming model of microWakeWord's, such as `okay_nabu`.
//!
//! ```sh
//! cargo run --release --example wake_word -- okay_nabu.tflite SPEECH.wav
//! ```
//!
//! The GPU turns the sound into mel spectra and runs the model, which keeps its state there. Those models are trained on the
//! features of TensorFlow Lite Micro's audio front end. Here they are computed in floating point, with its settings.

use std::error::Error;
use std::f32::consts::TAU;
use std::process::ExitCode;

use glesium::{Device, Model, Tensor};

const RATE: u32 = 16_000;
/// In samples: a frame of 30 ms every 10 ms, padded for its transform.
const FRAME: usize = 480;
const HOP: usize = 160;
const PADDED: usize = 512;
const BANDS: usize = 40;
/// The word counts as heard when so many scores in a row have at least this mean.
const SCORES_AVERAGED: usize = 5;
const LEAST_MEAN: f32 = 0.85;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    match listen(&Vec::from_iter(std::env::args().skip(1))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn listen(arguments: &[String]) -> Outcome<()> {
    let [model, sound] = arguments else { return Err("usage: wake_word MODEL.tflite SPEECH.wav".into()) };
    let mut samples = read(sound).map_err(|error| format!("{sound}: {error}"))?;
    let gpu = Device::new()?;
    let model = Model::load(&gpu, model)?;
    let &[1, frames, BANDS] = &model.inputs()[0].shape[..] else {
        return Err(format!("the model must take frames of {BANDS} features").into());
    };

    // The score rises after the word has ended.
    samples.extend(vec![0.0; RATE as usize / 2]);
    let features = features(&mel_spectra(&gpu.tensor([samples.len()], &samples)?)?.to_vec()?);
    let (mut scores, mut count) = (Vec::new(), 0);
    for (step, input) in features.chunks_exact(frames * BANDS).enumerate() {
        scores.push(model.run(&[&gpu.tensor([frames, BANDS], input)?])?.to_scalar::<f32>()?);
        let mean = scores.iter().rev().take(SCORES_AVERAGED).sum::<f32>() / SCORES_AVERAGED as f32;
        if mean >= LEAST_MEAN {
            println!("heard at {:.2} s, with a score of {mean:.2}", ((step + 1) * frames * HOP) as f32 / RATE as f32);
            // Otherwise the same word would be heard again.
            model.reset();
            scores.clear();
            count += 1;
        }
    }
    println!("heard {count} times");
    Ok(())
}

/// The mean of the channels, from -1 to 1.
fn read(path: &str) -> Outcome<Vec<f32>> {
    let reader = hound::WavReader::open(path)?;
    let hound::WavSpec { channels, sample_rate, bits_per_sample, sample_format } = reader.spec();
    if sample_rate != RATE {
        return Err(format!(
            "it has {sample_rate} samples a second; convert it, as with `sox IN.wav -r {RATE} OUT.wav`"
        )
        .into());
    }
    let full_scale = 2f32.powi(i32::from(bits_per_sample) - 1);
    let samples: Vec<f32> = match sample_format {
        hound::SampleFormat::Float => reader.into_samples().collect::<Result<_, _>>(),
        hound::SampleFormat::Int => {
            reader.into_samples::<i32>().map(|sample| Ok(sample? as f32 / full_scale)).collect()
        }
    }?;
    Ok(samples.chunks(channels.into()).map(|all| all.iter().sum::<f32>() / f32::from(channels)).collect())
}

/// The amplitude of each frame in each band: triangles that are evenly spaced in mels, from 125 to 7500 Hz.
fn mel_spectra(samples: &Tensor) -> glesium::Result<Tensor> {
    let hann = |at: usize| if at < FRAME { 0.5 - 0.5 * (TAU * (at as f32 + 0.5) / FRAME as f32).cos() } else { 0.0 };
    let mel = |hertz: f32| (hertz / 700.0).ln_1p();
    let weight = |at: usize| {
        let (hertz, band) = ((at / BANDS) as f32 * RATE as f32 / PADDED as f32, (at % BANDS + 1) as f32);
        let place = (mel(hertz) - mel(125.0)) / (mel(7500.0) - mel(125.0)) * (BANDS + 1) as f32;
        (1.0 - (place - band).abs()).max(0.0)
    };
    let (gpu, bins) = (samples.device(), PADDED / 2 + 1);
    let window = gpu.tensor([PADDED], &Vec::from_iter((0..PADDED).map(hann)))?;
    let bands = gpu.tensor([bins, BANDS], &Vec::from_iter((0..bins * BANDS).map(weight)))?;
    samples.spectrogram(&window, HOP)?.matmul(&bands)?.sqrt()
}

/// Takes off each band's running noise, evens out its gain (PCAN) and takes the logarithm. Each frame depends on the last.
fn features(spectra: &[f32]) -> Vec<f32> {
    // The front end counts in 16-bit samples, divides its transform by the length, and gains 64 in its bands.
    const UNIT: f32 = 32768.0 / PADDED as f32 * 64.0;
    let mut noise = [0.0; BANDS];
    let feature = |(at, amplitude): (usize, &f32)| {
        let (signal, noise) = (amplitude * UNIT, &mut noise[at % BANDS]);
        *noise += [0.025, 0.06][at % 2] * (signal - *noise);
        let ratio = 8.0 * (signal - *noise).max(0.05 * signal) * (8.0 * *noise + 80.0).powf(-0.95);
        let shrunk = (64.0 * if ratio < 2.0 { ratio * ratio / 4.0 } else { ratio - 1.0 }).floor();
        2.5 * (8.0 * shrunk).max(1.0).ln()
    };
    spectra.iter().enumerate().map(feature).collect()
}
