package org.glesium;

/** Lowers a device to the abilities of a class of GPU, to test for hardware that you lack. */
public enum Profile {
    /** Nothing is lowered. */
    NATIVE,
    /** ES 2.0 with float textures and float blending. */
    ES2_FLOAT,
    /** ES 2.0 with no extensions. */
    ES2_RGBA8,
    /** Mali-400 and 450: half-precision arithmetic. */
    MALI_400,
    /** Raspberry Pi 0 to 3. */
    VIDEOCORE_IV,
    /** Vivante GC: short shaders and few uniforms. */
    VIVANTE,
    /** The least that the ES 2.0 specification allows. */
    ES2_MINIMUM,
    /** ES 2.0 with float textures that cannot be rendered to. */
    ES2_FLOAT_SAMPLED,
    /** ES 3.0 with no extensions: floats lie in integer textures. */
    ES3_MINIMUM,
    /** ES 2.0 with half-float textures and targets. */
    ES2_HALF
}
