//! The stream operations on the CPU device. Real sums are formed in `f64`.

use super::combine::{Combine, Fold};
use super::table::StreamAxis;
use super::term::{Number, Ranking, Term};

/// The cells of a tensor, read as terms.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub cells: &'a [u8],
    pub term: Term,
}

impl Terms<'_> {
    pub fn get(&self, index: usize) -> u32 {
        self.term.of(match self.term.cell.size() {
            1 => self.cells[index].into(),
            2 => bytemuck::cast_slice::<u8, u16>(self.cells)[index].into(),
            _ => bytemuck::cast_slice::<u8, u32>(self.cells)[index],
        })
    }

    pub fn key(&self, ranking: Ranking, index: usize) -> u32 {
        ranking.key(self.term.tested(), self.get(index))
    }

    fn integer(&self, index: usize) -> i64 {
        integer(self.term.tested(), self.get(index))
    }

    fn real(&self, index: usize) -> f64 {
        if self.term.tested() == Number::Real {
            f32::from_bits(self.get(index)).into()
        } else {
            self.integer(index) as f64
        }
    }
}

fn integer(number: Number, bits: u32) -> i64 {
    if number == Number::Signed { (bits as i32).into() } else { bits.into() }
}

fn stream(axis: StreamAxis, stream: usize) -> impl Iterator<Item = usize> {
    let first = stream / axis.inner * axis.len * axis.inner + stream % axis.inner;
    (first..).step_by(axis.inner).take(axis.len)
}

/// The total and the note of one stream.
pub(super) fn reduce(fold: Fold, cells: &[u8], axis: StreamAxis, index: usize) -> [u32; 2] {
    let terms = Terms { cells, term: fold.term };
    match fold.combine {
        Combine::IntegerSum => {
            let sum: i64 = stream(axis, index).map(|at| terms.integer(at)).sum();
            [sum as u32, ((sum - integer(fold.term.tested(), sum as u32)) >> 32) as u32]
        }
        Combine::RealSum { scale, .. } => {
            let sum = stream(axis, index).fold(0.0, |sum, at| sum + terms.real(at));
            [((sum * scale) as f32).to_bits(), 0]
        }
        Combine::Least(ranking) => {
            let least = stream(axis, index).enumerate().min_by_key(|&(_, at)| terms.key(ranking, at));
            least.map_or([0; 2], |(place, at)| [terms.get(at), place as u32])
        }
    }
}

/// Writes the running sums along the first axis, and returns whether an integer among them wrapped.
pub(super) fn scan(fold: Fold, cells: &[u8], axis: StreamAxis, inclusive: bool, sums: &mut [u32]) -> bool {
    let terms = Terms { cells, term: fold.term };
    let mut wrapped = false;
    for index in 0..axis.inner {
        let (mut whole, mut real) = (0, 0.0);
        for at in stream(axis, index) {
            sums[at] = if fold.combine == Combine::IntegerSum {
                let (before, after) = (whole, whole + terms.integer(at));
                let sum = if inclusive { after } else { before };
                (whole, wrapped) = (after, wrapped || sum != integer(fold.term.tested(), sum as u32));
                sum as u32
            } else {
                let (before, after) = (real, real + terms.real(at));
                real = after;
                ((if inclusive { after } else { before }) as f32).to_bits()
            };
        }
    }
    wrapped
}
