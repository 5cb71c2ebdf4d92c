package org.glesium;

/** How {@link Images#blend} puts a source s onto a destination d, as RenderScript's replacement toolkit does. */
public enum BlendMode {
    /** {@code 0}. */
    CLEAR,
    /** {@code s}. */
    SRC,
    /** {@code d}. */
    DST,
    /** {@code s + d * (255 - s.a) / 256}. */
    SRC_OVER,
    /** {@code d + s * (255 - d.a) / 256}. */
    DST_OVER,
    /** {@code s * d.a / 256}. */
    SRC_IN,
    /** {@code d * s.a / 256}. */
    DST_IN,
    /** {@code s * (255 - d.a) / 256}. */
    SRC_OUT,
    /** {@code d * (255 - s.a) / 256}. */
    DST_OUT,
    /** {@code (s * d.a + d * (255 - s.a)) / 256}, with the alpha of {@code d}. */
    SRC_ATOP,
    /** {@code (d * s.a + s * (255 - d.a)) / 256}, with the alpha of {@code s}. */
    DST_ATOP,
    /** {@code s ^ d}, bit by bit. This is not Porter and Duff's. */
    XOR,
    /** {@code s * d / 256}. */
    MULTIPLY,
    /** {@code d + s}. */
    ADD,
    /** {@code d - s}. */
    SUBTRACT
}
