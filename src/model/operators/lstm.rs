//! An LSTM over a sequence, unrolled. One product gives the input's share of every gate at every step.

use super::{LSTM, Row, Use, ending_of};
use crate::model::codes::INT16;
use crate::model::constants::unsupported;
use crate::model::schema::lstm;
use crate::model::schema::values::ACTIVATION_TANH;
use crate::model::table::damaged;
use crate::tensor::network::layers::{Ending, map_layer};
use crate::{Activation, Linear, Result, Tensor};

pub(super) const ROWS: &[Row] = &[(LSTM, lstm::KIND, |op| op.lstm())];

/// The positions of its inputs. Where there are four, they are those of the input, forget, cell and output gates.
mod inputs {
    pub const WEIGHTS: [usize; 4] = [1, 2, 3, 4];
    pub const RECURRENT_WEIGHTS: [usize; 4] = [5, 6, 7, 8];
    pub const PEEPHOLES: [Option<usize>; 4] = [Some(9), Some(10), None, Some(11)];
    pub const BIASES: [usize; 4] = [12, 13, 14, 15];
    pub const PROJECTION_WEIGHTS: usize = 16;
    pub const PROJECTION_BIAS: usize = 17;
    pub const OUTPUT_STATE: usize = 18;
    pub const CELL_STATE: usize = 19;
    pub const NORM_SCALES: [usize; 4] = [20, 21, 22, 23];
}

const INPUT_GATE: usize = 0;
const FORGET_GATE: usize = 1;
const CELL_GATE: usize = 2;
const OUTPUT_GATE: usize = 3;
/// What LiteRT adds to a variance.
const EPSILON: f32 = 1e-8;

/// All that one step needs.
struct Cell {
    /// With no input gate, which is then one less the forget gate, this is the forget gate.
    first_gate: usize,
    units: usize,
    recurrent: Linear,
    peepholes: [Option<Tensor>; 4],
    /// The scale and bias of each gate that is normalised.
    norms: [Option<[Tensor; 2]>; 4],
    activation: Activation,
    cell_limit: f32,
    projection: Option<Linear>,
    output: Ending,
}

/// A limit of 0 stands for none.
fn clipped(limit: f32) -> Activation {
    if limit > 0.0 { Activation::Clamp { min: -limit, max: limit } } else { Activation::None }
}

fn activated(x: &Tensor, activation: Activation) -> Result<Tensor> {
    x.ended(Ending { activation, range: None })
}

impl Cell {
    /// The next output and cell state. `driven` is the input's share of the gates.
    fn step(&self, driven: &Tensor, output: &Tensor, state: &Tensor) -> Result<[Tensor; 2]> {
        let sums = self.recurrent.apply(output)?;
        let gate = |gate: usize, state: &Tensor| {
            let start = (gate - self.first_gate) * self.units;
            let [own, given] = [&sums, driven].map(|all| all.slice(1, start..start + self.units));
            let mut sum = map_layer(&[&own?, &given?], &[], Ending::REAL, |x| x[0] + x[1])?;
            if let Some(peephole) = &self.peepholes[gate] {
                sum = map_layer(&[&sum, peephole, state], &[], Ending::REAL, |x| x[0] + x[1] * x[2])?;
            }
            if let Some([scale, bias]) = &self.norms[gate] {
                sum = sum.layer_norm(Some(scale), Some(bias), EPSILON)?;
            }
            activated(&sum, if gate == CELL_GATE { self.activation } else { Activation::Sigmoid })
        };
        let (kept, offered) = (gate(FORGET_GATE, state)?, gate(CELL_GATE, state)?);
        let limited = Ending { activation: clipped(self.cell_limit), range: None };
        let state = match self.first_gate {
            INPUT_GATE => map_layer(&[&kept, state, &gate(INPUT_GATE, state)?, &offered], &[], limited, |x| {
                x[0] * x[1] + x[2] * x[3]
            }),
            _ => map_layer(&[&kept, state, &offered], &[], limited, |x| x[0] * (x[1] - x[2]) + x[2]),
        }?;
        let factors = [&gate(OUTPUT_GATE, &state)?, &activated(&state, self.activation)?];
        let output = match &self.projection {
            Some(projection) => {
                projection.apply(&map_layer(&factors, &[], Ending::REAL, |x| x[0] * x[1])?)?.ended(self.output)
            }
            None => map_layer(&factors, &[], self.output, |x| x[0] * x[1]),
        };
        Ok([output?, state])
    }
}

impl Use<'_, '_> {
    fn lstm(&mut self) -> Result<Tensor> {
        let is_time_major = self.options.flag(lstm::TIME_MAJOR)?;
        let x = if is_time_major { self.real(0)? } else { self.real(0)?.permute([1, 0, 2])? };
        let &[steps, batch, features] = x.shape() else { return Err(damaged("the input should have three axes")) };
        self.importer.count_operators(steps)?;
        let cell = self.cell(batch * steps)?;

        let (mut weights, mut biases) = (Vec::new(), Vec::new());
        for gate in cell.first_gate..4 {
            weights.extend(self.reals(inputs::WEIGHTS[gate], &[cell.units, features])?);
            // A gate that is normalised takes its bias after that.
            let bias = self.reals(inputs::BIASES[gate], &[cell.units])?;
            biases.extend(bias.into_iter().map(|bias| if cell.norms[gate].is_some() { 0.0 } else { bias }));
        }
        let driven = self.product(&weights, features, Some(&biases), Activation::None, batch * steps)?.apply(&x)?;

        let (outputs, units) = ([batch, cell.recurrent.inputs()], [batch, cell.units]);
        let variables = [
            self.importer.state_in(self.input(inputs::OUTPUT_STATE)?, &outputs, cell.output)?,
            self.importer.state_in(self.input(inputs::CELL_STATE)?, &units, Ending::REAL)?,
        ];
        let (mut state, mut sequence) =
            ([self.importer.read(variables[0])?, self.importer.read(variables[1])?], Vec::new());
        for step in 0..steps {
            state = cell.step(&driven.slice(0, step..step + 1)?.squeeze(0)?, &state[0], &state[1])?;
            sequence.push(state[0].unsqueeze(usize::from(!is_time_major))?);
        }
        variables.into_iter().zip(&state).try_for_each(|(variable, value)| self.importer.assign(variable, value))?;
        Tensor::concatenation_layer(&Vec::from_iter(&sequence), usize::from(!is_time_major), self.plain)
    }

