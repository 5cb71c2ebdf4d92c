//! `TFLite_Detection_PostProcess`, on the host: boxes are decoded from their anchors, and those that overlap a better one are dropped.

use super::file::check_limit;
use super::table::damaged;
use crate::ops::boxes::{Corners, Suppression, sort_best_first};
use crate::tensor::network::layers::Ending;
use crate::{ElementType, Error, ErrorKind, Result, Tensor};

/// Suppression takes time for each candidate and each box that is kept.
const MAX_DETECTIONS: usize = 1 << 14;
const DETECTIONS_PER_CLASS: f32 = 100.0;

#[derive(Clone, Copy)]
struct Candidate {
    anchor: usize,
    class: usize,
    score: f32,
}

pub(super) struct Detector {
    /// The centre's y and x, the height and the width of each.
    anchors: Vec<f32>,
    /// What the four numbers of an encoded box are divided by.
    scales: [f32; 4],
    classes: usize,
    most_boxes: usize,
    classes_of_a_box: usize,
    /// If there is one, each class is suppressed by itself and keeps so many.
    most_of_a_class: Option<usize>,
    suppression: Suppression,
}

impl Detector {
    pub fn new(options: &[u8], boxes: &Tensor, scores: &Tensor, anchors: Vec<f32>) -> Result<Self> {
        let given = |name: &str| super::flex::number(options, name);
        let number = |name: &str| given(name).ok_or_else(|| damaged(format_args!("it lacks the option {name}")));
        let is_regular = given("use_regular_nms").is_some_and(|flag| flag != 0.0);
        let detector = Self {
            anchors,
            scales: [number("y_scale")?, number("x_scale")?, number("h_scale")?, number("w_scale")?],
            classes: number("num_classes")? as usize,
            most_boxes: number("max_detections")? as usize,
            classes_of_a_box: number("max_classes_per_detection")? as usize,
            most_of_a_class: is_regular.then(|| given("detections_per_class").unwrap_or(DETECTIONS_PER_CLASS) as usize),
            suppression: Suppression {
                least_score: number("nms_score_threshold")?,
                most_overlap: number("nms_iou_threshold")?,
            },
        };
        check_limit(detector.room(), MAX_DETECTIONS, "detections")?;
        let fits = match (boxes.shape(), scores.shape()) {
            // The first column may be the background's.
            (&[1, count, width], &[1, rows, columns]) => {
                width >= 4
                    && count == rows
                    && 4 * count == detector.anchors.len()
                    && matches!(columns.checked_sub(detector.classes), Some(0 | 1))
            }
            _ => false,
        };
        if !fits || [boxes, scores].iter().any(|input| input.element_type() != ElementType::F32) {
            let (boxes, scores) = (boxes.shape(), scores.shape());
            return Err(damaged(format_args!(
                "boxes of shape {boxes:?} and scores of shape {scores:?} do not fit its anchors and classes"
            )));
        }
        let overlaps = detector.suppression.most_overlap > 0.0 && detector.suppression.most_overlap <= 1.0;
        if detector.room() == 0
            || detector.classes == 0
            || !overlaps
            || !detector.scales.iter().all(|scale| scale.is_normal())
        {
            return Err(damaged("its options are out of range"));
        }
        Ok(detector)
    }

    fn room(&self) -> usize {
        self.most_boxes.saturating_mul(self.classes_of_a_box)
    }

    /// Of the boxes, their classes, their scores and their number.
    pub fn result_shapes(&self) -> [Vec<usize>; 4] {
        [vec![1, self.room(), 4], vec![1, self.room()], vec![1, self.room()], vec![1]]
    }

    pub fn run(&self, boxes: &Tensor, scores: &Tensor) -> Result<Vec<Tensor>> {
        let (device, width, columns) = (boxes.device(), boxes.shape()[2], scores.shape()[2]);
        let (boxes, scores) = (boxes.to_vec::<f32>()?, scores.to_vec::<f32>()?);
        if boxes.iter().chain(&scores).any(|value| value.is_nan()) {
            return Err(Error::new(ErrorKind::NotFinite, "a box or a score is NaN; check the model's input"));
        }
        let corners = |anchor: usize| self.decoded(&boxes[anchor * width..], &self.anchors[anchor * 4..]);
        let candidate =
            |anchor, class| Candidate { anchor, class, score: scores[(anchor + 1) * columns - self.classes + class] };
        let (anchors, mut found) = (0..self.anchors.len() / 4, Vec::new());
        let count = if let Some(most) = self.most_of_a_class {
            for class in 0..self.classes {
                let all = anchors.clone().map(|anchor| candidate(anchor, class));
                found.extend(self.survivors(all, most.min(self.most_boxes), &corners));
                sort_best_first(&mut found, |candidate| candidate.score);
                found.truncate(self.most_boxes);
            }
            found.len()
        } else {
            let classes = |anchor| (0..self.classes).map(move |class| candidate(anchor, class));
            let best = anchors.filter_map(|anchor| {
                classes(anchor).reduce(|best, next| if next.score > best.score { next } else { best })
            });
            let kept = self.survivors(best, self.most_boxes, &corners);
            for Candidate { anchor, .. } in &kept {
                let mut ranked = Vec::from_iter(classes(*anchor));
                sort_best_first(&mut ranked, |candidate| candidate.score);
                found.extend(ranked.into_iter().take(self.classes_of_a_box));
            }
            kept.len()
        };

        let mut results = self.result_shapes().map(|shape| vec![0.0; shape.iter().product()]);
        for (at, Candidate { anchor, class, score }) in found.into_iter().enumerate() {
            results[0][4 * at..][..4].copy_from_slice(&corners(anchor));
            (results[1][at], results[2][at]) = (class as f32, score);
        }
        results[3][0] = count as f32;
        self.result_shapes()
            .iter()
            .zip(&results)
            .map(|(shape, values)| Ending::REAL.constant(device, shape, values))
            .collect()
    }

    fn decoded(&self, code: &[f32], anchor: &[f32]) -> Corners {
        let [[top, bottom], [left, right]] = [0, 1].map(|axis| {
            let centre = code[axis] / self.scales[axis] * anchor[axis + 2] + anchor[axis];
            let half = 0.5 * (code[axis + 2] / self.scales[axis + 2]).exp() * anchor[axis + 2];
            [centre - half, centre + half]
        });
        [top, left, bottom, right]
    }

    /// `all` has one candidate for each anchor.
    fn survivors(
        &self,
        all: impl Iterator<Item = Candidate>,
        most: usize,
        corners: &dyn Fn(usize) -> Corners,
    ) -> Vec<Candidate> {
        let all = Vec::from_iter(all);
        let scores = Vec::from_iter(all.iter().map(|candidate| candidate.score));
        self.suppression.survivors(&scores, most, corners).into_iter().map(|anchor| all[anchor]).collect()
    }
}
