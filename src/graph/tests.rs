//! Fusion and planning, with no GL: a chip is its `Caps`. `INSTA_UPDATE=always cargo test --lib` records the snapshots.

use std::fmt::Write;
use std::rc::Rc;

use super::Graph;
use crate::caps::{Caps, Dialect, Family, Precision, Workarounds};
use crate::format::{Array, Coding, Layout, Stored, View};
use crate::ops::map::{Input, Map};
use crate::ops::matmul::Matmul;
use crate::ops::network::{Layer, LayerKind, Window};
use crate::ops::stream::combine::{Combine, Fold};
use crate::ops::stream::sums::Reduce;
use crate::ops::stream::term::{Number, Term};
use crate::ops::{Moves, Node, Operation, Value};
use crate::plan::{Builder, Caches, Liveness, Mark, Plan, Program, Role, Target};
use crate::tensor::operators::Elementwise;
use crate::{ElementType, Error, ErrorKind, Profile, Result};

/// A graph for one chip.
struct Sketch {
    caps: Caps,
    coding: Coding,
    graph: Graph,
}

impl Sketch {
    fn new(profile: Profile) -> Self {
        let mut caps = Caps {
            dialect: Dialect::Es300,
            family: Family::Other,
            highp: true,
            native_integers: true,
            side: 4096,
            surface_side: 0,
            filtering: None,
            uniform_vectors: 1024,
            samplers: 16,
            varyings: 15,
            instructions: None,
            loop_iterations: 65_535,
            float_targets: true,
            float_sampling: true,
            float_bits: false,
            half_targets: false,
            float_blending: true,
            draw_buffers: 4,
            uniform_block_vectors: 1024,
            uniform_block_alignment: 256,
            pixel_buffers: true,
            precision: Precision::SINGLE,
            sampling_errors: [0; 256],
            accuracy: crate::Accuracy::Full,
            workarounds: Workarounds::default(),
        };
        profile.lower_limits(&mut caps);
        profile.lower_arithmetic(&mut caps);
        Self { coding: if caps.float_targets { Coding::FLOAT } else { Coding::WORD }, caps, graph: Graph::default() }
    }

    fn array(&mut self, shape: &[usize]) -> Array<Value> {
        let stored = Stored { layout: Layout::for_shape(shape, &self.caps), coding: self.coding };
        Array::whole(self.graph.value(stored), shape)
    }

    fn input(&mut self, shape: &[usize]) -> Array<Value> {
        let input = self.array(shape);
        self.graph.inputs.push(input.data);
        input
    }

    fn add(&mut self, operation: impl Operation + 'static, of: &[&Array<Value>], shape: &[usize]) -> Array<Value> {
        let (arguments, result) = (of.iter().copied().cloned().collect(), self.array(shape));
        let node = Node { operation: Rc::new(operation), arguments, results: vec![result.clone()], label: None };
        self.graph.nodes.push(node);
        result
    }

    fn map(&mut self, of: &[&Array<Value>], formula: Elementwise) -> Array<Value> {
        let map = Map::new(vec![Input::Tensor(ElementType::F32); of.len()], ElementType::F32, formula);
        self.add(map, of, &of[0].view.shape)
    }

    fn product(&mut self, [m, k, n]: [usize; 3]) -> Array<Value> {
        let (a, b) = (self.input(&[1, 1, m, k]), self.input(&[1, 1, k, n]));
        let matmul = Matmul { alpha: 1.0, ..Matmul::default() };
        self.add(matmul, &[&a, &b], &[m, n])
    }

    fn plan_if(&mut self, outputs: &[&Array<Value>], vet: &dyn Fn(&Rc<Program>) -> Result<()>) -> Result<Plan> {
        let (caps, caches) = (&self.caps, &Caches::default());
        self.graph.outputs = outputs.iter().map(|output| output.data).collect();
        self.graph.prune();
        let mut builder = Builder::new(
            Target {
                caps,
                floating: self.coding,
                vet,
                costs: crate::caps::Costs::assumed(caps),
                tuned: &|_| None,
                caches,
            },
            1 << 30,
        );
        let [inputs, outputs] =
            [(&self.graph.inputs, Role::Input), (&self.graph.outputs, Role::Output)].map(|(all, role)| {
                let grid = |Value { stored: Stored { layout, coding }, .. }: &Value| {
                    Array::whole(builder.plan.grid(caps, *layout, *coding, role), &[layout.len])
                };
                Vec::from_iter(all.iter().map(grid))
            });
        self.graph.plan(&mut builder, &inputs, &outputs)?;
        builder.vet().map(|()| builder.plan)
    }

