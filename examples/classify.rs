//! Tells which language a line of text or code is in, with two `Linear` layers on the GPU.
//!
//! A small network is trained on the CPU at start-up. The GPU then classifies lines that the
//! training never saw, in one batch, with no readback between the layers.
//!
//! ```sh
//! cargo run --release --example classify                  # this project's Rust, GLSL, shell and Markdown
//! cargo run --release --example classify -- DIR FILE...   # your files; the extension is the language
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use glesium::{Activation, Device, Linear, Storage};

const FEATURES: usize = 1024;
const HIDDEN: usize = 32;
const EPOCHS: usize = 8;
const LEARNING_RATE: f32 = 0.1;
const SHORTEST_LINE: usize = 16;
/// A language with fewer lines is left out; one with more is cut, so that none swamps the rest.
const FEWEST_LINES: usize = 50;
const MOST_LINES: usize = 1000;
const HELD_OUT_ONE_IN: usize = 5;

/// The distinct lines of each language.
type Corpus = BTreeMap<String, BTreeSet<String>>;
/// A vector as the positions and values of its non-zero elements.
type Sparse = Vec<(usize, f32)>;

struct Sample<'a> {
    line: &'a str,
    features: Sparse,
    language: usize,
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let corpus = read_corpus()?;
    let languages: Vec<&str> = corpus.keys().map(String::as_str).collect();
    let (training, held_out) = split(&corpus);
    println!("Training on {} lines of {}", training.len(), languages.join(", "));
    let network = Network::train(&training, languages.len());

    let gpu = Device::new()?;
    let gpu_scores = score_on_gpu(&gpu, &network, &held_out)?;
    let gpu_choices: Vec<usize> = gpu_scores.chunks(languages.len()).map(argmax).collect();
    let cpu_scores: Vec<f32> = held_out.iter().flat_map(|sample| network.forward(&sample.features).1).collect();
    let cpu_choices: Vec<usize> = cpu_scores.chunks(languages.len()).map(argmax).collect();

    println!("Classified {} held-out lines on {}\n", held_out.len(), gpu.info().renderer);
    for (sample, &choice) in held_out.iter().zip(&gpu_choices).take(10) {
        let verdict = if choice == sample.language { "right" } else { "wrong" };
        println!("{:>6}  {verdict}  {:.80}", languages[choice], sample.line);
    }

    let truth: Vec<usize> = held_out.iter().map(|sample| sample.language).collect();
    let guess = |language| percent_equal(&truth, &vec![language; truth.len()]);
    let best_guess = (0..languages.len()).map(guess).fold(0.0, f64::max);
    let differences = gpu_scores.iter().zip(&cpu_scores).map(|(gpu, cpu)| (gpu - cpu).abs());
    println!(
        "\nAccuracy: {:.1}% (always naming the commonest language gives {best_guess:.1}%)",
        percent_equal(&gpu_choices, &truth)
    );
    println!(
        "Agreement with the CPU: {:.1}% (scores differ by at most {:.1e})",
        percent_equal(&gpu_choices, &cpu_choices),
        differences.fold(0.0, f32::max)
    );
    Ok(())
}

/// The GPU's whole part: pack each layer once, then apply them to a batch.
fn score_on_gpu(gpu: &Device, network: &Network, samples: &[Sample]) -> glesium::Result<Vec<f32>> {
    let Network { hidden, output } = network;
    let hidden = Linear::builder(gpu, [HIDDEN, FEATURES], &hidden.weights)
        .bias(&hidden.bias)
        .activation(Activation::Relu)
        .storage(Storage::Fixed16)
        .build()?;
    let output = Linear::builder(gpu, [output.bias.len(), HIDDEN], &output.weights).bias(&output.bias).build()?;

    let mut batch = vec![0.0f32; samples.len() * FEATURES];
    for (row, sample) in batch.chunks_mut(FEATURES).zip(samples) {
        for &(position, value) in &sample.features {
            row[position] = value;
        }
    }
    let batch = gpu.tensor([samples.len(), FEATURES], &batch)?;
    output.apply(&hidden.apply(&batch)?)?.to_vec()
}

fn read_corpus() -> Result<Corpus, Box<dyn Error>> {
    let named: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let mut corpus = Corpus::new();
    for path in &named {
        collect_lines(path, &mut corpus).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    if named.is_empty() {
        collect_lines(Path::new(env!("CARGO_MANIFEST_DIR")), &mut corpus)?;
        corpus.retain(|language, _| ["rs", "glsl", "sh", "md"].contains(&language.as_str()));
    }
    corpus.retain(|_, lines| lines.len() >= FEWEST_LINES);
    if corpus.len() < 2 {
        return Err(format!("name files with two or more extensions, and {FEWEST_LINES} lines of each").into());
    }
    Ok(corpus)
}

fn collect_lines(path: &Path, corpus: &mut Corpus) -> io::Result<()> {
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_generated = name.starts_with('.') || name == "target" || name == "node_modules";
            let kind = entry.file_type()?;
            if !is_generated && (kind.is_dir() || kind.is_file()) {
                collect_lines(&entry.path(), corpus)?;
            }
        }
        return Ok(());
    }
    let Ok(text) = String::from_utf8(fs::read(path)?) else {
        return Ok(());
    };
    let is_shell = |line: &str| line.starts_with("#!") && line.ends_with("sh");
    let language = match path.extension() {
        Some(extension) => extension.to_string_lossy().to_lowercase(),
        None if text.lines().next().is_some_and(is_shell) => "sh".into(),
        None => return Ok(()),
    };
    // A comment is English, whatever file it is in.
    let is_telling = |line: &&str| line.len() >= SHORTEST_LINE && !line.starts_with("//") && !line.starts_with("# ");
    let lines = text.lines().map(str::trim).filter(is_telling);
    corpus.entry(language).or_default().extend(lines.map(String::from));
    Ok(())
}

