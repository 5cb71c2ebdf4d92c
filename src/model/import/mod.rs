//! From a file to recordings: the walk over its operators.

mod control;
mod ends;
mod hosted;
mod support;
mod values;

use std::collections::BTreeSet;

use self::control::Variable;
use self::support::Selection;
use self::values::Entry;
use super::builder::ModelBuilder;
use super::codes::{FLOAT32, plain_name};
use super::file::{File, MAX_OPERATORS, Operator, check_limit};
use super::operators::{DENSIFY, DEQUANTIZE, LSTM, SHAPE};
use super::stages::{HostStep, Stage};
use super::table::damaged;
use super::{ModelLayer, ModelSummary};
use crate::ops::network::constant::Quantization;
use crate::tensor::network::layers::Ending;
use crate::tensor::recording::Recorder;
use crate::{Device, Error, ErrorKind, Result, Tensor};

/// A stage as it was traced. Nothing is planned for it yet.
pub(super) struct Draft {
    recorder: Recorder,
    outputs: Vec<Tensor>,
    reads: Vec<usize>,
    host: Option<HostStep>,
}

impl Draft {
    fn new(recorder: Recorder) -> Self {
        Self { recorder, outputs: Vec::new(), reads: Vec::new(), host: None }
    }

    pub fn finish(self) -> Result<Stage> {
        Ok(Stage { recording: self.recorder.finish(&self.outputs)?, reads: self.reads, host: self.host })
    }
}

pub(super) struct Imported {
    /// The drafts are of use only if this lists nothing as missing.
    pub summary: ModelSummary,
    pub drafts: Vec<Draft>,
    /// The name and first value of each variable that a run reads before it writes it.
    pub state: Vec<(String, Tensor)>,
    /// For each layer, the tensor of the file that is its result, if it has one.
    pub results: Vec<Option<usize>>,
}

pub(super) struct Importer<'a> {
    /// At the subgraph that is being walked.
    pub file: File<'a>,
    device: &'a Device,
    options: &'a ModelBuilder,
    /// Where operators on constants run, once.
    pub host: Device,
    /// One for each tensor of that subgraph.
    slots: Vec<Entry>,
    /// How many subgraphs lie around it.
    depth: usize,
    variables: Vec<Variable>,
    /// The variables that carry values from one run to the next.
    state: Vec<usize>,
    /// The stage that is being traced, and those before it.
    draft: Draft,
    earlier: Vec<Draft>,
    layers: Vec<ModelLayer>,
    results: Vec<Option<usize>>,
    missing: BTreeSet<String>,
    /// Whether an open axis that is no batch has the length in the file, which is mostly 1 and may be too short.
    lacks_lengths: bool,
    /// Constants count each time that they are used, as each use may be packed anew.
    weights: usize,
    /// A subgraph counts each time that it is entered, and an LSTM for each of its steps.
    operators: usize,
    multiply_adds: u64,
}

pub(super) fn ending(quantization: Option<Quantization>) -> Result<Ending> {
    Ok(Ending { range: quantization.map(Quantization::range).transpose()?, ..Ending::REAL })
}

