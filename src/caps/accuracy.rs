//! What a device may give up for speed.

use crate::names::spelled;

/// Whether a chip with less than single precision may give up range for speed. Other devices ignore it.
///
/// `docs/kernels.md` has the details, under *Floats*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Accuracy {
    /// Every float has the range of an `f32`. Only the number of its bits depends on the chip.
    #[default]
    Full,
    /// Kernels and operators compute in the chip's own floats, which in fp16 reach from 6.1e-5 to 65504.
    ///
    /// What is known not to fit is refused, and reading a result that overflowed logs a warning. A value that
    /// vanishes, or an overflow that a later step hides, goes unseen.
    Fast,
}

spelled!(Accuracy, "accuracy", { Full => "full", Fast => "fast" });