    fn plan(&mut self, outputs: &[&Array<Value>]) -> Plan {
        self.plan_if(outputs, &|_| Ok(())).unwrap()
    }

    fn draws(&mut self, outputs: &[&Array<Value>]) -> usize {
        self.plan(outputs).passes().count()
    }
}

type Case = fn(&mut Sketch) -> Array<Value>;

const CASES: [(&str, Case); 6] = [
    ("chain", |sketch| {
        let x = sketch.input(&[64, 64]);
        let half = sketch.map(&[&x], |x| x[0] * 0.5);
        let sum = sketch.map(&[&half, &x], |x| x[0] + x[1]);
        sketch.map(&[&sum], |x| x[0].math("sqrt"))
    }),
    ("transpose", |sketch| {
        let x = sketch.input(&[24, 40]);
        sketch.add(Moves::COPY, &[&Array { view: x.view.clone().transposed(), ..x }], &[40, 24])
    }),
    ("product", |sketch| {
        let product = sketch.product([64, 96, 64]);
        sketch.map(&[&product], |x| x[0] * 0.25)
    }),
    ("convolution", |sketch| layer(sketch, LayerKind::Convolution, &[8, 3, 3, 8])),
    ("depthwise", |sketch| layer(sketch, LayerKind::Depthwise, &[1, 3, 3, 8])),
    ("sum", |sketch| {
        let x = sketch.input(&[1, 3000, 1]);
        let term = Term { cell: sketch.coding.cell, ..Term::word(Number::Real) };
        let fold = Fold { combine: Combine::RealSum { bounded: false, scale: 1.0 }, term };
        sketch.coding = Coding::WORD;
        sketch.add(Reduce { fold, totals: true }, &[&x], &[1])
    }),
];

fn layer(sketch: &mut Sketch, kind: LayerKind, weights: &[usize]) -> Array<Value> {
    let (image, weights) = (sketch.input(&[1, 10, 10, 8]), sketch.input(weights));
    let layer = Layer::new(kind, [Window { size: 3, ..Window::ONE_TAP }; 2], None, crate::Activation::None);
    sketch.add(layer, &[&image, &weights], &[1, 8, 8, 8])
}

#[test]
fn plans_are_as_recorded() {
    for profile in [Profile::Native, Profile::Es2Rgba8, Profile::Mali400, Profile::Vivante] {
        let mut text = String::new();
        for (name, case) in CASES {
            let mut sketch = Sketch::new(profile);
            let result = case(&mut sketch);
            let plan = sketch.plan(&[&result]);
            writeln!(text, "{name}").unwrap();
            for pass in plan.passes() {
                let reads = Vec::from_iter(pass.textures.iter().map(|(name, slot)| format!("{name}={}", slot.0)));
                let (shader, target) = (&pass.program.shader.name, pass.targets[0].0);
                let [width, height] = plan.slots[target].allocation.size();
                let (reads, patches) = (reads.join(" "), pass.patches.len());
                writeln!(text, "  {target} ({width}x{height}, {patches} patches) <- {shader} {reads}").unwrap();
            }
        }
        insta::assert_snapshot!(format!("plans-{profile}"), text);
    }
}

