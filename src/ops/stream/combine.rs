//! The shaders that combine a group of neighbouring terms, with their uniforms and known answers.

use std::rc::Rc;

use super::index::bytes;
use super::term::{Number, Ranking, Term, Test};
use crate::caps::{Caps, Family};
use crate::format::{Cell, Coding, wide};
use crate::plan::{Program, Uniform, uniform, with_inverse};
use crate::shader::glsl;

/// The fewest terms that a shader takes, and in half arithmetic the most: more would leave its whole numbers.
pub(super) const FEW_TERMS: usize = 4;
/// The error bound of sums counts on this.
const MOST_TERMS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Combine {
    /// Wraps. Its notes count the times that it did.
    IntegerSum,
    /// `bounded` if no term is special and no sum can overflow.
    RealSum { bounded: bool, scale: f64 },
    /// The first term with the least key. Its notes are that term's position.
    Least(Ranking),
}

/// What a pass gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Yield {
    Totals,
    Notes,
    /// For each term, the sum of all before it, and with `true` of itself too.
    Prefixes(bool),
}

/// Whether the chip has branches, many registers and room for long shaders.
fn roomy(caps: &Caps) -> bool {
    caps.instructions.is_none() && (caps.family == Family::Nvidia || caps.native_integers)
}

/// One level of a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold {
    pub combine: Combine,
    pub term: Term,
}

impl Fold {
    /// The next level up, which reads this one's totals.
    pub(super) fn above(self) -> Self {
        let number = if matches!(self.combine, Combine::RealSum { .. }) { Number::Real } else { self.term.tested() };
        Self { term: Term::word(number), ..self }
    }

    /// Whether a real sum is formed in the chip's own floats, and whether in wide numbers.
    fn forms(self, caps: &Caps) -> [bool; 2] {
        let Combine::RealSum { bounded, .. } = self.combine else { return [false; 2] };
        let safe = self.term.cell == Cell::Float || bounded || self.term.number != Number::Real;
        [!caps.half() && (safe || roomy(caps)), caps.half() || !safe]
    }

    /// Whether an inclusive scan reads the totals of its groups.
    pub(super) fn reads_totals(self) -> bool {
        self.term == Term::word(Number::Real)
    }

    fn instructions(self, terms: usize) -> u32 {
        let (fixed, each) = match self.combine {
            Combine::IntegerSum => (70, 10),
            Combine::RealSum { .. } => (110, 14),
            Combine::Least(_) => (70, 22),
        };
        fixed + (each + self.term.instructions()) * terms as u32
    }

    /// The most terms that one fragment takes, in a table of `len`.
    pub(super) fn widest(self, caps: &Caps, len: usize, small: bool) -> usize {
        // A software driver's passes are cheap, and its compiler is not.
        let small = small || (caps.family == Family::Software && len <= 1 << 14);
        let long_to_read = self.term.cell == Cell::Float && !caps.native_integers;
        if small || caps.half() || long_to_read || !roomy(caps) { FEW_TERMS } else { MOST_TERMS }
    }

    /// The uniforms of a pass whose terms each stand for `span` elements. Only the `last` level is scaled.
    pub(super) fn uniforms(self, product: Yield, span: usize, last: bool) -> Vec<Uniform> {
        let signed = self.term.tested() == Number::Signed;
        let mut uniforms = match self.combine {
            Combine::IntegerSum => vec![uniform("sums_are_signed", signed)],
            Combine::RealSum { scale, .. } => {
                vec![uniform("scale", wide(if last { scale as f32 } else { 1.0 })), uniform("terms_are_signed", signed)]
            }
            Combine::Least(ranking) => {
                [&ranking.uniforms(self.term.tested())[..], &[uniform("span", bytes(span as u32))]].concat()
            }
        };
        uniforms.extend((self.term.test == Test::NonZero).then(|| uniform("zero_code", bytes(self.term.zero))));
        uniforms.extend((product == Yield::Notes).then(|| uniform("has_notes", span > 1)));
        uniforms
    }

