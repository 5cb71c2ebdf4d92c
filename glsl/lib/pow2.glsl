// Exact powers of two. The exponent is a whole number; one far below the range gives zero.
#if INEXACT_EXP2
// exp2 is trusted only for results so small that rounding repairs them, and squaring does the rest.
#if HALF
#define POW2_TOP_DIGIT 16.0
#define POW2_MAX_DIGIT 3.0
#define POW2_MAX_DIGIT_INVERSE 0.125
#define POW2_MAX 63.0
#else
#define POW2_TOP_DIGIT 32.0
#define POW2_MAX_DIGIT 7.0
#define POW2_MAX_DIGIT_INVERSE 0.0078125
#define POW2_MAX 255.0
#endif

float pow2(float exponent) {
    float rest = min(abs(exponent), POW2_MAX);
    float top = floor(rest * (1.0 / POW2_TOP_DIGIT));
    rest -= top * POW2_TOP_DIGIT;
    float middle = floor(rest * 0.25);
    vec3 digits = vec3(top, middle, rest - 4.0 * middle);
    bool negative = exponent < 0.0;
    vec3 factors = floor(exp2(negative ? POW2_MAX_DIGIT - digits : digits) + 0.5);
    factors *= negative ? POW2_MAX_DIGIT_INVERSE : 1.0;
    float power = factors.x * factors.x;
#if !HALF
    power *= power;
#endif
    power = power * power * factors.y;
    power *= power;
    return power * power * factors.z;
}

vec4 pow2(vec4 exponents) {
    return vec4(pow2(exponents.x), pow2(exponents.y), pow2(exponents.z), pow2(exponents.w));
}
#else
float pow2(float exponent) {
    return exp2(exponent);
}

vec4 pow2(vec4 exponents) {
    return exp2(exponents);
}
#endif
