//! Non-maximum suppression, which is done on the host: each choice depends on those before it.

use crate::order::sort_by_rank;

/// The least of both coordinates, and then the greatest.
pub(crate) type Corners = [f32; 4];

/// Keeps the order of equal scores.
pub(crate) fn sort_best_first<T>(candidates: &mut Vec<T>, score: impl Fn(&T) -> f32) {
    sort_by_rank(candidates, |candidate| {
        let bits = (score(candidate) + 0.0).to_bits();
        u64::from(if bits >> 31 == 1 { bits } else { !bits ^ 1 << 31 })
    });
}

/// The intersection over the union.
fn overlap(one: Corners, other: Corners) -> f32 {
    let area = |corners: Corners| (corners[2] - corners[0]).max(0.0) * (corners[3] - corners[1]).max(0.0);
    let shared = area([one[0].max(other[0]), one[1].max(other[1]), one[2].min(other[2]), one[3].min(other[3])]);
    if shared > 0.0 { shared / (area(one) + area(other) - shared) } else { 0.0 }
}

#[derive(Clone, Copy)]
pub(crate) struct Suppression {
    pub least_score: f32,
    pub most_overlap: f32,
}

impl Suppression {
    /// The indices of the best `most` boxes that overlap no better one. Only those that are looked at are asked for their corners.
    pub fn survivors(self, scores: &[f32], most: usize, corners: &dyn Fn(usize) -> Corners) -> Vec<usize> {
        let mut candidates = Vec::from_iter((0..scores.len()).filter(|&index| scores[index] >= self.least_score));
        sort_best_first(&mut candidates, |&index| scores[index]);
        let mut kept: Vec<Corners> = Vec::new();
        let survives = |&index: &usize| {
            let own = corners(index);
            let is_apart = kept.iter().all(|&better| overlap(better, own) <= self.most_overlap);
            kept.extend(is_apart.then_some(own));
            is_apart
        };
        candidates.into_iter().filter(survives).take(most).collect()
    }
}
