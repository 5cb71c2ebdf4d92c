package org.glesium;

/** Whether a device without float render targets may give up bits or range for speed. Other devices ignore it. */
public enum Accuracy {
    /** Every float has the range of a Java {@code float}. Only the number of its bits depends on the chip. */
    FULL,
    /**
     * Products take floats as 16 bits with a scale, and where halves can be rendered to, uploads are halves.
     * Kernels and operators compute in the chip's own floats, which in half precision end at 65504. What is known
     * not to fit is refused, and reading a result that overflowed logs a warning.
     */
    FAST
}
