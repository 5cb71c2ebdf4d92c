// Fixed16 (low byte first) and Unorm8. Codes are counted from an anchor, the code nearest zero, in
// pieces that fp16 holds exactly; so small values keep their precision in any arithmetic.
// `range` holds the anchor's high and low byte, the value of one step of the high byte, and the
// anchor's value. Values are scaled by a power of two into [-16, 16]. Unorm8 has only a high byte.

vec4 fixed_values(vec4 high, vec4 low, vec4 range) {
    return ((high - range.x) + (low - range.y) * 0.00390625) * range.z + range.w;
}

vec4 wide_from_fixed(vec2 low_high, vec4 range, float exponent) {
    vec4 bytes = to_bytes(low_high.xyxy);
    return wide_normalize(vec4(fixed_values(bytes.yyyy, bytes.xxxx, range).x, exponent, 0.0, 0.0));
}

// How many steps of the high byte a normalized number lies from the anchor, saturating far beyond the range.
// `scale` holds the inverse of range.z, and the exponent.
float fixed_distance(vec4 value, vec4 range, vec2 scale) {
    float shift = wide_is_special(value) > 0.5 ? 6.0 : min(value.y - scale.y, 6.0);
    return clamp((value.x * pow2(shift) - range.w) * scale.x, -512.0, 512.0);
}

vec4 unorm8_from_wide(vec4 value, vec4 range, vec2 scale) {
    float steps = fixed_distance(value, range, scale);
    float code = range.x + floor(steps) + step(0.5, fract(steps));
    return from_bytes(vec4(clamp(code, 0.0, 255.0)));
}

vec4 fixed16_from_wide(vec4 value, vec4 range, vec2 scale) {
    float steps = fixed_distance(value, range, scale);
    // Split by size, since `fract` of a small negative number would round.
    float size = abs(steps);
    vec2 code = range.yx + sign(steps) * vec2(floor(fract(size) * 256.0 + 0.5), floor(size));
    code += floor(code.x * 0.00390625) * vec2(-256.0, 1.0);
    code = code.y < 0.0 ? vec2(0.0) : (code.y > 255.0 ? vec2(255.0) : code);
    return from_bytes(code.xyxy);
}