pub(super) fn import(device: &Device, bytes: &[u8], options: &ModelBuilder) -> Result<Imported> {
    let file = File::new(bytes)?;
    let ([inputs, own_outputs], operators) = (file.ends()?, file.operators()?);
    let outputs = ends::chosen_outputs(&file, options, &own_outputs)?;
    let mut importer = Importer {
        file,
        device,
        options,
        host: Device::cpu(),
        slots: vec![Entry::default(); file.tensors.len],
        depth: 0,
        variables: Vec::new(),
        state: Vec::new(),
        draft: Draft::new(Recorder::new(device, &[])),
        earlier: Vec::new(),
        layers: Vec::new(),
        results: Vec::new(),
        missing: BTreeSet::new(),
        lacks_lengths: false,
        weights: 0,
        operators: 0,
        multiply_adds: 0,
    };
    importer.check_weights(&operators)?;
    let mut described = [importer.take_inputs(&inputs)?, Vec::new()];
    let selection = Selection::new(&file, &operators, &outputs, false)?;
    let activation_bytes = importer.walk(&operators, &selection)?;
    described[1] = importer.give_outputs(&outputs)?;
    importer.note_missing_in_other_subgraphs(&operators)?;
    let state = importer.keep_state()?;
    super::metadata::describe(bytes, &file, [&own_outputs, &outputs], &mut described);

    let Importer { mut earlier, draft, layers, results, missing, multiply_adds, .. } = importer;
    earlier.push(draft);
    let [inputs, outputs] = described;
    let summary = ModelSummary {
        inputs,
        outputs,
        layers,
        multiply_adds,
        weight_bytes: selection.weight_bytes(&file, &operators)?,
        activation_bytes,
        state_bytes: state.iter().map(|(_, first)| first.size_in_bytes()).sum(),
        missing: missing.into_iter().collect(),
    };
    Ok(Imported { summary, drafts: earlier, state, results })
}

/// Says where in the model an error lies. Shapes and types that do not fit are the file's fault, not the caller's.
fn within(error: Error, place: &str) -> Error {
    let is_misfit = matches!(error.kind(), ErrorKind::ShapeMismatch | ErrorKind::TypeMismatch);
    Error::new(if is_misfit { ErrorKind::InvalidArgument } else { error.kind() }, format!("{place}: {error}"))
}