/// Returns the lines to train on and those held out, each in a fixed, scrambled order.
fn split(corpus: &Corpus) -> (Vec<Sample<'_>>, Vec<Sample<'_>>) {
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for (language, lines) in corpus.values().enumerate() {
        let mut lines: Vec<&str> = lines.iter().map(String::as_str).collect();
        lines.sort_by_cached_key(|line| hash(line.as_bytes()));
        for (index, line) in lines.into_iter().take(MOST_LINES).enumerate() {
            let set = if index % HELD_OUT_ONE_IN == 0 { &mut held_out } else { &mut training };
            set.push(Sample { line, features: features(line), language });
        }
    }
    for set in [&mut training, &mut held_out] {
        set.sort_by_cached_key(|sample| hash(sample.line.as_bytes()).swap_bytes());
    }
    (training, held_out)
}

/// Marks the runs of one to three bytes that occur in the line, as a vector of length one.
fn features(line: &str) -> Sparse {
    let runs = (1..=3).flat_map(|length| line.as_bytes().windows(length));
    let positions: BTreeSet<usize> = runs.map(|run| hash(run) as usize % FEATURES).collect();
    let value = (positions.len() as f32).sqrt().recip();
    positions.into_iter().map(|position| (position, value)).collect()
}

/// FNV-1a, with a last stir so that short inputs reach every bit.
fn hash(bytes: &[u8]) -> u32 {
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = bytes.iter().fold(0x811C_9DC5, step).wrapping_mul(0x9E37_79B1);
    hash ^ (hash >> 16)
}

struct Layer {
    /// One row for each output.
    weights: Vec<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Layer {
    fn random(outputs: usize, inputs: usize) -> Self {
        let weight = |index: usize| (hash(&index.to_le_bytes()) as f32 / u32::MAX as f32 - 0.5) * 0.4;
        Self { weights: (0..outputs * inputs).map(weight).collect(), bias: vec![0.0; outputs], inputs }
    }

    fn apply(&self, input: &Sparse) -> Vec<f32> {
        let dot = |row: &[f32]| input.iter().map(|&(position, value)| row[position] * value).sum::<f32>();
        let rows = self.weights.chunks(self.inputs);
        rows.zip(&self.bias).map(|(row, bias)| dot(row) + bias).collect()
    }

    /// Takes one step down the gradient, and returns the gradient at the input.
    fn learn(&mut self, input: &Sparse, gradient: &Sparse) -> Sparse {
        let mut input_gradient: Sparse = input.iter().map(|&(position, _)| (position, 0.0)).collect();
        for &(output, slope) in gradient {
            let row = &mut self.weights[output * self.inputs..];
            for (&(position, value), (_, sum)) in input.iter().zip(&mut input_gradient) {
                *sum += slope * row[position];
                row[position] -= LEARNING_RATE * slope * value;
            }
            self.bias[output] -= LEARNING_RATE * slope;
        }
        input_gradient
    }
}

struct Network {
    hidden: Layer,
    output: Layer,
}

impl Network {
    /// Stochastic gradient descent on the cross-entropy of a softmax.
    fn train(samples: &[Sample], languages: usize) -> Self {
        let mut network = Self { hidden: Layer::random(HIDDEN, FEATURES), output: Layer::random(languages, HIDDEN) };
        for sample in samples.iter().cycle().take(EPOCHS * samples.len()) {
            let (active, scores) = network.forward(&sample.features);
            let top = scores[argmax(&scores)];
            let total: f32 = scores.iter().map(|score| (score - top).exp()).sum();
            let mut gradient: Sparse = scores.iter().map(|score| (score - top).exp() / total).enumerate().collect();
            gradient[sample.language].1 -= 1.0;
            let gradient = network.output.learn(&active, &gradient);
            network.hidden.learn(&sample.features, &gradient);
        }
        network
    }

    /// Returns the hidden units that ReLU lets through, and a score for each language.
    fn forward(&self, features: &Sparse) -> (Sparse, Vec<f32>) {
        let units = self.hidden.apply(features).into_iter().enumerate();
        let active = units.filter(|&(_, value)| value > 0.0).collect();
        let scores = self.output.apply(&active);
        (active, scores)
    }
}

fn argmax(scores: &[f32]) -> usize {
    (1..scores.len()).fold(0, |best, index| if scores[index] > scores[best] { index } else { best })
}

fn percent_equal(left: &[usize], right: &[usize]) -> f64 {
    let equal = left.iter().zip(right).filter(|(left, right)| left == right).count();
    100.0 * equal as f64 / left.len() as f64
}
