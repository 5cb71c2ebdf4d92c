package org.glesium;

/** What a tensor's elements are. */
public enum ElementType {
    // The order is that of the native library's codes.

    /** {@code float}. */
    F32,
    /** {@code int}. */
    I32,
    /** {@code int}, taken as unsigned. */
    U32,
    /** {@code byte}, taken as unsigned. */
    U8
}
