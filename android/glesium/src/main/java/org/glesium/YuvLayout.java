package org.glesium;

/** How the bytes of a YUV frame lie. */
public enum YuvLayout {
    /** Rows of Y, then half as many of U and V in turn. */
    NV12,
    /** The same, with V first. */
    NV21,
    /** Rows of Y, then a plane of U and one of V. */
    I420,
    /** The same, with V first. */
    YV12,
    /** Y, U, Y and V for each two pixels of a row. */
    YUYV,
    /** U, Y, V and Y. */
    UYVY
}
