// Functions of normalized wide numbers, beyond those of `lib/wide.glsl`. NaN stays NaN.
bool wide_is_infinite(vec4 value) {
    return value.z != value.w;
}

vec4 wide_negate(vec4 value) {
    return vec4(-value.x, value.ywz);
}

vec4 wide_abs(vec4 value) {
    return vec4(abs(value.x), value.y, wide_is_special(value), value.z * value.w);
}

// Zero and NaN both have a mantissa of zero, so dividing by either gives a special.
vec4 wide_divide(vec4 a, vec4 b) {
    float mantissa = a.x / (b.x == 0.0 ? 1.0 : b.x) * (1.0 - wide_is_special(b));
    return vec4(mantissa, a.y - b.y, wide_flags(mantissa, b.x == 0.0 ? 1.0 : wide_is_special(a)));
}

// As a plain float, held below 2^(limit + 1).
float saturated(vec4 value, float limit) {
    return value.x * pow2(wide_is_special(value) > 0.5 ? limit : min(value.y, limit));
}

vec4 wide_exp(vec4 value) {
    float power = saturated(value, 7.0) * (1.0 / LN_2);
    return vec4(exp2(fract(power)), floor(power), vec2(value.z * value.w));
}

vec4 wide_sigmoid(vec4 value) {
    return vec4(safe_sigmoid(clamp(saturated(value, 7.0), -80.0, 80.0)), 0.0, vec2(value.z * value.w));
}

// A tiny number is its own tangent, and keeps its exponent.
vec4 wide_tanh(vec4 value) {
    return value.y < -12.5 ? value : vec4(safe_tanh(saturated(value, 4.0)), 0.0, vec2(value.z * value.w));
}
