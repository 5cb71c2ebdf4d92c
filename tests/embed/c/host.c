#include "host.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "the test's host could not %s\n", what);
        exit(1);
    }
}

void host_open(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_ES_API), "start EGL");
    const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    require(context && eglMakeCurrent(display, NULL, NULL, context), "make a context");
}

void host_close(void) {
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext context = eglGetCurrentContext();
    eglMakeCurrent(display, NULL, NULL, EGL_NO_CONTEXT);
    require(eglDestroyContext(display, context), "destroy its context");
}

uint32_t host_texture(int width, int height) {
    uint8_t bytes[1024];
    require(4 * width * height <= (int)sizeof bytes, "make so large a texture");
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = HOST_BYTE(i);
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
    return texture;
}

uint32_t host_external_texture(uint32_t texture) {
    const EGLAttrib keep[] = {EGL_IMAGE_PRESERVED, EGL_TRUE, EGL_NONE};
    EGLImage image = eglCreateImage(eglGetCurrentDisplay(), eglGetCurrentContext(), EGL_GL_TEXTURE_2D,
                                    (EGLClientBuffer)(uintptr_t)texture, keep);
    require(image != EGL_NO_IMAGE, "make an EGLImage");
    GLuint external;
    glGenTextures(1, &external);
    glBindTexture(GL_TEXTURE_EXTERNAL_OES, external);
    ((PFNGLEGLIMAGETARGETTEXTURE2DOESPROC)eglGetProcAddress("glEGLImageTargetTexture2DOES"))(
        GL_TEXTURE_EXTERNAL_OES, image);
    eglDestroyImage(eglGetCurrentDisplay(), image);
    return external;
}

uint32_t host_framebuffer(uint32_t texture) {
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return framebuffer;
}

uint32_t host_pixel(uint32_t texture, int x, int y) {
    GLuint framebuffer = host_framebuffer(texture);
    uint8_t rgba[4] = {0};
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    glDeleteFramebuffers(1, &framebuffer);
    return rgba[0] | rgba[1] << 8 | rgba[2] << 16 | (uint32_t)rgba[3] << 24;
}

void host_disturb(void) {
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_ZERO);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 0, 0);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
}

int host_is_disturbed(void) {
    GLboolean mask[4];
    GLint box[4];
    glGetBooleanv(GL_COLOR_WRITEMASK, mask);
    glGetIntegerv(GL_SCISSOR_BOX, box);
    return glIsEnabled(GL_BLEND) && glIsEnabled(GL_SCISSOR_TEST) && !mask[0] && !box[2] &&
           glGetError() == GL_NO_ERROR;
}
