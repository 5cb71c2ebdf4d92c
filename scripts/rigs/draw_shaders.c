/* Compiles, links and draws each program named on the command line, and prints what the driver said.
 *
 *   draw_shaders FOLDER NAME...      reads FOLDER/NAME.vert and FOLDER/NAME.frag
 *
 * Low-end drivers compile at the first draw, and most report a failure nowhere but on standard
 * error. So this program passes no verdict; it prints lines of three tab-separated fields:
 *
 *   NAME  renderer|message|error|done  TEXT
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <GLES2/gl2ext.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SIDE = 16, TEXT_SIZE = 4096, SECONDS_PER_PROGRAM = 120 };

static const char *program_name = "-";

static void report(const char *kind, const char *text) {
    printf("%s\t%s\t", program_name, kind);
    for (; *text; text++) {
        putchar(*text == '\n' || *text == '\t' ? ' ' : *text);
    }
    putchar('\n');
    fflush(stdout);
}

static void require(bool condition, const char *problem) {
    if (!condition) {
        report("error", problem);
        _exit(EXIT_FAILURE);
    }
}

static void GL_APIENTRY on_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                                   const GLchar *text, const void *user) {
    (void)source, (void)id, (void)severity, (void)length, (void)user;
    report(type == GL_DEBUG_TYPE_ERROR_KHR ? "error" : "message", text);
}

static char *read_source(const char *folder, const char *extension) {
    char path[TEXT_SIZE];
    snprintf(path, sizeof path, "%s/%s.%s", folder, program_name, extension);
    FILE *file = fopen(path, "r");
    require(file, "a .vert or .frag file cannot be opened");
    char *text = NULL;
    size_t capacity = 0;
    require(getdelim(&text, &capacity, '\0', file) > 0, "a .vert or .frag file is empty");
    fclose(file);
    return text;
}

/* A compile error reaches on_message, and fails the link. */
static void attach_shader(GLuint program, GLenum stage, char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, (const GLchar *const *)&source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    free(source);
}

static GLuint new_texture(bool of_integers) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    if (of_integers) {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, SIDE, SIDE, 0, GL_RGBA_INTEGER, GL_UNSIGNED_INT, NULL);
    } else {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

/* A driver drops the code for an output that has no target. */
static void bind_targets(int count, bool of_integers) {
    GLuint framebuffer;
    GLenum attachments[count];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int index = 0; index < count; index++) {
        attachments[index] = GL_COLOR_ATTACHMENT0 + index;
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachments[index], GL_TEXTURE_2D, new_texture(of_integers), 0);
    }
    if (count > 1) {
        glDrawBuffers(count, attachments);
    }
    glViewport(0, 0, SIDE, SIDE);
    glDisable(GL_DITHER);
}

static void bind_attributes(GLuint program) {
    static const GLfloat triangle[] = {-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1};
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof triangle, triangle, GL_STATIC_DRAW);

    GLint count, size;
    GLenum type;
    char name[TEXT_SIZE];
    glGetProgramiv(program, GL_ACTIVE_ATTRIBUTES, &count);
    for (GLint index = 0; index < count; index++) {
        glGetActiveAttrib(program, index, sizeof name, NULL, &size, &type, name);
        GLint location = glGetAttribLocation(program, name);
        glVertexAttribPointer(location, 4, GL_FLOAT, GL_FALSE, 0, NULL);
        glEnableVertexAttribArray(location);
    }
}

/* Each sampler gets a texture of its own, because drivers specialise a shader for what is bound. */
static void bind_samplers(GLuint program) {
    GLint count, size, next_unit = 0;
    GLenum type;
    char name[TEXT_SIZE];
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    for (GLint index = 0; index < count; index++) {
        glGetActiveUniform(program, index, sizeof name, NULL, &size, &type, name);
        if (type != GL_SAMPLER_2D && type != GL_UNSIGNED_INT_SAMPLER_2D) {
            continue;
        }
        GLint units[size];
        for (GLint element = 0; element < size; element++) {
            units[element] = next_unit++;
            glActiveTexture(GL_TEXTURE0 + units[element]);
            new_texture(type != GL_SAMPLER_2D);
        }
        glUniform1iv(glGetUniformLocation(program, name), size, units);
    }
}

static void draw_program(const char *folder) {
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, read_source(folder, "vert"));
    char *fragment = read_source(folder, "frag");
    const char *definition = strstr(fragment, "#define TARGETS ");
    int targets = definition ? atoi(definition + strlen("#define TARGETS ")) : 1;
    bool writes_integers = strstr(fragment, "#define WRITES_BITS");
    attach_shader(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[TEXT_SIZE];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        report("error", log);
        return;
    }
    glUseProgram(program);
    bind_targets(targets, writes_integers);
    bind_attributes(program);
    bind_samplers(program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    /* Nothing executes under a shim, so glFinish could wait for ever. */
    glFlush();
}

/* A context for each program, or a driver's cache would leave a repeated shader unreported. */
static void enter_new_context(EGLDisplay display) {
    static const EGLint attributes[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_CONTEXT_FLAGS_KHR,
                                        EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "no ES 2.0 context");

    PFNGLDEBUGMESSAGECALLBACKKHRPROC set_callback = (void *)eglGetProcAddress("glDebugMessageCallbackKHR");
    PFNGLDEBUGMESSAGECONTROLKHRPROC control = (void *)eglGetProcAddress("glDebugMessageControlKHR");
    require(set_callback && control, "no KHR_debug");
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS_KHR);
    control(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
    set_callback(on_message, NULL);
    report("renderer", (const char *)glGetString(GL_RENDERER));
}

int main(int count, char **arguments) {
    if (count < 3) {
        fputs("usage: draw_shaders FOLDER NAME...\n", stderr);
        return 2;
    }
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    require(eglInitialize(display, NULL, NULL), "no EGL display");
    for (int index = 2; index < count; index++) {
        program_name = arguments[index];
        alarm(SECONDS_PER_PROGRAM);
        enter_new_context(display);
        draw_program(arguments[1]);
        report("done", "");
    }
    /* Tearing a context down waits for the chip. */
    _exit(EXIT_SUCCESS);
}
