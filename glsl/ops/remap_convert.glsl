// Takes a source cell to a target cell, applying the end of a product on the way:
// epilogue(alpha * value * gain + beta * addend).
#if FLOAT_SUMS
float times(float a, float b) {
    return a * b;
}

float plus(float a, float b) {
    return a + b;
}
#endif

uniform vec4 alpha;
// The origins are in the source's cells, in rows. One that starts far above its texture is clamped to its first row.
#if ADDEND
uniform sampler2D addend;
uniform vec2 addend_texel, addend_origin;
uniform vec4 beta;
#endif
#if GAIN
uniform sampler2D gain;
uniform vec2 gain_texel, gain_origin;
#endif

vec4 convert(vec4 cell, vec2 position) {
    Real value = load(cell);
#if SCALED || ADDEND || GAIN
    value = times(value, Real(alpha));
#endif
#if GAIN
    value = times(value, load(fetch_cell(gain, gain_texel, gain_origin, position)));
#endif
#if ADDEND
    value = plus(value, times(load(fetch_cell(addend, addend_texel, addend_origin, position)), Real(beta)));
#endif
#if EPILOGUE && FLOAT_SUMS
    return store(epilogue(value));
#elif EPILOGUE
    return epilogue(value);
#else
    return store(value);
#endif
}