    pub(super) fn program(self, caps: &Caps, product: Yield, terms: usize) -> Rc<Program> {
        let [native, wide_numbers] = self.forms(caps);
        let (name, pieces): (_, &[_]) = match self.combine {
            Combine::IntegerSum => ("integer-sum", &[glsl!("stream/integer_sum.glsl")]),
            Combine::RealSum { .. } => {
                let name = if native == wide_numbers {
                    "guarded-sum"
                } else if native {
                    "float-sum"
                } else {
                    "wide-sum"
                };
                (name, &[glsl!("stream/real_words.glsl"), glsl!("stream/real_sum.glsl")])
            }
            Combine::Least(_) => ("least", &[glsl!("stream/key.glsl"), glsl!("stream/least.glsl")]),
        };
        let kind = match product {
            Yield::Totals => "",
            Yield::Notes => "-notes",
            Yield::Prefixes(true) => "-inclusive",
            Yield::Prefixes(false) => "-exclusive",
        };
        let read = if product == Yield::Prefixes(false) { terms - 1 } else { terms };
        let mut shader = (self.term.shader(&format!("{name}-{terms}{kind}")))
            .flag("SCAN", matches!(product, Yield::Prefixes(_)))
            .flag("INCLUSIVE", product == Yield::Prefixes(true))
            .flag("NOTES", product == Yield::Notes)
            .flag("NATIVE", native)
            .flag("WIDE", wide_numbers)
            .define("SLOTS", terms)
            .repeat("TERMS", read)
            .repeat("FOURS", terms / 4)
            .pieces([glsl!("lib/divide.glsl"), glsl!("stream/group.glsl")])
            .pieces(pieces.iter().cloned());
        shader.instructions = self.instructions(terms);

        // The trial takes three equal terms, after a parent or with notes that hold `BESIDE`.
        const BESIDE: f32 = 1.5;
        let (term, beside) = (self.term.of(self.term.sample()), BESIDE.to_bits());
        let (parent, place) = match product {
            Yield::Prefixes(inclusive) => (1, 3 - u32::from(inclusive)),
            _ => (0, 0),
        };
        let tripled = 3 * u64::from(term);
        let (expected, tolerance) = match (self.combine, product) {
            (Combine::IntegerSum, Yield::Notes) => (3 * beside + (tripled >> 32) as u32, 0.0),
            (Combine::IntegerSum, _) => ((tripled as u32).wrapping_add(parent * beside), 0.0),
            (Combine::RealSum { .. }, _) => {
                let value = if self.term.number == Number::Real { f32::from_bits(term) } else { term as f32 };
                ((3.0 * value + parent as f32 * BESIDE).to_bits(), value.abs() / 32.0)
            }
            (Combine::Least(_), Yield::Notes) => (beside, 0.0),
            (Combine::Least(_), _) => (term, 0.0),
        };
        let mut trial = (self.term.trial(expected, tolerance))
            .texture(if parent == 1 { "parent" } else { "notes" }, Coding::WORD, BESIDE)
            .texture("totals", Coding::WORD, 0.0)
            .uniforms(group_uniforms(1, 4, [4, 1], [0, 3], 4))
            .uniform("scale", wide(1.0))
            .uniform("has_parent", true)
            .uniform("has_notes", true);
        trial.params = [place, 0, 0, 0];
        Program::new(shader, Some(trial))
    }
}

/// The uniforms of `group.glsl`, for rows of `across` terms. `end` has the full rows, and the terms in the next.
pub(super) fn group_uniforms(
    streams: usize,
    band_rows: usize,
    fan: [usize; 2],
    end: [usize; 2],
    across: usize,
) -> [Uniform; 8] {
    [
        uniform("streams", with_inverse(streams)),
        uniform("band_rows", with_inverse(band_rows)),
        uniform("fan", fan),
        uniform("inverse_fan", fan.map(|terms| 1.0 / terms as f32)),
        uniform("full_rows", end[0]),
        uniform("terms_in_tail", end[1]),
        uniform("terms_in_row", across),
        uniform("runs_across", across > 1),
    ]
}

/// How far a real sum of `terms` may be off, in unit roundoffs of the sum of their absolute values.
///
/// It holds for any order of the additions within a fragment: 15 for 16 terms; in half arithmetic 3 for 4 terms,
/// one rounding of each, and what aligning them drops. Three more levels' worth covers integers and the mean's factor.
pub(crate) fn sum_roundings(terms: usize, half: bool) -> f64 {
    let levels = f64::from(terms.max(1).next_power_of_two().ilog2() + 3);
    levels * if half { 2.5 } else { 4.0 }
}