#[test]
fn generated_shaders_are_as_recorded() {
    for profile in [Profile::Native, Profile::Es2Rgba8, Profile::Mali400] {
        let mut text = String::new();
        for (name, case) in [CASES[0], CASES[2]] {
            let mut sketch = Sketch::new(profile);
            let result = case(&mut sketch);
            for shader in sketch.plan(&[&result]).passes().map(|pass| &pass.program.shader) {
                let generated = shader.pieces.iter().filter(|piece| matches!(piece.text, std::borrow::Cow::Owned(_)));
                let generated: String = generated.map(|piece| &*piece.text).collect();
                writeln!(text, "// {name}: {}\n{}{generated}", shader.name, shader.defines).unwrap();
            }
        }
        insta::assert_snapshot!(format!("shaders-{profile}"), text);
    }
}

#[test]
fn a_value_that_is_kept_or_read_twice_is_drawn_once() {
    let mut sketch = Sketch::new(Profile::Mali400);
    let x = sketch.input(&[64]);
    let shared = sketch.map(&[&x], |x| x[0] * 2.0);
    let [one, two] = [(); 2].map(|()| sketch.map(&[&shared], |x| x[0] + 1.0));
    assert_eq!(sketch.draws(&[&one, &two]), 3);
    assert_eq!(sketch.draws(&[&shared, &one]), 2);
    assert_eq!(sketch.draws(&[&one]), 1);
}

#[test]
fn a_slice_is_read_where_it_lies() {
    let mut sketch = Sketch::new(Profile::Native);
    let x = sketch.input(&[64, 64]);
    let rows = Array { view: View::whole(&[64, 64]).slice(0, 8..24), ..x };
    let slice = sketch.add(Moves::COPY, &[&rows], &[16, 64]);
    let result = sketch.map(&[&slice], |x| x[0] + 1.0);
    assert_eq!(sketch.draws(&[&result]), 1);
}

#[test]
fn what_follows_a_product_costs_no_draw() {
    for profile in [Profile::Native, Profile::Es2Rgba8, Profile::Mali400] {
        let mut sketch = Sketch::new(profile);
        let product = sketch.product([32, 32, 32]);
        let scaled = sketch.map(&[&product], |x| x[0] * 0.25 + 1.0);
        assert_eq!(sketch.draws(&[&scaled]), sketch.draws(&[&product]), "{profile}");
    }
}

#[test]
fn a_shader_that_is_refused_is_split() {
    let mut sketch = Sketch::new(Profile::Es2Rgba8);
    let x = sketch.input(&[64]);
    let result = (0..8).fold(x, |x, _| sketch.map(&[&x], |x| (x[0] + 1.0).math("sqrt")));
    let refusing = |most: usize| {
        move |program: &Rc<Program>| {
            let generated =
                program.shader.pieces.iter().filter(|piece| matches!(piece.text, std::borrow::Cow::Owned(_)));
            let roots: usize = generated.map(|piece| piece.text.matches("sqrt").count()).sum();
            if roots > most { Err(Error::new(ErrorKind::Shader, "too long")) } else { Ok(()) }
        }
    };
    let draws = [8, 4, 3, 1].map(|most| sketch.plan_if(&[&result], &refusing(most)).unwrap().passes().count());
    assert_eq!(draws, [1, 2, 4, 8]);
    assert_eq!(sketch.plan_if(&[&result], &refusing(0)).unwrap_err().kind(), ErrorKind::Shader);
}

#[test]
fn textures_are_shared_across_sizes_but_never_while_in_use() {
    let mut sketch = Sketch::new(Profile::Native);
    let mut x = sketch.input(&[64, 64]);
    for rows in (50..60).rev() {
        let part = Array { view: x.view.clone().slice(0, 0..rows), ..x };
        x = sketch.add(Moves { places: vec![View::whole(&[rows, 64])] }, &[&part], &[rows, 64]);
    }
    let plan = sketch.plan(&[&x]);
    let (textures, homes) = Liveness::new(&plan, Mark::default()).share(&plan, &sketch.caps);
    assert_eq!((plan.passes().count(), textures.len()), (10, 2));
    for pass in plan.passes() {
        let Some(home) = homes[pass.targets[0].0] else { continue };
        assert!(pass.textures.iter().all(|(_, slot)| homes[slot.0] != Some(home)));
        assert!(textures[home].bytes() >= plan.slots[pass.targets[0].0].allocation.bytes());
    }
}
