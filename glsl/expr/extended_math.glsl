// The built-ins whose arguments or results pass the range of a half, for the floats of `extended_half.glsl`.
// Those of one argument leave NaN, and what lies outside their domain, to their callers.

// Whether x^3 is lost in the rounding of x.
bool extended_is_tiny(Extended a) {
    return a.y < -7.5;
}

bool extended_is_whole(Extended a) {
    return a.y > 9.5 || extended_is_zero(a);
}

// Whether it is zero or infinite.
bool extended_is_end(Extended a) {
    return abs(a.y) >= END_EXPONENT;
}

Extended extended_with_sign_of(Extended a, Extended size) {
    return vec2(with_sign_of(a.x, size.x), size.y);
}

Extended extended_fract(Extended a) {
    return a.x > 0.0 && a.y < 0.0 ? a : extended_scaled(fract(extended_argument(a)), 0.0);
}

Extended extended_sqrt(Extended a) {
    float exponent = floor(a.y * 0.5);
    return extended_is_end(a) ? a : extended_settled(1.0, sqrt(abs(a.x) * (1.0 + a.y - 2.0 * exponent)), exponent);
}

Extended extended_inversesqrt(Extended a) {
    return extended_divide(EXTENDED_ONE, extended_sqrt(a));
}

// For a rest within 1 of zero.
float mantissa_exp2(float rest) {
    return rest == 0.0 ? 1.0 : safe_exp2(rest);
}

Extended extended_exp2(Extended a) {
    float x = clamp(extended_argument(a), -200.0, 200.0), whole = floor(x + 0.5);
    return extended_settled(1.0, mantissa_exp2(x - whole), whole);
}

// e^x, as a mantissa around 1 and an exponent. The first part of ln 2 has four bits, so that its multiple is exact,
// and `max` keeps a compiler from joining the two.
vec2 exp_parts(float x) {
    x = clamp(x, -100.0, 100.0);
    float whole = floor(x * LOG2_E + 0.5);
    return vec2(mantissa_exp2((max(x - whole * 0.6875, -2.0) - whole * 0.0056471806) * LOG2_E), whole);
}

// e^x * 2^shift.
Extended extended_growth(float x, float shift) {
    vec2 parts = exp_parts(x);
    return extended_settled(1.0, parts.x, parts.y + shift);
}

Extended extended_exp(Extended a) {
    return extended_growth(extended_argument(a), 0.0);
}

// Its size, as a mantissa around 1 and an exponent, so that the logarithms of the two never cancel.
vec2 extended_centred(Extended a) {
    return abs(a.x) > 1.414 ? vec2(0.5 * abs(a.x), a.y + 1.0) : vec2(abs(a.x), a.y);
}

float mantissa_log2(float mantissa) {
    return mantissa == 1.0 ? 0.0 : safe_log2(mantissa);
}

Extended extended_logarithm(Extended a, float of_two) {
    vec2 parts = extended_centred(a);
    return extended_is_end(a) ? vec2(sign(a.y), END_EXPONENT) : extended_scaled((parts.y + mantissa_log2(parts.x)) * of_two, 0.0);
}

Extended extended_log2(Extended a) {
    return extended_logarithm(a, 1.0);
}

Extended extended_log(Extended a) {
    return extended_logarithm(a, LN_2);
}

// From here on, e^-x is lost beside e^x, and 1 beside x^2.
#define ONE_SIDED 4.0
#define HUGE_EXPONENT 6.5

Extended extended_sinh(Extended a) {
    float x = extended_argument(a);
    Extended far = extended_with_sign_of(a, extended_growth(abs(x), -1.0));
    return extended_is_tiny(a) ? a : abs(x) > ONE_SIDED ? far : extended_scaled(safe_sinh(x), 0.0);
}

Extended extended_cosh(Extended a) {
    float x = abs(extended_argument(a));
    return x > ONE_SIDED ? extended_growth(x, -1.0) : extended_scaled(safe_cosh(x), 0.0);
}

