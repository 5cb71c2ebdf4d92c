// Half storage: an IEEE 754 half, times 2 to an exponent that the whole tensor shares.
vec4 wide_from_half(float cell, float exponent) {
    vec4 value = wide_from_float(cell);
    return vec4(value.x, value.y + exponent, value.zw);
}

// Rounded here, since a render target may truncate, and may stop at 65504.
vec4 half_from_wide(vec4 value, float exponent) {
    value = wide_normalize(value);
    float shift = min(value.y - exponent, 16.0);
    float steps = pow2(10.0 + clamp(shift + 14.0, -12.0, 0.0));
    // The largest singles would round to 2^128.
    float size = min(floor(abs(value.x) * steps + 0.5) / steps, value.y > 126.5 ? 2047.0 / 1024.0 : 2.0) * pow2(shift);
    vec2 flags = size > 65504.0 ? wide_flags(value.x, 1.0) : value.zw;
    return vec4(max(flags.x, flags.y) > 0.5 ? float_from_wide(vec4(0.0, 0.0, flags)) : sign(value.x) * size);
}
