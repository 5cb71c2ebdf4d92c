// The operations of the test dialect, in GLSL ES 3.20. They are repeated for each size of vector,
// with REAL, BITS and WHOLE standing for its float, uint and int types.

// 1 where the value is neither zero, subnormal, infinite nor NaN.
BITS rig_is_normal(BITS bits) {
    BITS field = bits & 0x7F800000u;
    return min(min(field, field ^ 0x7F800000u), 1u);
}

#if RIG_HALF
// Drops the low thirteen bits, flushes what lies below fp16's normal range, and overflows to infinity.
REAL rig_narrow(REAL x) {
    BITS bits = floatBitsToUint(x);
    BITS size = bits & 0x7FFFE000u;
    size *= (0x387FFFFFu - size) >> 31;
    size = max(size, ((0x477FFFFFu - size) >> 31) * 0x7F800000u);
    return uintBitsToFloat(size | (bits & 0x80000000u));
}

// Constants and uniforms are converted by the driver, which rounds to nearest.
REAL rig_given(REAL x) {
    BITS bits = floatBitsToUint(x);
    return rig_narrow(uintBitsToFloat(bits + (0xFFFu + ((bits >> 13) & 1u)) * rig_is_normal(bits)));
}
#else
REAL rig_narrow(REAL x) { return x; }
REAL rig_given(REAL x) { return x; }
#endif

// Knuth's two-sum gives the rounding error, whose sign says whether the sum was rounded away from zero.
REAL rig_add(REAL a, REAL b) {
    precise REAL sum = a + b;
    precise REAL part = sum - a;
    precise REAL error = (a - (sum - part)) + (b - part);
    BITS bits = floatBitsToUint(sum);
    BITS error_bits = floatBitsToUint(error);
    BITS too_big = ((bits ^ error_bits) >> 31) & rig_is_normal(bits) & rig_is_normal(error_bits);
    return rig_narrow(uintBitsToFloat(bits - too_big));
}

REAL rig_subtract(REAL a, REAL b) { return rig_add(a, -b); }

#if RIG_HALF
// A single holds the product of two halves exactly.
REAL rig_multiply(REAL a, REAL b) { return rig_narrow(a * b); }
#else
// The low 32 bits of the mantissas' exact product say whether the product was rounded away from zero.
REAL rig_multiply(REAL a, REAL b) {
    precise REAL product = a * b;
    BITS x = floatBitsToUint(a), y = floatBitsToUint(b), bits = floatBitsToUint(product);
    BITS shift = ((bits >> 23) - (x >> 23) - (y >> 23) + 150u) & 31u;
    BITS exact = ((x & 0x7FFFFFu) | 0x800000u) * ((y & 0x7FFFFFu) | 0x800000u);
    BITS too_big = (exact - (((bits & 0x7FFFFFu) | 0x800000u) << shift)) >> 31;
    #if RIG_QUIRKS
    // Zero times anything is zero.
    bits &= ~(0x7FFFFFFFu * (1u - min(min(x & 0x7F800000u, y & 0x7F800000u), 1u)));
#endif
    return uintBitsToFloat(bits - (too_big & rig_is_normal(bits)));
}
#endif

// As on the chips, division multiplies by a reciprocal.
REAL rig_divide(REAL a, REAL b) { return rig_multiply(a, rig_narrow(1.0 / b)); }

// Moves a result by a few units in its last place, up or down by the parity of `coin`.
REAL rig_nudge(REAL x, REAL coin) {
    BITS bits = floatBitsToUint(rig_narrow(x));
    BITS down = BITS(bitCount(floatBitsToUint(coin))) & 1u;
    return rig_narrow(uintBitsToFloat(bits + rig_is_normal(bits) * (1u - 2u * down) * RIG_NUDGE));
}

REAL rig_exp2(REAL x) { return rig_nudge(exp2(x), x); }
REAL rig_log2(REAL x) { return rig_nudge(log2(x), x); }
REAL rig_exp(REAL x) { return rig_exp2(rig_multiply(x, rig_given(REAL(1.44269504)))); }
REAL rig_log(REAL x) { return rig_multiply(rig_log2(x), rig_given(REAL(0.69314718))); }
REAL rig_pow(REAL x, REAL y) { return rig_exp2(rig_multiply(rig_log2(x), y)); }
#if RIG_QUIRKS
// As Mesa has it: through an integer, which is 0 for what does not fit, and then one less if that was too much.
REAL rig_floor(REAL x) {
    BITS fits = ((floatBitsToUint(x) & 0x7FFFFFFFu) - 0x4F000000u) >> 31;
    REAL whole = trunc(uintBitsToFloat(floatBitsToUint(x) * fits));
    return whole - (1.0 - step(whole, x));
}

// Five terms of Taylor's series, over a whole turn.
REAL rig_sin(REAL x) {
    x = (fract(x * 0.15915494 + 0.5) - 0.5) * 6.2831853;
    REAL square = x * x;
    return x * (1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0 * (1.0 - square / 72.0))));
}

REAL rig_cos(REAL x) { return rig_sin(x + 1.5707963); }
#else
REAL rig_floor(REAL x) { return floor(x); }
REAL rig_sin(REAL x) { return rig_narrow(sin(x)); }
REAL rig_cos(REAL x) { return rig_narrow(cos(x)); }
#endif

REAL rig_ceil(REAL x) { return -rig_floor(-x); }
REAL rig_fract(REAL x) { return rig_subtract(x, rig_floor(x)); }
REAL rig_mod(REAL x, REAL y) { return rig_subtract(x, rig_multiply(y, floor(rig_divide(x, y)))); }
REAL rig_mix(REAL x, REAL y, REAL t) { return rig_add(rig_multiply(x, rig_subtract(REAL(1.0), t)), rig_multiply(y, t)); }

WHOLE rig_add(WHOLE a, WHOLE b) { return a + b; }
WHOLE rig_subtract(WHOLE a, WHOLE b) { return a - b; }
WHOLE rig_multiply(WHOLE a, WHOLE b) { return a * b; }
WHOLE rig_divide(WHOLE a, WHOLE b) { return a / b; }

#if SIZE == 1
float rig_total(float x) { return x; }
#else
#if SIZE == 2
float rig_total(vec2 x) { return rig_add(x.x, x.y); }
#elif SIZE == 3
float rig_total(vec3 x) { return rig_add(rig_total(x.xy), x.z); }
#else
float rig_total(vec4 x) { return rig_add(rig_total(x.xyz), x.w); }
#endif

#define WITH_A_SCALAR(name, Vector, Scalar) \
    Vector name(Vector a, Scalar b) { return name(a, Vector(b)); } \
    Vector name(Scalar a, Vector b) { return name(Vector(a), b); }
WITH_A_SCALAR(rig_add, REAL, float) WITH_A_SCALAR(rig_add, WHOLE, int)
WITH_A_SCALAR(rig_subtract, REAL, float) WITH_A_SCALAR(rig_subtract, WHOLE, int)
WITH_A_SCALAR(rig_multiply, REAL, float) WITH_A_SCALAR(rig_multiply, WHOLE, int)
WITH_A_SCALAR(rig_divide, REAL, float) WITH_A_SCALAR(rig_divide, WHOLE, int)
WITH_A_SCALAR(rig_mod, REAL, float)
REAL rig_mix(REAL x, REAL y, float t) { return rig_mix(x, y, REAL(t)); }
#endif

float rig_dot(REAL a, REAL b) { return rig_total(rig_multiply(a, b)); }
