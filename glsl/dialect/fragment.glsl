// Lets GLSL ES 1.00 source run as GLSL ES 1.00 and 3.00, and as GLSL 1.20 and 3.30.
#ifdef GL_ES
#if HIGHP && (defined(GL_FRAGMENT_PRECISION_HIGH) || __VERSION__ >= 300)
precision highp float;
precision highp int;
precision highp sampler2D;
#else
precision mediump float;
precision mediump int;
precision mediump sampler2D;
#endif
#endif

#if __VERSION__ >= 130
#define texture2D texture
in vec2 v_position;
in vec4 v_params;
#ifdef WRITES_BITS
layout(location = 0) out uvec4 output_bits[TARGETS];
vec4 fragment_outputs[TARGETS];
#define main write_floats
#else
layout(location = 0) out vec4 fragment_outputs[TARGETS];
#endif
#define OUTPUT(i) fragment_outputs[i]
#else
varying vec2 v_position;
varying vec4 v_params;
#if TARGETS > 1
#define OUTPUT(i) gl_FragData[i]
#else
#define OUTPUT(i) gl_FragColor
#endif
#endif

// This fragment's whole-numbered position in its patch.
vec2 patch_position() {
    return floor(v_position);
}

// Four whole numbers that the plan attached to the patch.
vec4 patch_params() {
    return floor(v_params);
}

vec4 fetch(sampler2D sheet, vec2 inverse_size, vec2 texel) {
    return texture2D(sheet, (texel + 0.5) * inverse_size);
}
