//! Keeping or repeating elements, in order.

use std::ops::Range;

use crate::format::{View, element_count};
use crate::ops::Moves;
use crate::ops::stream::combine::{Combine, Fold};
use crate::ops::stream::search::Expand;
use crate::ops::stream::table::StreamAxis;
use crate::ops::stream::term::Test;
use crate::{Error, Result, Tensor};

/// The running sums of how often each element is repeated.
struct Repeats {
    sums: Tensor,
    /// The last sum in each tile: all that the host learns.
    ends: Vec<u32>,
}

impl Repeats {
    fn of(counts: &Tensor, test: Test) -> Result<Self> {
        let (device, len) = (&counts.device, counts.len());
        let fold = Fold { combine: Combine::IntegerSum, term: counts.term(test) };
        let checked = test == Test::None && counts.sum_magnitude(len).is_none();
        let sums = counts.running_sums(fold, StreamAxis::flat(len), counts.count_vector(len)?, true, checked)?;
        let (layout, one) = (sums.data.layout, |at| View::new(at, &[1], &[1]));
        let lasts: Vec<_> =
            (0..layout.tile_count()).map(|tile| sums.viewed(one(layout.tile_range(tile).end - 1))).collect();
        let (copy, spec) = (Moves { places: (0..lasts.len()).map(one).collect() }, counts.counts(&[lasts.len()])?);
        let repeats = Self { ends: device.quietly(|| device.apply(copy, &lasts, spec))?.to_vec()?, sums };
        element_count(&[repeats.total()]).map(|_| repeats)
    }

    fn total(&self) -> usize {
        self.ends.last().map_or(0, |&total| total as usize)
    }

    /// For each repeat, its element's index, or else how many repeats of that element come before it.
    fn expand(&self, ordinals: bool) -> Result<Tensor> {
        let (sums, choices) = (&self.sums, if ordinals { self.total() } else { self.sums.len() });
        let expanded = sums.device.apply(
            Expand { ends: self.ends.clone(), ordinals },
            &[sums.whole()],
            sums.count_vector(self.total())?,
        )?;
        Ok(expanded.at_most(Some(choices.saturating_sub(1) as f64)))
    }
}

impl Tensor {
    /// The elements where `mask` is not zero, in order, as NumPy's `self[mask != 0]`. It moves the stored bits.
    ///
    /// The mask has any type, and the shape of this tensor's first axes. Only the count is read back.
    ///
    /// ```
    /// let gpu = glesium::Device::new()?;
    /// let values = gpu.tensor([4], &[0.5, -1.0, f32::INFINITY, 2.0])?;
    /// let kept = values.compact(&gpu.tensor([4], &[1u8, 0, 1, 0])?)?;
    /// assert_eq!(kept.to_vec::<f32>()?, [0.5, f32::INFINITY]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the mask has another shape or device, or memory runs out.
    pub fn compact(&self, mask: &Self) -> Result<Self> {
        self.compact_with_indices(mask).map(|(kept, _)| kept)
    }

    /// As [`compact`](Self::compact), and the row-major position in `mask` of each element kept, as `u32`.
    ///
    /// # Errors
    /// As for [`compact`](Self::compact).
    pub fn compact_with_indices(&self, mask: &Self) -> Result<(Self, Self)> {
        self.device.check_same(&mask.device, "compact")?;
        mask.check_readable("compact")?;
        let Some(components) = self.shape.strip_prefix(&mask.shape[..]) else {
            return Err(Error::shapes(
                "compact",
                &self.shape,
                &mask.shape,
                "give the mask the shape of the first axes",
            ));
        };
        let monitor = self.device.monitor();
        let repeats = monitor.part(0.0, 0.3, || Repeats::of(&mask.without_halves()?, Test::NonZero))?;
        let shape = [&[repeats.total()], components].concat();
        element_count(&shape)?;
        let indices = monitor.part(0.3, 0.6, || repeats.expand(false))?;

        let (layout, ends) = (repeats.sums.data.layout, repeats.ends);
        drop(repeats.sums);
        let reach = move |run: Range<usize>| {
            let tile_of = |output: usize| layout.tile_range(ends.partition_point(|&end| end as usize <= output));
            tile_of(run.start).start..tile_of(run.end - 1).end
        };
        let axis = StreamAxis { outer: 1, len: mask.len(), inner: components.iter().product() };
        Ok((monitor.part(0.9, 0.1, || self.gather_within(axis, &indices, &shape, reach))?, indices))
    }

    /// Repeats each position as often as this tensor of `u32` says. For each output, gives that row-major position,
    /// and which of its repeats it is. Only the total is read back.
    #[cfg(feature = "kernel")]
    pub(crate) fn expand_counts(&self) -> Result<(Self, Self)> {
        let repeats = Repeats::of(self, Test::None)?;
        Ok((repeats.expand(false)?, repeats.expand(true)?))
    }
}
