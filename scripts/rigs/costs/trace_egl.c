/* A libEGL.so.1 that writes down what a program draws. Every other symbol is found in the real library.
 *
 * Into the folder COST_FOLDER it writes N.vert and N.frag for each program, and a line of `draws` for each draw:
 *
 *   N  TARGET  FRAGMENTS  TRIPS...
 *
 * TRIPS has, for each loop of the source, its mean trips in a fragment. The command COST_INSTRUMENT makes a shader
 * that can count them; see loops.py. A draw with loops and over COST_LARGEST fragments is only counted.
 */
#define _GNU_SOURCE
#include <EGL/egl.h>
#include <GLES3/gl3.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHADERS = 1 << 16, TEXT_SIZE = 4096, SAMPLE_SIDE = 32 };

struct fragment_shader {
    int number, loops, writes_integers;
    bool was_drawn;
};

static struct fragment_shader shaders[MOST_SHADERS];

static void require(bool condition, const char *problem) {
    if (!condition) {
        fprintf(stderr, "error: the tracer %s\n", problem);
        _Exit(EXIT_FAILURE);
    }
}

static __eglMustCastToProperFunctionPointerType real(const char *name) {
    return ((PFNEGLGETPROCADDRESSPROC)dlsym(dlopen("libEGL-real.so", RTLD_NOW), "eglGetProcAddress"))(name);
}

#define GL(name) ((__typeof__(&gl##name))real("gl" #name))

static GLint integer(GLenum name) {
    GLint value;
    GL(GetIntegerv)(name, &value);
    return value;
}

static FILE *in_folder(int number, const char *name, const char *mode) {
    char path[TEXT_SIZE];
    snprintf(path, sizeof path, "%s/%.0d%s", getenv("COST_FOLDER"), number, name);
    FILE *file = fopen(path, mode);
    require(file, "cannot open a file in COST_FOLDER");
    return file;
}

static bool is_fragment(GLuint shader) {
    GLint type;
    GL(GetShaderiv)(shader, GL_SHADER_TYPE, &type);
    return type == GL_FRAGMENT_SHADER;
}

static void GL_APIENTRY shader_source(GLuint shader, GLsizei count, const GLchar *const *texts, const GLint *lengths) {
    static int total;
    GL(ShaderSource)(shader, count, texts, lengths);
    if (!is_fragment(shader)) {
        return;
    }
    require(shader < MOST_SHADERS, "has seen too many shaders");
    struct fragment_shader *own = &shaders[shader];
    *own = (struct fragment_shader){.number = ++total};
    FILE *file = in_folder(own->number, ".frag", "w");
    for (int index = 0; index < count; index++) {
        fwrite(texts[index], 1, lengths ? (size_t)lengths[index] : strlen(texts[index]), file);
    }
    fclose(file);

    char command[TEXT_SIZE], *counting = NULL;
    size_t capacity = 0;
    snprintf(command, sizeof command, "%s \"$COST_FOLDER/%d.frag\"", getenv("COST_INSTRUMENT"), own->number);
    FILE *answer = popen(command, "r");
    require(answer && fscanf(answer, "%d %d ", &own->loops, &own->writes_integers) == 2, "got no counting shader");
    require(getdelim(&counting, &capacity, '\0', answer) > 0, "got an empty counting shader");
    GL(ShaderSource)(shader, 1, (const GLchar *const *)&counting, NULL);
    free(counting);
    pclose(answer);
}

/* Saves the vertex shader too, the first time. */
static struct fragment_shader *fragment_shader_of(GLuint program) {
    GLuint attached[2];
    GL(GetAttachedShaders)(program, 2, NULL, attached);
    int fragment = is_fragment(attached[1]);
    struct fragment_shader *own = &shaders[attached[fragment]];
    if (!own->was_drawn) {
        static char source[16 * TEXT_SIZE];
        GL(GetShaderSource)(attached[1 - fragment], sizeof source, NULL, source);
        FILE *file = in_folder(own->number, ".vert", "w");
        fputs(source, file);
        fclose(file);
        own->was_drawn = true;
    }
    return own;
}

struct tally {
    double fragments, trips;
};

