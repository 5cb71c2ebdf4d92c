// Activations, on floats and on normalized wide numbers. NaN stays NaN.
#define ACTIVATION_NONE 0
#define ACTIVATION_CLAMP 1
#define ACTIVATION_SIGMOID 2
#define ACTIVATION_TANH 3

#if ACTIVATION == ACTIVATION_CLAMP
uniform vec4 clamp_low;
uniform vec4 clamp_high;
#endif

// Only exp of a negative number is taken, so nothing overflows.
float sigmoid_of(float x) {
    float small = exp(-min(abs(x), 80.0));
    return (x < 0.0 ? small : 1.0) / (1.0 + small);
}

// tanh(x) / x near zero, where the closed form cancels.
float tanh_slope(float x) {
    float square = x * x;
    return 1.0 + square * (square * (2.0 / 15.0) - 1.0 / 3.0);
}

float tanh_of(float x) {
    float small = exp(-2.0 * min(abs(x), 16.0));
    return sign(x) * (1.0 - small) / (1.0 + small);
}

#if NATIVE_FLOATS
float activate(float x) {
#if ACTIVATION == ACTIVATION_CLAMP
    float result = x < clamp_low.x ? clamp_low.x : (x > clamp_high.x ? clamp_high.x : x);
#elif ACTIVATION == ACTIVATION_SIGMOID
    float result = sigmoid_of(x);
#elif ACTIVATION == ACTIVATION_TANH
    float result = abs(x) < 0.125 ? x * tanh_slope(x) : tanh_of(x);
#else
    float result = x;
#endif
    return float_is_nan(x) ? x : result;
}
#else
// Orders normalized numbers other than NaN by exponent first; infinities lie beyond all others.
float wide_rank(vec4 value) {
    return sign(value.x) * (wide_is_special(value) > 0.5 ? 1500.0 : value.y - WIDE_ZERO_EXPONENT);
}

bool wide_less(vec4 a, vec4 b) {
    float gap = wide_rank(a) - wide_rank(b);
    return (gap == 0.0 ? a.x - b.x : gap) < 0.0;
}

vec4 activate(vec4 value) {
#if ACTIVATION == ACTIVATION_CLAMP
    vec4 result = wide_less(value, clamp_low) ? clamp_low : (wide_less(clamp_high, value) ? clamp_high : value);
#elif ACTIVATION == ACTIVATION_NONE
    vec4 result = value;
#else
    float x = value.x * pow2(wide_is_special(value) > 0.5 ? 7.0 : min(value.y, 7.0));
#if ACTIVATION == ACTIVATION_SIGMOID
    vec2 number = vec2(sigmoid_of(x), 0.0);
#else
    vec2 number = abs(x) < 0.125 ? vec2(value.x * tanh_slope(x), value.y) : vec2(tanh_of(x), 0.0);
#endif
    vec4 result = vec4(number, 0.0, 0.0);
#endif
    return value.z * value.w > 0.5 ? value : result;
}
#endif