    /// `rows` is how many vectors go through it in a run.
    fn cell(&mut self, rows: usize) -> Result<Cell> {
        if self.options.flag(lstm::DIAGONAL_RECURRENT_TENSORS)? {
            return Err(unsupported("diagonal recurrent weights"));
        }
        let &[units, outputs] =
            &self.importer.file.tensor(self.input(inputs::RECURRENT_WEIGHTS[OUTPUT_GATE])?)?.shape()?[..]
        else {
            return Err(damaged("the recurrent weights should have two axes"));
        };
        let first_gate = if self.has_input(inputs::WEIGHTS[INPUT_GATE]) { INPUT_GATE } else { FORGET_GATE };
        let (mut weights, mut peepholes, mut norms) = (Vec::new(), [const { None }; 4], [const { None }; 4]);
        for gate in first_gate..4 {
            weights.extend(self.reals(inputs::RECURRENT_WEIGHTS[gate], &[units, outputs])?);
            if let Some(position) = inputs::PEEPHOLES[gate].filter(|&position| self.has_input(position)) {
                peepholes[gate] = Some(self.vector(position, units)?);
            }
            if self.has_input(inputs::NORM_SCALES[gate]) {
                norms[gate] =
                    Some([self.vector(inputs::NORM_SCALES[gate], units)?, self.vector(inputs::BIASES[gate], units)?]);
            }
        }
        let activation = match self.options.scalar(lstm::FUSED_ACTIVATION, 0u8)? {
            ACTIVATION_TANH => Activation::Tanh,
            // LiteRT's integer kernel has no other.
            _ if self.plain.range.is_some() => Activation::Tanh,
            _ => self.fused(lstm::FUSED_ACTIVATION)?.activation,
        };
        let mut cell_limit = self.options.scalar(lstm::CELL_CLIP, 0f32)?;
        let state = self.importer.file.tensor(self.input(inputs::CELL_STATE)?)?;
        if state.element == INT16 {
            let most = f32::from(i16::MAX) * state.only_scale()?;
            cell_limit = if cell_limit > 0.0 { cell_limit.min(most) } else { most };
        }
        Ok(Cell {
            first_gate,
            units,
            recurrent: self.product(&weights, outputs, None, Activation::None, rows)?,
            peepholes,
            norms,
            activation,
            cell_limit,
            projection: self.projection([outputs, units], rows)?,
            output: ending_of(self.importer.file.tensor(self.input(inputs::OUTPUT_STATE)?)?)?,
        })
    }

    fn projection(&mut self, [outputs, units]: [usize; 2], rows: usize) -> Result<Option<Linear>> {
        if !self.has_input(inputs::PROJECTION_WEIGHTS) {
            return if outputs == units { Ok(None) } else { Err(damaged("the operator lacks its projection")) };
        }
        let weights = self.reals(inputs::PROJECTION_WEIGHTS, &[outputs, units])?;
        let bias = self
            .has_input(inputs::PROJECTION_BIAS)
            .then(|| self.reals(inputs::PROJECTION_BIAS, &[outputs]))
            .transpose()?;
        let limit = clipped(self.options.scalar(lstm::PROJ_CLIP, 0.0)?);
        self.product(&weights, units, bias.as_deref(), limit, rows).map(Some)
    }

    /// A `Linear`, as all steps then share one copy of its weights.
    fn product(
        &mut self,
        weights: &[f32],
        inputs: usize,
        bias: Option<&[f32]>,
        activation: Activation,
        rows: usize,
    ) -> Result<Linear> {
        self.importer.count_multiply_adds(rows, weights.len());
        let device = self.x.device();
        let layer = Linear::builder(device, [weights.len() / inputs, inputs], weights);
        let layer = layer.storage(device.floating_storage()).activation(activation);
        bias.into_iter().fold(layer, |layer, bias| layer.bias(bias)).build()
    }

    fn has_input(&self, position: usize) -> bool {
        self.input(position).is_ok()
    }

    /// The values of a constant of this shape.
    fn reals(&mut self, position: usize, shape: &[usize]) -> Result<Vec<f32>> {
        let index = self.input(position)?;
        let constant = self.importer.constant(index, self.importer.file.tensor(index)?)?;
        match constant.ok_or_else(|| unsupported("weights or biases that are computed as the model runs"))? {
            constant if constant.shape == shape => constant.values(),
            other => Err(damaged(format_args!("input {position} has shape {:?}, not {shape:?}", other.shape))),
        }
    }

    fn vector(&mut self, position: usize, len: usize) -> Result<Tensor> {
        let values = self.reals(position, &[len])?;
        Ending::REAL.constant(self.x.device(), &[len], &values)
    }
}
