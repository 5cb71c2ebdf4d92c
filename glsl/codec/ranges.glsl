// What the generated `load` and `store` know of fixed point and halves: see `fixed.glsl` and `half.glsl`.
#if SCALED_SOURCE
uniform vec4 source_range;
uniform float source_exponent;
#endif
#if SCALED_TARGET
uniform vec4 target_range;
uniform vec2 target_scale;
#endif
