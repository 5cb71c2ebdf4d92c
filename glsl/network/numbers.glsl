// What layers compute with. A value is always a vec4: four floats, one wide number, or four 8-bit codes as floats.
#define NUMBERS_FLOATS 0
#define NUMBERS_WORDS 1
#define NUMBERS_BYTES 2

#if NUMBERS == NUMBERS_WORDS
#define ZERO WIDE_ZERO
#define LOWEST vec4(-1.0, 128.0, 0.0, 1.0)
#define add plus
#define multiply times
#define settle wide_normalize
#define store finished

vec4 load(vec4 texel, float zero) {
    return wide_from_word(texel);
}

vec4 larger(vec4 a, vec4 b) {
    return wide_is_nan(b) || wide_gap(a, b) < 0.0 ? b : a;
}
#else
#define ZERO vec4(0.0)
#define add(a, b) ((a) + (b))
#define multiply(a, b) ((a) * (b))
#define settle(value) (value)
#endif

#if NUMBERS == NUMBERS_FLOATS
#define LOWEST vec4(-1.0 / opaque_zero)
#define store finished

vec4 load(vec4 texel, float zero) {
    return texel;
}

float larger_lane(float a, float b) {
    return float_is_nan(a) ? a : (float_is_nan(b) ? b : max(a, b));
}

vec4 larger(vec4 a, vec4 b) {
    return vec4(larger_lane(a.x, b.x), larger_lane(a.y, b.y), larger_lane(a.z, b.z), larger_lane(a.w, b.w));
}
#elif NUMBERS == NUMBERS_BYTES
#define LOWEST vec4(-256.0)
#define larger max
uniform float steps_in_unit; // of the result, in one unit of a value
uniform float result_zero;   // its code for zero
uniform vec2 result_limits;  // its least and most steps from that

// Steps from the code for zero. Singles need no rounding: the error is far below a step.
vec4 load(vec4 texel, float zero) {
#if HALF
    return to_bytes(texel) - zero;
#else
    return texel * 255.0 - zero;
#endif
}

vec4 store(vec4 value) {
    return from_bytes(floor(clamp(value * steps_in_unit, result_limits.x, result_limits.y) + 0.5) + result_zero);
}
#endif