impl<'a> Importer<'a> {
    /// Adds the operators that are selected. Gives the most bytes that their inputs and results take at one time.
    fn walk(&mut self, operators: &[Operator<'a>], selection: &Selection) -> Result<usize> {
        let mut held: usize = self.slots.iter().map(Entry::traced_bytes).sum();
        let mut most = held;
        for (index, operator) in operators.iter().enumerate().filter(|&(index, _)| selection.is_needed[index]) {
            self.count_operators(1)?;
            let stages = self.earlier.len();
            if self.depth == 0 {
                self.draft.recorder.trace.label.set(Some(self.layers.len()));
            }
            let place = format!("operator {index}, {}", operator.name);
            let added = match self.lack(operator)? {
                Some(lack) => self.note_missing(lack),
                None => {
                    let outcome = self.add(operator, &|tensor| selection.last_use[tensor] > index);
                    self.unless_missing(outcome, &operator.name, &place)?
                }
            };
            if added.is_none() {
                operator.outputs.iter().flatten().for_each(|&output| self.assume(output));
            }
            let first = operator.outputs.first().copied().flatten();
            if self.depth == 0
                && (operator.name == control::IF || first.is_some_and(|first| self.slots[first].is_traced()))
            {
                self.add_layer(plain_name(&operator.name), first, self.earlier.len() > stages)?;
            }
            let bytes = |tensor: &usize| self.slots[*tensor].traced_bytes();
            let ended = BTreeSet::from_iter(
                operator.inputs.iter().flatten().filter(|&&input| selection.last_use[input] == index),
            );
            held = operator.outputs.iter().flatten().map(bytes).fold(held, usize::saturating_add);
            most = most.max(held);
            held = ended.into_iter().map(bytes).fold(held, usize::saturating_sub);
        }
        Ok(most)
    }

    /// Notes what `user` asks for in vain. What follows from something that is missing is no further fault.
    fn unless_missing<T>(&mut self, outcome: Result<T>, user: &str, place: &str) -> Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                Ok(self.note_missing(format!("{user} with {error}")))
            }
            Err(error) if error.kind() == ErrorKind::ShapeMismatch && self.lacks_lengths && self.missing.is_empty() => {
                Ok(self.note_missing(format!("{user} until the open axes of the inputs are given lengths")))
            }
            Err(error) => match within(error, place) {
                error if error.kind() == ErrorKind::InvalidArgument && !self.missing.is_empty() => Ok(None),
                error => Err(error),
            },
        }
    }

    fn note_missing<T>(&mut self, what: String) -> Option<T> {
        self.missing.insert(what);
        None
    }

    /// Takes the file's word for the result of an operator that is missing, so that the later ones can be looked at too.
    fn assume(&mut self, tensor: usize) {
        // A file that does not know a shape gives it no axes.
        let spec = self.file.tensor(tensor).and_then(|own| self.spec_of(own, &own.shape()?));
        if let Some(spec) = spec.ok().filter(|spec| !spec.shape.is_empty()) {
            self.slots[tensor] = self.draft.recorder.add_input(&spec).into();
        }
    }

    fn add_layer(&mut self, operator: &str, result: Option<usize>, on_host: bool) -> Result<()> {
        let value = result.and_then(|result| self.slots[result].value.as_ref());
        self.layers.push(ModelLayer {
            operator: operator.to_owned(),
            name: result.map(|result| self.file.tensor(result)?.name()).transpose()?.unwrap_or_default(),
            shape: value.map_or_else(Vec::new, |value| value.shape().to_vec()),
            milliseconds: 0.0,
            weight_bytes: 0,
            draws: 0,
            fetches: 0,
            output_bytes: value.map_or(0, Tensor::size_in_bytes),
            on_host,
        });
        self.results.push(result.filter(|_| value.is_some()));
        Ok(())
    }

    pub fn count_operators(&mut self, count: usize) -> Result<()> {
        self.operators = self.operators.saturating_add(count);
        check_limit(self.operators, MAX_OPERATORS, "or more operators and steps of LSTMs")
    }

    pub fn count_multiply_adds(&mut self, results: usize, each: usize) {
        self.multiply_adds = self.multiply_adds.saturating_add((results as u64).saturating_mul(each as u64));
    }

    /// `is_read_later` tells of a tensor whether a later operator or an output needs it.
    fn add(&mut self, operator: &Operator<'a>, is_read_later: &dyn Fn(usize) -> bool) -> Result<()> {
        let name = operator.name.as_str();
        let outputs: Vec<usize> = (operator.outputs.iter().copied().collect::<Option<_>>())
            .ok_or_else(|| damaged("the operator lacks an output"))?;
        let entries = match (self.options.function_for(name), control::row(name)) {
            (None, Some(add)) => add(self, operator)?,
            _ if outputs.is_empty() => return Err(damaged("the operator needs an input and an output")),
            (Some(function), _) => self.users_operator(function, operator, &outputs, is_read_later)?,
            _ if name == hosted::DETECTION => self.detection(operator, is_read_later)?,
            _ => self.computed(operator, &outputs)?,
        };
        super::operators::check_results(entries.len(), outputs.len())?;
        outputs.into_iter().zip(entries).try_for_each(|(output, entry)| self.define(output, entry))
    }

    /// The results of an operator that has a row. Those of constants are worked out now.
    fn computed(&mut self, operator: &Operator<'a>, outputs: &[usize]) -> Result<Vec<Entry>> {
        let (name, first) = (operator.name.as_str(), operator.input(0)?);
        let results = outputs.iter().map(|&output| self.file.tensor(output)).collect::<Result<Vec<_>>>()?;
        let source = self.file.tensor(first)?;
        let constant = match name {
            DENSIFY => Some(self.count_weights(&source.shape()?).and_then(|()| source.densified())?),
            DEQUANTIZE if results[0].element == FLOAT32 => self.constant(first, source)?,
            _ => None,
        };
        if constant.is_some() {
            return Ok(vec![Entry { constant, ..Entry::default() }]);
        }
        let mut folds = name != LSTM && results.iter().all(|result| result.is_whole() || result.element == FLOAT32);
        for &input in operator.inputs.iter().flatten() {
            folds &= name == SHAPE || self.is_known(input)?;
        }
        let x = if folds && name != SHAPE { self.value_on_host(first) } else { self.value(first) }?;
        let values = self.translate(operator, x, &results, folds)?;
        values.into_iter().map(|value| if folds { self.folded(value) } else { Ok(value.into()) }).collect()
    }
}
