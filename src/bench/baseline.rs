//! The plain ways to multiply, against which the crate's own is measured. Their packing is not timed.

use crate::device::{Engine, Monitor, Tile};
use crate::error::try_zeroed;
use crate::format::{Cell, Layout};
use crate::plan::{Grid, Pass, Patch, Plan, Program, Role};
use crate::shader::{Shader, WORD_CODEC, glsl};
use crate::tensor::Spec;
use crate::{Error, Result, Tensor};

/// Multiply-adds in one step of `glsl/bench/ceiling.glsl`.
const CEILING_STEP: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Textbook,
    TextbookRgba8,
    Packed,
    Ceiling,
}

impl Kind {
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

    /// The cell of its operands and of its result, and the rows and columns in each texel.
    fn form(self) -> (Cell, Cell, usize) {
        match self {
            Self::Textbook => (Cell::Float, Cell::Word, 1),
            Self::TextbookRgba8 => (Cell::Word, Cell::Word, 1),
            Self::Packed | Self::Ceiling => (Cell::Float, Cell::Float, 2),
        }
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

/// A matrix in one texture, with a square `block` of its elements in each texel.
struct Texture {
    cell: Cell,
    block: usize,
    size: [usize; 2],
}

impl Texture {
    fn texels(&self) -> [usize; 2] {
        self.size.map(|side| side.div_ceil(self.block))
    }

    fn layout(&self) -> Layout {
        let [width, height] = self.texels();
        Layout { len: width * height * self.cell.lanes(), pitch: width * self.cell.lanes(), tile_rows: height }
    }

    /// Where each element of the matrix lies, in row-major order.
    fn places(&self) -> impl Iterator<Item = usize> {
        let (block, lanes, width, columns) = (self.block, self.cell.lanes(), self.texels()[0], self.size[0]);
        let cells = (0..self.size[1]).flat_map(move |row| (0..columns).map(move |column| (row, column)));
        cells.map(move |(row, column)| {
            (row / block * width + column / block) * lanes + row % block * block + column % block
        })
    }

    fn upload(&self, engine: &Engine, values: &[f32]) -> Result<Vec<Tile>> {
        let mut cells = try_zeroed::<f32>(self.layout().len)?;
        self.places().zip(values).for_each(|(place, &value)| cells[place] = value);
        let tiles = engine.allocate(self.layout(), self.cell)?;
        engine.upload(&tiles, self.layout(), self.cell, bytemuck::cast_slice(&cells)).map(|()| tiles)
    }
}

/// A baseline with its operands on the GPU.
pub(super) struct Prepared<'a> {
    engine: &'a Engine,
    plan: std::rc::Rc<Plan>,
    /// The operands, then the target.
    tiles: Vec<Tile>,
    result: Texture,
}

impl<'a> Prepared<'a> {
    pub fn new(engine: &'a Engine, kind: Kind, [m, k, n]: [usize; 3], a: &[f32], b: &[f32]) -> Result<Self> {
        let (operand, output, block) = kind.form();
        let result = Texture { cell: output, block, size: [n, m] };
        let mut tiles = Texture { cell: operand, block, size: [k, m] }.upload(engine, a)?;
        tiles.extend(Texture { cell: operand, block, size: [n, k] }.upload(engine, b)?);
        tiles.extend(engine.allocate(result.layout(), output)?);
        let mut plan = Plan::default();
        let [a, b, target] = [0, 1, 2].map(|index| plan.slot(tiles[index].allocation, Role::Input));
        let fetches = if kind == Kind::TextbookRgba8 { 5 * k } else { 2 * k / block };
        plan.draw(
            Pass::new(&Program::new(kind.shader(k), None), target, fetches as f64)
                .texture("a", a)
                .texture("b", b)
                .uniform("terms", [k as f32; 4])
                .patches([Patch::new([0, 0], result.texels(), [0; 4])]),
        );
        Ok(Self { engine, plan: plan.into(), tiles, result })
    }

    pub fn run(&self) -> Result<()> {
        self.engine.run_once(self.plan.clone(), &self.tiles, &Monitor::default()).map(drop)
    }

    pub fn read(&self) -> Result<Vec<f32>> {
        let mut cells = try_zeroed::<f32>(self.result.layout().len)?;
        self.engine.download(
            &self.tiles[2..],
            self.result.layout(),
            self.result.cell,
            bytemuck::cast_slice_mut(&mut cells),
        )?;
        Ok(self.result.places().map(|place| cells[place]).collect())
    }
}
