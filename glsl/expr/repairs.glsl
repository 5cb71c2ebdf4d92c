// The built-ins that some chips compute too coarsely, or over too short a range. The probe holds the chip's own
// against the series here, and says which are needed.
#define PI 3.141592653589793
#define LN_2 0.6931471805599453
#define LOG2_E 1.4426950408889634

#if SHORT_FLOOR && !HALF
// From 2^23 on, every single is whole.
float safe_floor(float x) {
    return abs(x) < 8388608.0 ? floor(x) : x;
}

float safe_ceil(float x) {
    return -safe_floor(-x);
}

float safe_fract(float x) {
    return x - safe_floor(x);
}
#else
#define safe_floor floor
#define safe_ceil ceil
#define safe_fract fract
#endif

// sin(x + phase * PI), by Taylor's series around the nearest zero.
float series_sin(float x, float phase) {
    float turns = safe_floor(x * (1.0 / PI) + (phase + 0.5));
    float rest = clamp(x - (turns - phase) * PI, -0.5 * PI, 0.5 * PI), square = rest * rest;
    float tail = 1.0 - square * (1.0 / 42.0) * (1.0 - square * (1.0 / 72.0) * (1.0 - square * (1.0 / 110.0)));
    float value = rest * (1.0 - square * (1.0 / 6.0) * (1.0 - square * 0.05 * tail));
    // The last term is NaN unless x is finite.
    return (safe_fract(turns * 0.5) > 0.25 ? -value : value) + x * opaque_zero;
}

// 2^fraction, from 0 to 1.
float series_exp2(float fraction) {
    float x = fraction * LN_2;
    float tail = 1.0 + x * 0.2 * (1.0 + x * (1.0 / 6.0) * (1.0 + x * (1.0 / 7.0) * (1.0 + x * 0.125)));
    return 1.0 + x * (1.0 + x * 0.5 * (1.0 + x * (1.0 / 3.0) * (1.0 + x * 0.25 * tail)));
}

#if COARSE_SIN
float safe_sin(float x) {
    return series_sin(x, 0.0);
}

#define absolute_sin safe_sin

float safe_cos(float x) {
    return series_sin(x, 0.5);
}
#else
// The error of a chip's sine is not relative, so near zero it can be all of the result.
float safe_sin(float x) {
    return abs(x) < 0.03125 ? x - x * (x * x * (1.0 / 6.0)) : sin(x);
}

#define absolute_sin sin
#define safe_cos cos
#endif

#if COARSE_EXP2
float safe_exp2(float x) {
    float held = max(x, -2.0 * LARGEST_SHIFT), whole = floor(held);
    return x < LARGEST_SHIFT + 2.0 ? series_exp2(held - whole) * pow2(whole) : x * (1.0 / opaque_zero);
}

// One step of Newton's method.
float safe_log2(float x) {
    float estimate = log2(x);
    return x == 1.0 ? 0.0 : abs(estimate) < LARGEST_SHIFT ? estimate + (x * safe_exp2(-estimate) - 1.0) * LOG2_E : estimate;
}

float safe_exp(float x) {
    return safe_exp2(x * LOG2_E);
}

float safe_log(float x) {
    return safe_log2(x) * LN_2;
}
#else
#define safe_exp2 exp2
#define safe_log2 log2
#define safe_exp exp
#define safe_log log
#endif
