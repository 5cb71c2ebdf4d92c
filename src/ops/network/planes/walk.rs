//! The order in which a fragment visits its terms, and which part of that is unrolled.

use std::fmt::Write;

use crate::caps::{Caps, Family};
use crate::plan::{Uniform, uniform};

const STEP_NAMES: [&str; 5] = ["step0", "step1", "step2", "step3", "step4"];

/// So many steps of the same number of texels along one axis of the source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    pub count: usize,
    pub axis: usize,
    pub texels: usize,
}

/// Nested levels, the innermost first. Each has a sum of its own, which keeps the runs of half arithmetic short.
#[derive(Clone, Debug)]
pub(super) struct Walk {
    levels: Vec<Level>,
    /// The others are loops.
    unrolled: usize,
}

impl Walk {
    /// Over at most four `levels`, with at most `longest` terms written out.
    pub fn new(levels: &[Level], longest: usize) -> Self {
        let mut levels = Vec::from_iter(levels.iter().copied().filter(|level| level.count > 1));
        if let Some(&first) = levels.first().filter(|first| first.count > longest) {
            let part = (2..=longest).rev().find(|part| first.count % part == 0);
            let parts = part.map(|part| {
                [
                    Level { count: part, ..first },
                    Level { count: first.count / part, texels: first.texels * part, ..first },
                ]
            });
            levels.splice(..usize::from(parts.is_some()), parts.into_iter().flatten());
        }
        let unrolled = (1..=levels.len()).take_while(|&inner| terms(&levels[..inner]) <= longest).count();
        Self { levels, unrolled }
    }

    pub fn terms(&self) -> usize {
        terms(&self.levels)
    }

    pub fn unrolled_terms(&self) -> usize {
        terms(&self.levels[..self.unrolled])
    }

    pub fn loops(&self) -> usize {
        self.levels.len() - self.unrolled
    }

    /// The trips of all its loops together.
    pub fn iterations(&self) -> usize {
        (self.unrolled..self.levels.len()).map(|inner| terms(&self.levels[inner..])).sum()
    }

    /// The most terms, or sums of them, that are added up in a run.
    pub fn longest_run(&self) -> usize {
        self.levels.iter().map(|level| level.count).max().unwrap_or(1)
    }

    /// How many additions the total goes through, in effect, if each term has so many `products`: a sum grows along its
    /// run, and so is half its size on average.
    pub fn additions(&self, products: usize) -> f64 {
        let innermost = products * self.levels.first().map_or(1, |level| level.count);
        self.levels.iter().skip(1).map(|level| level.count).chain([innermost]).map(|run| (run - 1) as f64 / 2.0).sum()
    }

    /// The cursor is carried through the unrolled levels and the innermost loop. An outer loop has its own, since in
    /// half arithmetic one that has run past the texture's edge does not come back exactly.
    fn behind(&self, level: usize) -> &[Level] {
        if level <= self.unrolled { &self.levels[..level] } else { &[] }
    }

    /// `texel` is the inverse of the source's size, and a term's share of the width of the weights. A trial makes two trips.
    pub fn uniforms(&self, texel: [f64; 3], for_trial: bool) -> Vec<Uniform> {
        let step = |(index, level): (usize, &Level)| {
            let mut texels = [0.0, 0.0, if index <= self.unrolled { 1.0 } else { terms(&self.levels[..index]) as f64 }];
            texels[level.axis] = level.texels as f64;
            self.behind(index).iter().for_each(|inner| texels[inner.axis] -= ((inner.count - 1) * inner.texels) as f64);
            let [x, y, along] = [0, 1, 2].map(|axis| (texels[axis] * texel[axis]) as f32);
            uniform(STEP_NAMES[index], [x, y, along, 0.0])
        };
        let mut trips = [2; 4];
        trips
            .iter_mut()
            .zip(&self.levels[self.unrolled..])
            .filter(|_| !for_trial)
            .for_each(|(trips, level)| *trips = level.count);
        self.levels.iter().enumerate().map(step).chain([uniform("trips", trips)]).collect()
    }

    /// The `main` of `glsl/network/planes.glsl`.
    pub fn main(&self, fetches_weights: bool, caps: &Caps) -> String {
        let mut text = String::from("void main() {\nvec4 x, at = v_params;\nsource_sum = worst = vec4(0.0);\n");
        // A chip with scalar units adds only the components that move.
        let advance = |cursor: &str, index: usize| {
            let moves =
                |axis| self.levels[index].axis == axis || self.behind(index).iter().any(|inner| inner.axis == axis);
            let lanes = String::from_iter(
                "xyz".chars().zip([moves(0), moves(1), fetches_weights]).filter(|lane| lane.1).map(|lane| lane.0),
            );
            let lanes = if caps.has_vector_unit() && caps.family == Family::Other { "xyzw" } else { &lanes };
            let when = if index < self.unrolled { " * AFTER_TERM" } else { "" };
            format!("{cursor}.{lanes} += step{index}.{lanes}{when};\n")
        };
        self.write_sum(&mut text, self.levels.len(), &mut 0, &advance);
        text + &format!("OUTPUT(0) = finished(sum{});\n}}\n", self.levels.len())
    }

    /// Declares `sum{depth}` as the sum over the `depth` innermost levels. Writing to a `String` cannot fail.
    fn write_sum(&self, text: &mut String, depth: usize, term: &mut usize, advance: &dyn Fn(&str, usize) -> String) {
        let _ = writeln!(text, "vec4 sum{depth} = {};", if depth == self.levels.len() { "START" } else { "NOTHING" });
        let mut write_part = |text: &mut String| match depth {
            0 | 1 => {
                let _ = writeln!(text, "TERM(sum{depth}, {term})");
                *term += 1;
            }
            _ => {
                *text += "{\n";
                self.write_sum(text, depth - 1, term, advance);
                let _ = writeln!(text, "sum{depth} = combine(sum{depth}, sum{});\n}}", depth - 1);
            }
        };
        let Some(index) = depth.checked_sub(1) else { return write_part(text) };
        if index < self.unrolled {
            write_part(text);
            for _ in 1..self.levels[index].count {
                *text += &advance("at", index);
                write_part(text);
            }
            return;
        }
        let (trip, is_outer) = (format!("trip{index}"), index > self.unrolled);
        let cursor = if is_outer { format!("start{index}") } else { "at".to_owned() };
        text.extend(is_outer.then(|| format!("vec4 {cursor} = at;\n")));
        // The constant bound keeps to Appendix A, and is too high for a compiler to unroll.
        let _ = writeln!(text, "for (float {trip} = 0.0; {trip} < 4096.0; {trip} += 1.0) {{");
        let _ = writeln!(text, "if ({trip} >= trips[{}]) break;", index - self.unrolled);
        text.extend(is_outer.then(|| format!("at = {cursor};\n")));
        write_part(text);
        *text += &(advance(&cursor, index) + "}\n");
    }
}

fn terms(levels: &[Level]) -> usize {
    levels.iter().fold(1, |terms, level| terms.saturating_mul(level.count))
}
