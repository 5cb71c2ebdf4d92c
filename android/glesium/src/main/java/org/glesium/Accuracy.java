package org.glesium;

/** Whether a chip with less than single precision may give up range for speed. Other devices ignore it. */
public enum Accuracy {
    /** Every float has the range of a Java {@code float}. Only the number of its bits depends on the chip. */
    FULL,
    /**
     * Kernels and operators compute in the chip's own floats, which in half precision end at 65504. What is known
     * not to fit is refused, and reading a result that overflowed logs a warning.
     */
    FAST
}
