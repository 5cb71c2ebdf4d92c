//! The plain ways to multiply, against which the crate's own is measured. Their packing is not timed.

use crate::error::try_zeroed;
use crate::format::{Coding, Layout, Stored};
use crate::plan::{Grid, Pass, Patch, Plan, Program, Role};
use crate::shader::{Shader, WORD_CODEC, glsl};
use crate::tensor::{Data, Spec};
use crate::{Device, ElementType, Error, Result, Tensor};

/// Multiply-adds in one step of `glsl/bench/ceiling.glsl`.
const CEILING_STEP: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BaselineKind {
    Textbook,
    TextbookRgba8,
    Packed,
    Ceiling,
}

impl BaselineKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Textbook => "textbook",
            Self::TextbookRgba8 => "textbook-rgba8",
            Self::Packed => "packed",
            Self::Ceiling => "ceiling",
        }
    }

    pub fn shader(self, k: usize) -> Shader {
        let shader = Shader::new(format!("baseline-{}", self.name()));
        match self {
            Self::Packed => shader.define("STEPS", k.div_ceil(2)).pieces([glsl!("bench/packed.glsl")]),
            Self::Ceiling => {
                let steps = (4 * k).div_ceil(CEILING_STEP);
                shader.define("STEPS", steps).repeat("EACH_CHAIN", 8).pieces([glsl!("bench/ceiling.glsl")])
            }
            _ => {
                shader.flag("FLOATS", self == Self::Textbook).pieces(WORD_CODEC).pieces([glsl!("bench/textbook.glsl")])
            }
        }
    }

    /// How its operands lie in a texel, and its result.
    fn codings(self) -> [Coding; 2] {
        match self {
            Self::Textbook => [Coding::FLOAT, Coding::WORD],
            Self::TextbookRgba8 => [Coding::WORD; 2],
            Self::Packed | Self::Ceiling => [Coding::FLOAT; 2],
        }
    }

    /// The rows and columns in each texel.
    fn block(self) -> usize {
        if matches!(self, Self::Packed | Self::Ceiling) { 2 } else { 1 }
    }

    /// One texture for a matrix of `[columns, rows]`, and where each element lies in it, in row-major order.
    fn texture(self, coding: Coding, [columns, rows]: [usize; 2]) -> (Spec, impl Iterator<Item = usize>) {
        let (block, lanes) = (self.block(), coding.cell.lanes());
        let layout = Layout::of_texture([columns.div_ceil(block) * lanes, rows.div_ceil(block)]);
        let cells = (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)));
        let place = move |(row, column)| {
            row / block * layout.pitch + column / block * lanes + row % block * block + column % block
        };
        (
            Spec { shape: vec![layout.len], element: ElementType::F32, stored: Stored { layout, coding } },
            cells.map(place),
        )
    }
}

/// A tensor of `result`, which `draw` fills from the `inputs` with shaders of its own.
pub(super) fn by_hand(
    inputs: &[&Tensor],
    result: Spec,
    draw: impl FnOnce(&mut Plan, &[Grid], &Grid),
) -> Result<Tensor> {
    let (device, mut plan) = (inputs[0].device(), Plan::default());
    let caps = device.caps().ok_or_else(|| Error::invalid("the CPU device has no shaders; choose a GPU"))?;
    let grids: Vec<_> =
        inputs.iter().map(|input| plan.grid(caps, input.data.layout, input.data.coding, Role::Input)).collect();
    let target = plan.grid(caps, result.stored.layout, result.stored.coding, Role::Output);
    draw(&mut plan, &grids, &target);
    device.apply(plan, &Vec::from_iter(inputs.iter().map(|input| input.whole())), result)
}

/// A baseline with its operands on the GPU.
pub(super) struct Prepared {
    kind: BaselineKind,
    program: std::rc::Rc<Program>,
    operands: [Tensor; 2],
    sizes: [usize; 3],
}

impl Prepared {
    pub fn new(
        device: &Device,
        kind: BaselineKind,
        sizes @ [m, k, n]: [usize; 3],
        a: &[f32],
        b: &[f32],
    ) -> Result<Self> {
        let upload = |size, values: &[f32]| {
            let (spec, places) = kind.texture(kind.codings()[0], size);
            let mut cells = try_zeroed::<f32>(spec.stored.layout.len)?;
            places.zip(values).for_each(|(place, &value)| cells[place] = value);
            Data::upload(device, spec.stored, bytemuck::cast_slice(&cells)).map(|data| spec.of(device, data.place))
        };
        let operands = [upload([k, m], a)?, upload([n, k], b)?];
        Ok(Self { kind, program: Program::new(kind.shader(k), None), operands, sizes })
    }

    pub fn run(&self) -> Result<Tensor> {
        let (kind, [m, k, n]) = (self.kind, self.sizes);
        let fetches = if kind == BaselineKind::TextbookRgba8 { 5 * k } else { 2 * k / kind.block() };
        by_hand(&self.operands.each_ref(), kind.texture(kind.codings()[1], [n, m]).0, |plan, inputs, target| {
            let pass = Pass::new(&self.program, target.tiles[0], fetches as f64).uniform("terms", [k as f32; 4]);
            let whole = Patch::new([0, 0], [n, m].map(|side| side.div_ceil(kind.block())), [0; 4]);
            plan.draw(pass.texture("a", inputs[0].tiles[0]).texture("b", inputs[1].tiles[0]).patches([whole]));
        })
    }

    /// Runs it, and reads the product back.
    pub fn product(&self) -> Result<Vec<f32>> {
        let ([m, _, n], cells) = (self.sizes, self.run()?.to_vec::<f32>()?);
        Ok(self.kind.texture(self.kind.codings()[1], [n, m]).1.map(|place| cells[place]).collect())
    }
}
