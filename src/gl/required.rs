//! The GL functions that are called through glow, which panics on one that did not load.

use super::Version;

const ALWAYS: (u32, u32) = (0, 0);

/// The ES and desktop versions from which some functions are called, or the extension that also leads to that.
struct Group {
    since: [(u32, u32); 2],
    extension: Option<&'static str>,
    names: &'static str,
}

const fn since(es: (u32, u32), desktop: (u32, u32), names: &'static str) -> Group {
    Group { since: [es, desktop], extension: None, names }
}

const FOR_DRAWING: [Group; 4] = [
    since(
        ALWAYS,
        ALWAYS,
        "ActiveTexture AttachShader BindAttribLocation BindBuffer BindFramebuffer BindTexture BlendFunc BufferData \
        CheckFramebufferStatus Clear ClearColor ColorMask CompileShader CreateProgram CreateShader DeleteBuffers \
        DeleteFramebuffers DeleteProgram DeleteShader DeleteTextures Disable DrawArrays Enable EnableVertexAttribArray \
        Finish Flush FramebufferTexture2D GenBuffers GenFramebuffers GenTextures GetActiveUniform GetError \
         GetIntegerv \
        GetProgramInfoLog GetProgramiv GetShaderInfoLog GetShaderiv GetUniformLocation LinkProgram ReadPixels Scissor \
        ShaderSource TexImage2D TexParameteri TexSubImage2D Uniform1f Uniform1i Uniform2f Uniform4fv UseProgram \
        VertexAttribPointer Viewport",
    ),
    since(
        (3, 0),
        (3, 0),
        "BindBufferRange BindVertexArray ClearBufferuiv DeleteVertexArrays GenVertexArrays GetStringi MapBufferRange \
         UnmapBuffer",
    ),
    since((3, 0), (3, 2), "ClientWaitSync DeleteSync FenceSync"),
    Group { extension: Some("GL_EXT_draw_buffers"), ..since((3, 0), ALWAYS, "DrawBuffers") },
];

/// What saves a host's state, and looks at its textures.
const FOR_HOSTS: [Group; 7] = [
    since(
        ALWAYS,
        ALWAYS,
        "BlendEquation BlendEquationSeparate BlendFuncSeparate DisableVertexAttribArray GetFloatv \
        GetFramebufferAttachmentParameteriv GetTexParameteriv GetVertexAttribPointerv GetVertexAttribiv IsEnabled \
        IsFramebuffer IsTexture PixelStorei",
    ),
    since((3, 0), (3, 0), "BindBufferBase GetIntegeri_v"),
    since((3, 1), ALWAYS, "GetTexLevelParameteriv"),
    since((3, 2), (3, 0), "ColorMaski Disablei Enablei"),
    since(Version::NEVER, ALWAYS, "PolygonMode"),
    Group { extension: Some("GL_ARB_sampler_objects"), ..since((3, 0), (3, 3), "BindSampler") },
    Group {
        extension: Some("GL_ARB_transform_feedback2"),
        ..since((3, 0), (4, 0), "PauseTransformFeedback ResumeTransformFeedback")
    },
];

/// Their names, without `gl`, for a context of `version` that `has` some extensions.
pub(super) fn functions(version: Version, borrowed: bool, has: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let groups = FOR_DRAWING.iter().chain(FOR_HOSTS.iter().filter(|_| borrowed));
    let applies =
        |group: &&Group| version.at_least(group.since[0], group.since[1]) || group.extension.is_some_and(&has);
    groups.filter(applies).flat_map(|group| group.names.split(' ')).collect()
}
