// Float built-ins that GLSL ES 1.00 lacks, or that drivers get wrong.
#define HALF_PI 1.5707963267948966
#define LN_2 0.6931471805599453

bool float_is_infinite(float x) {
    return abs(x) > max(LARGEST_FLOAT, opaque_zero);
}

float float_from_fixed(float high, float low, vec4 range, vec2 scale) {
    // `max` keeps a compiler from joining the two factors.
    return max(fixed_values(vec4(high), vec4(low), range).x * scale.x, -LARGEST_FLOAT) * scale.y;
}

float with_sign_of(float x, float size) {
    return x < 0.0 ? -size : size;
}

float byte_of(float whole) {
    return clamp(whole, 0.0, 255.0);
}

float exact_trunc(float x) {
    return with_sign_of(x, floor(abs(x)));
}

// Ties go to even. Adding a half first would itself round.
float exact_round(float x) {
    float whole = floor(abs(x)), rest = fract(abs(x));
    return with_sign_of(x, rest > 0.5 || (rest == 0.5 && fract(whole * 0.5) > 0.0) ? whole + 1.0 : whole);
}

float exact_exp2(float x) {
#if INEXACT_EXP2
    return x == floor(x) && abs(x) <= LARGEST_SHIFT + 1.0 ? pow2(x) : exp2(x);
#else
    return exp2(x);
#endif
}

float exact_log2(float x) {
    float estimate = log2(x), whole = floor(estimate + 0.5);
    return x == pow2(whole) ? whole : estimate;
}

// The quotient may be off by one, which would make mod(82.0, 41.0) give 41.
float safe_mod(float x, float y) {
    float rest = x - y * floor(x / y);
    float along = with_sign_of(y, rest);
    return along >= abs(y) ? rest - y : along < 0.0 ? rest + y : rest;
}

// GLSL leaves a base that is not positive undefined. Small whole exponents multiply out exactly.
float safe_pow(float x, float y) {
    float count = abs(y);
    vec4 set = fract(count * vec4(0.5, 0.25, 0.125, 0.0625));
    float second = x * x, fourth = second * second, eighth = fourth * fourth;
    float product = (set.x >= 0.5 ? x : 1.0) * (set.y >= 0.5 ? second : 1.0) * (set.z >= 0.5 ? fourth : 1.0)
        * (set.w >= 0.5 ? eighth : 1.0) * (count >= 16.0 ? eighth * eighth : 1.0);
    bool whole = count == floor(count);
    float size = x == 0.0 ? (y < 0.0 ? 1.0 / opaque_zero : 0.0) : exp2(y * log2(whole ? abs(x) : x));
    return whole && count < 32.0 ? (y < 0.0 ? 1.0 / product : product) : set.x >= 0.5 ? with_sign_of(x, size) : size;
}

float safe_atan(float y, float x) {
    vec2 size = abs(vec2(x, y));
    float angle = size.x == size.y ? (size.x > 0.0 ? 0.5 * HALF_PI : 0.0) : atan(min(size.x, size.y) / max(size.x, size.y));
    angle = size.y > size.x ? HALF_PI - angle : angle;
    return with_sign_of(y, x < 0.0 ? 2.0 * HALF_PI - angle : angle);
}

// Drivers' own asin and acos can be off by 0.0004.
float safe_asin(float x) {
    return safe_atan(x, sqrt((1.0 - x) * (1.0 + x)));
}

float safe_acos(float x) {
    return safe_atan(sqrt((1.0 - x) * (1.0 + x)), x);
}

// Near zero the textbook forms cancel, so a series in x * x takes over.
#define SERIES_LIMIT 0.25

float odd_series(float x, vec4 terms) {
    float square = x * x;
    return x + x * square * (terms.x + square * (terms.y + square * (terms.z + square * terms.w)));
}

float safe_cosh(float x) {
    float half_growth = exp(abs(x) - LN_2);
    return half_growth + 0.25 / half_growth;
}

float safe_sinh(float x) {
    float half_growth = exp(abs(x) - LN_2);
    float near = odd_series(x, vec4(0.16666667, 0.0083333333, 0.00019841270, 0.0));
    return abs(x) < SERIES_LIMIT ? near : with_sign_of(x, half_growth - 0.25 / half_growth);
}

float safe_tanh(float x) {
    float decay = exp(-2.0 * abs(x));
    float near = odd_series(x, vec4(-0.33333333, 0.13333333, -0.053968254, 0.021869489));
    return abs(x) < SERIES_LIMIT ? near : with_sign_of(x, abs(x) > 10.0 ? 1.0 : (1.0 - decay) / (1.0 + decay));
}

// Only exp of a negative number is taken, so nothing overflows.
float safe_sigmoid(float x) {
    float small = exp(-abs(x));
    return (x < 0.0 ? small : 1.0) / (1.0 + small);
}

// Past this, x * x might overflow, and the 1 beside it adds only a small correction.
#define LARGE_ARGUMENT 128.0

float safe_asinh(float x) {
    float size = abs(x), inverse = 0.5 / size;
    float far = size > LARGE_ARGUMENT ? log(size) + (LN_2 + inverse * inverse) : log(size + sqrt(x * x + 1.0));
    float near = odd_series(x, vec4(-0.16666667, 0.075, -0.044642857, 0.030381944));
    return size < SERIES_LIMIT ? near : with_sign_of(x, far);
}

float safe_acosh(float x) {
    float inverse = 0.5 / x;
    return x > LARGE_ARGUMENT ? log(x) + (LN_2 - inverse * inverse) : log(x + sqrt(x - 1.0) * sqrt(x + 1.0));
}

float safe_atanh(float x) {
    float near = odd_series(x, vec4(0.33333333, 0.2, 0.14285714, 0.11111111));
    return abs(x) < SERIES_LIMIT ? near : 0.5 * log((1.0 + x) / (1.0 - x));
}
