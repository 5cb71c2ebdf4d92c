package org.glesium;

/** How {@link Images#resize} weighs the old pixels. */
public enum ResizeFilter {
    /** The pixel under the new one's centre. */
    NEAREST,
    /** Pillow's bilinear filter, which widens when shrinking. */
    BILINEAR,
    /** Each pixel by how much of it the new one covers. */
    AREA,
    /** Pillow's box filter. */
    BOX,
    /** The two nearest pixels on each axis, as in TensorFlow and OpenCV. */
    BILINEAR_ALIASED,
    /** Pillow's bicubic filter. */
    BICUBIC
}