/* Repeats the draw in a target of its own, and adds up what its fragments wrote there. */
static struct tally tally_of(GLint first, GLsizei count, int width, int height, bool integers) {
    GLuint framebuffer, pixels, *read = calloc((size_t)width * height, 4 * sizeof *read);
    require(read, "ran out of memory");
    GL(GenFramebuffers)(1, &framebuffer);
    GL(GenRenderbuffers)(1, &pixels);
    GL(BindRenderbuffer)(GL_RENDERBUFFER, pixels);
    GL(RenderbufferStorage)(GL_RENDERBUFFER, integers ? GL_RGBA8UI : GL_RGBA8, width, height);
    GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(FramebufferRenderbuffer)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels);
    if (integers) {
        GL(ClearBufferuiv)(GL_COLOR, 0, read);
    } else {
        GL(ClearBufferfv)(GL_COLOR, 0, (const GLfloat[4]){0});
    }
    GL(Viewport)(0, 0, width, height);
    GL(DrawArrays)(GL_TRIANGLES, first, count);
    GL(ReadPixels)(0, 0, width, height, integers ? GL_RGBA_INTEGER : GL_RGBA, integers ? GL_UNSIGNED_INT : GL_UNSIGNED_BYTE, read);
    struct tally tally = {0};
    for (int at = 0; at < 4 * width * height; at++) {
        GLuint byte = integers ? read[at] : ((const GLubyte *)read)[at];
        tally.trips += at % 4 == 3 ? 0 : byte << 8 * (at % 4);
        tally.fragments += at % 4 == 3 && byte > 0;
    }
    GL(DeleteFramebuffers)(1, &framebuffer);
    GL(DeleteRenderbuffers)(1, &pixels);
    free(read);
    return tally;
}

static void set_enabled(GLenum capability, bool on) {
    (on ? GL(Enable) : GL(Disable))(capability);
}

static void write_counts(FILE *log, const struct fragment_shader *own, const GLint *viewport, GLint first, GLsizei count) {
    GLint framebuffer = integer(GL_FRAMEBUFFER_BINDING), mask[4];
    GLint counted = GL(GetUniformLocation)(integer(GL_CURRENT_PROGRAM), "cost_loop");
    bool blends = GL(IsEnabled)(GL_BLEND), scissored = GL(IsEnabled)(GL_SCISSOR_TEST);
    GL(GetIntegerv)(GL_COLOR_WRITEMASK, mask);
    GL(ColorMask)(1, 1, 1, 1);
    set_enabled(GL_BLEND, false);
    set_enabled(GL_SCISSOR_TEST, false);
    GL(Uniform1i)(counted, -1);
    fprintf(log, " %.0f", tally_of(first, count, viewport[2], viewport[3], own->writes_integers).fragments);
    for (int loop = 1; loop <= own->loops; loop++) {
        GL(Uniform1i)(counted, loop);
        // A small viewport samples the whole draw evenly, unless it misses every triangle.
        int width = viewport[2] < SAMPLE_SIDE ? viewport[2] : SAMPLE_SIDE;
        int height = viewport[3] < SAMPLE_SIDE ? viewport[3] : SAMPLE_SIDE;
        struct tally sample = tally_of(first, count, width, height, own->writes_integers);
        if (sample.fragments == 0) {
            sample = tally_of(first, count, viewport[2], viewport[3], own->writes_integers);
        }
        fprintf(log, " %f", sample.fragments > 0 ? sample.trips / sample.fragments : 0);
    }
    GL(Uniform1i)(counted, 0);
    GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    GL(Viewport)(viewport[0], viewport[1], viewport[2], viewport[3]);
    GL(ColorMask)(mask[0], mask[1], mask[2], mask[3]);
    set_enabled(GL_BLEND, blends);
    set_enabled(GL_SCISSOR_TEST, scissored);
}

static void GL_APIENTRY draw_arrays(GLenum mode, GLint first, GLsizei count) {
    require(mode == GL_TRIANGLES, "counts only triangles");
    const struct fragment_shader *own = fragment_shader_of(integer(GL_CURRENT_PROGRAM));
    GLint viewport[4], box[4], target;
    bool scissored = GL(IsEnabled)(GL_SCISSOR_TEST);
    GL(GetIntegerv)(GL_VIEWPORT, viewport);
    GL(GetIntegerv)(scissored ? GL_SCISSOR_BOX : GL_VIEWPORT, box);
    GL(GetFramebufferAttachmentParameteriv)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &target);
    // The pieces of a draw that was cut up for a watchdog count as that one draw.
    if (box[0] == viewport[0] && box[1] == viewport[1]) {
        FILE *log = in_folder(0, "draws", "a");
        fprintf(log, "%d %d", own->number, target);
        write_counts(log, own, viewport, first, count);
        fputc('\n', log);
        fclose(log);
    }
    if ((double)viewport[2] * viewport[3] <= atof(getenv("COST_LARGEST")) || own->loops == 0) {
        GL(DrawArrays)(mode, first, count);
    }
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *name) {
    if (strcmp(name, "glShaderSource") == 0) {
        return (__eglMustCastToProperFunctionPointerType)shader_source;
    }
    return strcmp(name, "glDrawArrays") == 0 ? (__eglMustCastToProperFunctionPointerType)draw_arrays : real(name);
}
