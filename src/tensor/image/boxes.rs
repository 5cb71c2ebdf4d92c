//! A detector's boxes and points: choosing among them, and drawing them.

use super::past_limit;
use crate::ops::boxes::Suppression;
use crate::ops::image::{Effect, MAX_SIDE, Tract};
use crate::{Error, Result, Tensor};

/// That are drawn in one call, or that suppression may keep.
const MAX_SHAPES: usize = 1 << 14;

/// The pixel that a coordinate lies in, or one far outside any image.
fn pixel(coordinate: f32) -> isize {
    (coordinate.floor() as isize).clamp(-4 * MAX_SIDE as isize, 4 * MAX_SIDE as isize)
}

fn check_shapes(operation: &str, coordinates: &[f32], count: usize) -> Result<()> {
    if count > MAX_SHAPES {
        return Err(past_limit(format!("{operation}: {count} are past the limit of {MAX_SHAPES}; do them in parts")));
    }
    match coordinates.iter().any(|coordinate| coordinate.is_nan()) {
        true => Err(Error::invalid(format!("{operation} was given NaN; leave those out"))),
        false => Ok(()),
    }
}

impl Tensor {
    /// Non-maximum suppression: the indices of the best `most` of these boxes that overlap no better one, best first, as `u32`.
    ///
    /// This is `[count, 4]`, with two opposite corners in each row, and `scores` has one for each. Overlap is the intersection over the union,
    /// and a box with a score below `least_score` does not count. It reads both tensors and runs on the host, so it cannot be recorded.
    ///
    /// ```
    /// let gpu = glesium::Device::new()?;
    /// let boxes = gpu.tensor([3, 4], &[0.0, 0.0, 4.0, 4.0, 0.0, 1.0, 4.0, 4.0, 9.0, 9.0, 10.0, 10.0])?;
    /// let kept = boxes.non_max_suppression(&gpu.tensor([3], &[0.7, 0.9, 0.8])?, 0.5, 0.0, 10)?;
    /// assert_eq!(kept.to_vec::<u32>()?, [1, 2]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shapes or types differ from that, a number is NaN, or more than 16,384 boxes could be kept.
    pub fn non_max_suppression(&self, scores: &Self, most_overlap: f32, least_score: f32, most: usize) -> Result<Self> {
        const NAME: &str = "non_max_suppression";
        self.device.check_same(&scores.device, NAME)?;
        if self.shape.last() != Some(&4) || self.len() != 4 * scores.len() {
            return Err(Error::shapes(
                NAME,
                &self.shape,
                &scores.shape,
                "give four numbers and one score for each box",
            ));
        }
        check_shapes(NAME, &[most_overlap, least_score], most.min(scores.len()))?;
        self.check_readable(NAME).and_then(|()| scores.check_readable(NAME))?;
        let (boxes, scores) = (self.to_vec::<f32>()?, scores.to_vec::<f32>()?);
        check_shapes(NAME, &boxes, 0).and_then(|()| check_shapes(NAME, &scores, 0))?;
        let corners = |index: usize| {
            let own = &boxes[4 * index..];
            [own[0].min(own[2]), own[1].min(own[3]), own[0].max(own[2]), own[1].max(own[3])]
        };
        let kept = Suppression { least_score, most_overlap }.survivors(&scores, most, &corners);
        self.device.tensor([kept.len()], &Vec::from_iter(kept.iter().map(|&index| index as u32)))
    }

    /// This image with the outlines of some boxes, each `[left, top, right, bottom]` in pixels from its top left corner.
    ///
    /// An outline lies inside its box, so a large `thickness` fills that. Pixels get the first channels of `color`, with no blending.
    /// A recording keeps the boxes that it was given; draw those that change on its result.
    ///
    /// # Errors
    /// If this is no image, a coordinate is NaN, there are more than 16,384 boxes, or memory runs out.
    pub fn draw_boxes(&self, boxes: &[[f32; 4]], color: [u8; 4], thickness: usize) -> Result<Self> {
        check_shapes("draw_boxes", boxes.as_flattened(), boxes.len())?;
        let outline = |corners: &[f32; 4]| {
            let ends = [0, 1].map(|axis| [corners[axis], corners[axis + 2]].map(|edge| pixel(edge + 0.5)));
            let whole = Tract {
                at: ends.map(|[one, other]| one.min(other)),
                size: ends.map(|[one, other]| one.abs_diff(other)),
            };
            [(0, false), (0, true), (1, false), (1, true)].map(|(axis, is_far)| {
                let mut side = whole;
                side.size[axis] = thickness.min(whole.size[axis]);
                side.at[axis] += if is_far { (whole.size[axis] - side.size[axis]) as isize } else { 0 };
                side
            })
        };
        self.image_from(Effect::Paint(boxes.iter().flat_map(outline).collect(), color), self.frame("draw_boxes")?)
    }

    /// This image with a square of `side` pixels around each `[x, y]`. All else is as for [`draw_boxes`](Self::draw_boxes).
    ///
    /// # Errors
    /// As for that.
    pub fn draw_points(&self, points: &[[f32; 2]], color: [u8; 4], side: usize) -> Result<Self> {
        check_shapes("draw_points", points.as_flattened(), points.len())?;
        let side = side.min(2 * MAX_SIDE);
        let square = |point: &[f32; 2]| Tract {
            at: point.map(|middle| pixel(middle - side as f32 / 2.0 + 0.5)),
            size: [side; 2],
        };
        self.image_from(Effect::Paint(points.iter().map(square).collect(), color), self.frame("draw_points")?)
    }
}