Extended extended_sigmoid(Extended a) {
    float x = extended_argument(a);
    vec2 small = exp_parts(-abs(x)), above = x < 0.0 ? small : vec2(1.0, 0.0);
    return extended_settled(1.0, 2.0 * above.x / (1.0 + small.x * pow2(small.y)), above.y - 1.0);
}

Extended extended_asinh(Extended a) {
    Extended far = extended_with_sign_of(a, extended_log(a + vec2(0.0, 1.0)));
    return extended_is_tiny(a) ? a : a.y > HUGE_EXPONENT ? far : extended_scaled(safe_asinh(extended_argument(a)), 0.0);
}

Extended extended_acosh(Extended a) {
    return a.y > HUGE_EXPONENT ? extended_log(a + vec2(0.0, 1.0)) : extended_scaled(safe_acosh(extended_argument(a)), 0.0);
}

Extended extended_atanh(Extended a) {
    return extended_is_tiny(a) ? a : a.y >= 0.0 ? vec2(a.x, END_EXPONENT) : extended_scaled(safe_atanh(extended_argument(a)), 0.0);
}

// The size of a^b, for a finite a that is not zero.
Extended extended_finite_pow(Extended a, Extended b) {
    vec2 base = extended_centred(a);
    float y = extended_argument(b), turn = sign(b.x);

    vec2 factors = small_power(base.x, abs(y));
    Extended low = extended_scaled(factors.x, 0.0);
    float product = low.x * factors.y;
    Extended multiplied = extended_scaled(y < 0.0 ? 1.0 / product : product, turn * low.y + y * base.y);

    // The exponent of a has seven bits, so its product with each four bits of b is exact.
    vec3 digits = floor(abs(b.x) * vec3(8.0, 128.0, 2048.0));
    digits = (digits - 16.0 * vec3(0.0, digits.xy)) * vec3(0.125, 0.0078125, 0.00048828125);
    vec4 terms = vec4(digits * (turn * base.y * pow2(clamp(b.y, -20.0, 8.0))), clamp(y * mantissa_log2(base.x), -400.0, 400.0));
    terms.w = b.y > 8.5 && base.y != 0.0 ? 0.0 : terms.w;
    vec4 wholes = floor(terms + 0.5);
    float rest = dot(terms - wholes, vec4(1.0)), carry = floor(rest + 0.5);
    Extended general = extended_settled(1.0, mantissa_exp2(rest - carry), dot(wholes, vec4(1.0)) + carry);
    return y == floor(y) && abs(y) < 32.0 ? multiplied : general;
}

// As C's pow.
Extended extended_pow(Extended a, Extended b) {
    float y = extended_argument(b);
    Extended extreme = vec2(1.0, (a.y >= 0.0) == (b.x > 0.0) ? END_EXPONENT : -END_EXPONENT);
    Extended size = extended_is_end(a) || b.y > 17.5 ? extreme : extended_finite_pow(a, b);
    size = extended_abs(a) == EXTENDED_ONE ? EXTENDED_ONE : size;
    bool is_nan = a.x * b.x == 0.0 || (a.x < 0.0 && !extended_is_end(a) && y != floor(y));
    return a == EXTENDED_ONE || extended_is_zero(b) ? EXTENDED_ONE : is_nan ? EXTENDED_NAN : is_odd(y) ? extended_with_sign_of(a, size) : size;
}

Extended extended_atan2(Extended a, Extended b) {
    float top = max(a.y, b.y);
    float y = extended_argument(vec2(abs(a.x), extended_is_zero(a) ? a.y : max(a.y - top, -20.0)));
    float x = extended_argument(vec2(b.x, extended_is_zero(b) ? b.y : max(b.y - top, -20.0)));
    Extended angle = extended_with_sign_of(a, extended_scaled(safe_atan(y, x), 0.0));
    return a.x * b.x == 0.0 ? EXTENDED_NAN : x > 0.0 && a.y - b.y < -7.5 ? extended_divide(a, b) : angle;
}
