//! What a device may give up for speed.

use crate::names::spelled;

/// Whether a device without float render targets may give up bits or range for speed. Other devices ignore it.
///
/// `docs/tensors.md` has the details, under *Accuracy*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Accuracy {
    /// Every float has the range of an `f32`. Only the number of its bits depends on the chip.
    #[default]
    Full,
    /// Products take floats as 16 bits with a scale, and their bounds say so. Where halves can be rendered to, uploads
    /// are in [`Storage::Half`](crate::Storage::Half).
    ///
    /// Kernels and operators compute in the chip's own floats, which in fp16 reach from 6.1e-5 to 65504.
    /// What is known not to fit is refused, and reading a result that overflowed logs a warning. A value that
    /// vanishes, or an overflow that a later step hides, goes unseen.
    Fast,
}

spelled!(Accuracy, "accuracy", { Full => "full", Fast => "fast" });
