/* A libEGL.so.1 that makes every ANGLE context a strict OpenGL ES 2.0 one.
 *
 * It is linked against ANGLE's libEGL.so, so every other symbol is found there.
 */
#define _GNU_SOURCE
#include <EGL/egl.h>
#include <dlfcn.h>
#include <stddef.h>

enum {
    /* False: give the version that was asked for, not the newest that is compatible with it. */
    CONTEXT_OPENGL_BACKWARDS_COMPATIBLE_ANGLE = 0x3483,
    /* True: enforce Appendix A of GLSL ES 1.00, and enable no optional extension. */
    CONTEXT_WEBGL_COMPATIBILITY_ANGLE = 0x33AC,
};

EGLContext eglCreateContext(EGLDisplay display, EGLConfig config, EGLContext share, const EGLint *wanted) {
    static const EGLint strict[] = {
        EGL_CONTEXT_CLIENT_VERSION, 2,
        CONTEXT_OPENGL_BACKWARDS_COMPATIBLE_ANGLE, EGL_FALSE,
        CONTEXT_WEBGL_COMPATIBILITY_ANGLE, EGL_TRUE,
        EGL_NONE,
    };
    (void)wanted;
    PFNEGLCREATECONTEXTPROC create = (PFNEGLCREATECONTEXTPROC)dlsym(dlopen("libEGL.so", RTLD_NOW), "eglCreateContext");
    return create(display, config, share, strict);
}
