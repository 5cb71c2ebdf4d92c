package org.glesium;

/** Which API a device computes with. */
public enum Backend {
    /** OpenGL ES where there is one, else desktop GL. Never the CPU. */
    AUTO,
    /** OpenGL ES 2.0 or later. */
    GLES,
    /** Desktop OpenGL 2.1 or later. */
    GL,
    /** The CPU, behind the same API. */
    CPU
}
