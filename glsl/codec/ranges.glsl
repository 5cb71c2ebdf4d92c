// What the generated `load` and `store` know of fixed point: see `fixed.glsl`.
#if FIXED_SOURCE
uniform vec4 source_range;
uniform float source_exponent;
#endif
#if FIXED_TARGET
uniform vec4 target_range;
uniform vec2 target_scale;
#endif
