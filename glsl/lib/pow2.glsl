// Exact powers of two. The exponent is a whole number, at most 127; one far below the range gives zero.
#if INEXACT_EXP2 && HALF
// exp2 is trusted only for results so small that rounding repairs them, and squaring does the rest.
float pow2(float exponent) {
    float rest = min(abs(exponent), 63.0);
    float top = floor(rest * 0.0625);
    rest -= top * 16.0;
    float middle = floor(rest * 0.25);
    vec3 digits = vec3(top, middle, rest - 4.0 * middle);
    bool negative = exponent < 0.0;
    vec3 factors = floor(exp2(negative ? 3.0 - digits : digits) + 0.5);
    factors *= negative ? 0.125 : 1.0;
    float power = factors.x * factors.x;
    power = power * power * factors.y;
    power *= power;
    return power * power * factors.z;
}

vec4 pow2(vec4 exponents) {
    return vec4(pow2(exponents.x), pow2(exponents.y), pow2(exponents.z), pow2(exponents.w));
}
#elif INEXACT_EXP2
// With `opaque_zero` the compiler cannot know the signs below, so `abs` keeps it from reassociating.

// Adding a number 1.5 * 2^18 times as big, and taking it away again, rounds an estimate to five bits.
// The estimate is first raised by 2^-7, so that a chip that truncates lands on the same power of two.
#define REPAIRED_EXP2(Type) Type repaired_exp2(Type exponent) { Type estimate = exp2(exponent); Type big = abs(estimate * (393216.0 + opaque_zero)); return abs(estimate * (1.0078125 + opaque_zero) + big) - big; }
REPAIRED_EXP2(vec2)
REPAIRED_EXP2(vec4)

// In two halves, so that the big number stays in range.
float pow2(float exponent) {
    vec2 halves = repaired_exp2(floor(exponent * 0.5 + vec2(0.25, 0.75)));
    return halves.x * halves.y;
}

vec4 pow2(vec4 exponents) {
    return repaired_exp2(floor(exponents * 0.5 + 0.25)) * repaired_exp2(floor(exponents * 0.5 + 0.75));
}
#else
float pow2(float exponent) {
    return exp2(exponent);
}

vec4 pow2(vec4 exponents) {
    return exp2(exponents);
}
#endif

// The same for exponents of at most 108, each given a half too high, to within a hundredth.
#if INEXACT_EXP2 && !HALF
#define pow2_below(raised) repaired_exp2(raised - 0.5)
#else
#define pow2_below(raised) pow2(floor(raised))
#endif
