//! Elementwise operations: a formula of some tensors and numbers, which joins with its neighbours.

mod run;

use super::{Activation, Node, Pattern};
use crate::ElementType;
use crate::expr::ir::{Binary, Op};
use crate::expr::{Expr, Formula, Scope};

/// Beyond this many nodes, a longer chain saves nothing and takes long to compile.
const LONGEST_FORMULA: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// The next argument, broadcast to the result.
    Tensor(ElementType),
    /// By its bits.
    Number(ElementType, u32),
}

impl Input {
    pub fn float(number: f32) -> Self {
        Self::Number(ElementType::F32, number.to_bits())
    }

    pub fn element_type(self) -> ElementType {
        let (Self::Tensor(element) | Self::Number(element, _)) = self;
        element
    }

    fn is_tensor(&self) -> bool {
        matches!(self, Self::Tensor(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Map {
    pub formula: Formula,
    pub inputs: Vec<Input>,
    pub gives: ElementType,
    /// Whether floats keep the range of a single even where the device may give it up.
    pub keeps_range: bool,
}

impl Map {
    /// What `write` makes of the inputs is converted to `gives`. Bytes keep the low bits.
    pub fn new(inputs: Vec<Input>, gives: ElementType, write: impl for<'a> FnOnce(&[Expr<'a>]) -> Expr<'a>) -> Self {
        let scope = Scope::default();
        let given =
            inputs.iter().enumerate().map(|(index, input)| scope.given(index, input.element_type().scalar_type()));
        let value = write(&given.collect::<Vec<_>>()).to(gives.scalar_type().kind());
        Self { formula: value.finish(), inputs, gives, keeps_range: false }
    }

    /// Its value for `inputs`, as the next operation would read it.
    fn of<'a>(&self, inputs: &[Expr<'a>]) -> Expr<'a> {
        let value = self.formula.of(inputs);
        if self.gives == ElementType::U8 { value & 255.0 } else { value }
    }

    /// `next` with this in place of its first tensor.
    pub fn then(&self, next: &Self) -> Self {
        next.with_inner(self, &[true])
    }

    /// With `inner` in place of each tensor that is marked. The inputs of `inner` come first.
    fn with_inner(&self, inner: &Self, replaced: &[bool]) -> Self {
        let mut marks = replaced.iter();
        let replaced: Vec<_> =
            self.inputs.iter().map(|input| input.is_tensor() && marks.next() == Some(&true)).collect();
        let kept = self.inputs.iter().zip(&replaced).filter(|(_, replaced)| !**replaced).map(|(input, _)| input);
        let map = Self::new(inner.inputs.iter().chain(kept).copied().collect(), self.gives, |given| {
            let (value, mut rest) = (inner.of(given), given[inner.inputs.len()..].iter());
            let own = replaced.iter().filter_map(|&replaced| if replaced { Some(value) } else { rest.next().copied() });
            self.formula.of(&own.collect::<Vec<_>>())
        });
        Self { keeps_range: self.keeps_range || inner.keeps_range, ..map }
    }

    /// Without its tensor number `copy`, which is the same as number `first`.
    fn sharing(&self, first: usize, copy: usize) -> Self {
        let [first, copy] = [first, copy].map(|tensor| self.input_of(tensor));
        let mut inputs = self.inputs.clone();
        inputs.remove(copy);
        let map = Self::new(inputs, self.gives, |given| {
            self.formula.of(&[&given[..copy], &[given[first]], &given[copy..]].concat())
        });
        Self { keeps_range: self.keeps_range, ..map }
    }

    fn input_of(&self, tensor: usize) -> usize {
        (0..self.inputs.len()).filter(|&at| self.inputs[at].is_tensor()).nth(tensor).expect("each argument is an input")
    }

    /// Whether its tensors and its result are floats. Its numbers may be integers.
    pub fn is_between_floats(&self) -> bool {
        let mut tensors = self.inputs.iter().filter(|input| input.is_tensor());
        self.gives == ElementType::F32 && tensors.all(|input| input.element_type() == self.gives)
    }

    fn takes_floats(&self, tensor: usize) -> bool {
        self.inputs[self.input_of(tensor)].element_type() == ElementType::F32
    }

    /// If it uses its two tensors only by adding them, the function of that sum.
    pub fn of_sum(&self) -> Option<Self> {
        let (nodes, terms) = (&self.formula.nodes, [0, 1].map(|tensor| self.input_of(tensor)));
        let is_term = |id: &usize| matches!(nodes[*id].op, Op::Given(input) if terms.contains(&input));
        let mut users = (0..nodes.len()).filter(|&id| nodes[id].op.operands().iter().any(is_term));
        let sum = users.next().filter(
            |&id| matches!(nodes[id].op, Op::Binary(Binary::Add, a, b) if a != b && is_term(&a) && is_term(&b)),
        )?;
        let map = Self::new(self.inputs.clone(), self.gives, |given| {
            let leaf = |id, op: &Op| {
                if let Op::Given(input) = *op { Some(given[input]) } else { (id == sum).then_some(given[terms[0]]) }
            };
            self.formula.rebuilt(given[0].scope, leaf)
        });
        users.next().is_none().then(|| Self { keeps_range: self.keeps_range, ..map }.sharing(0, 1))
    }

    /// Whether it takes and gives only reals.
    pub fn is_real(&self) -> bool {
        self.gives == ElementType::F32 && self.inputs.iter().all(|input| input.element_type() == self.gives)
    }

    /// If it only adds up its one or two tensors and perhaps clamps the sum, the limits of that.
    pub fn clamped_sum(&self) -> Option<[f32; 2]> {
        let (tensors, numbers) = self.inputs.split_at(self.inputs.iter().take_while(|input| input.is_tensor()).count());
        let activation = match *numbers {
            [] => Activation::None,
            [Input::Number(_, min), Input::Number(_, max)] => {
                Activation::Clamp { min: f32::from_bits(min), max: f32::from_bits(max) }
            }
            _ => return None,
        };
        let sum =
            Self::new(tensors.to_vec(), ElementType::F32, |x| if let &[one, other] = x { one + other } else { x[0] });
        let limits = activation.checked().ok()?.limits().unwrap_or([f32::NEG_INFINITY, f32::INFINITY]);
        (sum.then(&activation.as_map()).formula == self.formula).then_some(limits)
    }

    /// Whether it gives its one input as it is.
    pub fn is_identity(&self) -> bool {
        self.inputs.len() == 1 && matches!(self.formula.nodes[self.formula.root].op, Op::Given(_))
    }

    fn joined(&self, own: &Node, next: &Node) -> Option<Node> {
        let (Pattern::Map(outer), result) = (next.operation.pattern(), &own.results[0]) else { return None };
        let replaced: Vec<_> = next.arguments.iter().map(|argument| argument.data == result.data).collect();
        let mut views =
            next.arguments.iter().filter(|argument| argument.data == result.data).map(|argument| &argument.view);
        let view = views.next()?;
        let rounds = self.gives == ElementType::F32 && result.data.stored.coding.cell.is_scaled();
        // What is broadcast would be computed again for each repeat.
        let repeats = view.len() > result.view.len() || views.any(|other| other != view);
        // A bit cast has no node of its own. Only a texture is sure to keep all of a float's bits across one.
        let casts =
            (0..replaced.len()).any(|at| replaced[at] && outer.takes_floats(at) != (self.gives == ElementType::F32));
        if rounds || repeats || casts || self.formula.nodes.len() + outer.formula.nodes.len() > LONGEST_FORMULA {
            return None;
        }
        let mut arguments = own.arguments.clone();
        for argument in &mut arguments {
            argument.view = view.after(&argument.view)?;
        }
        arguments.extend(next.arguments.iter().filter(|argument| argument.data != result.data).cloned());
        let mut map = outer.with_inner(self, &replaced);
        for copy in (0..arguments.len()).rev() {
            let is_same =
                |&at: &usize| arguments[at] == arguments[copy] && map.takes_floats(at) == map.takes_floats(copy);
            if let Some(first) = (0..copy).find(is_same) {
                (map, _) = (map.sharing(first, copy), arguments.remove(copy));
            }
        }
        Some(own.joined(next, map, arguments))
    }
}
