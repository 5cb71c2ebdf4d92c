// Float built-ins that GLSL ES 1.00 lacks, or that drivers get wrong.
#define HALF_PI 1.5707963267948966

bool float_is_infinite(float x) {
    return abs(x) > max(LARGEST_FLOAT, opaque_zero);
}

float float_from_fixed(float value, vec2 scale) {
    // `max` keeps a compiler from joining the two factors.
    return max(value * scale.x, -LARGEST_FLOAT) * scale.y;
}

// Chips multiply by the inverse, which vanishes for the largest singles.
float safe_divide(float x, float y) {
    float scale = abs(y) > 0.25 * LARGEST_FLOAT ? 0.25 : 1.0;
    return (x * scale) / (y * scale);
}

float with_sign_of(float x, float size) {
    return x < 0.0 ? -size : size;
}

float byte_of(float whole) {
    return clamp(whole, 0.0, 255.0);
}

float exact_trunc(float x) {
    return with_sign_of(x, safe_floor(abs(x)));
}

// Ties go to even. Adding a half first would itself round.
float exact_round(float x) {
    float whole = safe_floor(abs(x)), rest = safe_fract(abs(x));
    return with_sign_of(x, rest > 0.5 || (rest == 0.5 && fract(whole * 0.5) > 0.0) ? whole + 1.0 : whole);
}

float exact_exp2(float x) {
#if INEXACT_EXP2 && !COARSE_EXP2
    return x == floor(x) && abs(x) <= LARGEST_SHIFT + 1.0 ? pow2(x) : exp2(x);
#else
    return safe_exp2(x);
#endif
}

float exact_log2(float x) {
    float estimate = safe_log2(x), whole = floor(estimate + 0.5);
    return x == pow2(whole) ? whole : estimate;
}

// For operands whose products are exact. The quotient may be off by one, which would make mod(82.0, 41.0) give 41.
float short_mod(float x, float y) {
    float rest = x - y * safe_floor(x / y);
    float along = with_sign_of(y, rest);
    return along >= abs(y) ? rest - y : along < 0.0 ? rest + y : rest;
}

// x^count for the bits of a whole count below 32, as the factors of its low four and of its fifth.
vec2 small_power(float x, float count) {
    vec4 set = fract(count * vec4(0.5, 0.25, 0.125, 0.0625));
    float second = x * x, fourth = second * second, eighth = fourth * fourth;
    float low = (set.x >= 0.5 ? x : 1.0) * (set.y >= 0.5 ? second : 1.0) * (set.z >= 0.5 ? fourth : 1.0);
    return vec2(low * (set.w >= 0.5 ? eighth : 1.0), count >= 16.0 ? eighth * eighth : 1.0);
}

bool is_odd(float x) {
    return safe_fract(x * 0.5) == 0.5;
}

// GLSL leaves a base that is not positive undefined. Small whole exponents multiply out exactly.
float finite_pow(float x, float y) {
    vec2 factors = small_power(x, abs(y));
    float product = factors.x * factors.y, size = x == 0.0 ? 0.0 : safe_exp2(y * safe_log2(abs(x)));
    return y == floor(y) && abs(y) < 32.0 && product > 0.0 ? (y < 0.0 ? 1.0 / product : product) : size;
}

// Whether pow(x, y) is NaN, for operands that are not.
bool lacks_power(float x, float y) {
    return x < 0.0 && !float_is_infinite(x) && y != safe_floor(y);
}

// As C's pow, for operands that are not NaN, and that have a power.
float real_pow(float x, float y) {
    bool is_extreme = x == 0.0 || float_is_infinite(x) || float_is_infinite(y);
    float size = is_extreme ? ((abs(x) > 1.0) == (y > 0.0) ? 1.0 / opaque_zero : 0.0) : finite_pow(abs(x), y);
    size = y == 0.0 || abs(x) == 1.0 ? 1.0 : size;
    return is_odd(y) && has_sign_bit(x) ? -size : size;
}

float safe_pow(float x, float y) {
    bool is_one = (y == 0.0 && !float_is_nan(y)) || (x == 1.0 && !float_is_nan(x));
    return is_one ? 1.0 : float_is_nan(x) || float_is_nan(y) || lacks_power(x, y) ? NOT_A_NUMBER : real_pow(x, y);
}

float safe_atan(float y, float x) {
    vec2 size = abs(vec2(x, y));
    float angle = size.x == size.y ? (size.x > 0.0 ? 0.5 * HALF_PI : 0.0) : atan(min(size.x, size.y) / max(size.x, size.y));
    angle = size.y > size.x ? HALF_PI - angle : angle;
    angle = x < 0.0 ? PI - angle : angle;
    return has_sign_bit(y) ? -angle : angle;
}

float safe_tan(float x) {
    return safe_sin(x) / safe_cos(x);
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
    float half_growth = safe_exp(abs(x) - LN_2);
    return half_growth + 0.25 / half_growth;
}

float safe_sinh(float x) {
    float half_growth = safe_exp(abs(x) - LN_2);
    float near = odd_series(x, vec4(0.16666667, 0.0083333333, 0.00019841270, 0.0));
    return abs(x) < SERIES_LIMIT ? near : with_sign_of(x, half_growth - 0.25 / half_growth);
}

float safe_tanh(float x) {
    float decay = safe_exp(-2.0 * abs(x));
    float near = odd_series(x, vec4(-0.33333333, 0.13333333, -0.053968254, 0.021869489));
    return abs(x) < SERIES_LIMIT ? near : with_sign_of(x, abs(x) > 10.0 ? 1.0 : (1.0 - decay) / (1.0 + decay));
}

// Only exp of a negative number is taken, so nothing overflows.
float safe_sigmoid(float x) {
    float small = safe_exp(-abs(x));
    return (x < 0.0 ? small : 1.0) / (1.0 + small);
}

// Past this, x * x might overflow, and the 1 beside it adds only a small correction.
#define LARGE_ARGUMENT 128.0

float safe_asinh(float x) {
    float size = abs(x), inverse = 0.5 / size;
    float far = size > LARGE_ARGUMENT ? safe_log(size) + (LN_2 + inverse * inverse) : safe_log(size + sqrt(x * x + 1.0));
    float near = odd_series(x, vec4(-0.16666667, 0.075, -0.044642857, 0.030381944));
    return size < SERIES_LIMIT ? near : with_sign_of(x, far);
}

float safe_acosh(float x) {
    float inverse = 0.5 / x;
    return x > LARGE_ARGUMENT ? safe_log(x) + (LN_2 - inverse * inverse) : safe_log(x + sqrt(x - 1.0) * sqrt(x + 1.0));
}

float safe_atanh(float x) {
    float near = odd_series(x, vec4(0.33333333, 0.2, 0.14285714, 0.11111111));
    return abs(x) < SERIES_LIMIT ? near : 0.5 * safe_log((1.0 + x) / (1.0 - x));
}
