// Rgba8 storage: the four bytes of an IEEE 754 single, lowest first, as a wide number.
// Subnormals decode as zero, and results below the normal range encode as zero.

// A number from its sign (1 or -1), exponent field, and mantissa in [1, 2].
vec4 wide_from_fields(float signum, float field, float mantissa, float has_fraction) {
    float special = step(254.5, field);
    mantissa *= signum * step(0.5, field) * (1.0 - special * has_fraction);
    return vec4(mantissa, field < 0.5 ? WIDE_ZERO_EXPONENT : field - 127.0, wide_flags(mantissa, special));
}

vec4 wide_from_word(vec4 texel) {
    vec4 bytes = to_bytes(texel);
    vec2 top_bits = step(127.5, bytes.zw);
    bytes.zw -= 128.0 * top_bits;
#if HALF
    // Rounded here to eleven bits, so that a chip that truncates adds no bias.
    float low = floor(bytes.y * 0.03125 + 0.5) * 0.125;
#else
    float low = (bytes.y + bytes.x * 0.00390625) * 0.00390625;
#endif
    float mantissa = 1.0 + (bytes.z + low) * 0.0078125;
    float has_fraction = step(0.5, bytes.x + bytes.y + bytes.z);
    return wide_from_fields(1.0 - 2.0 * top_bits.y, 2.0 * bytes.w + top_bits.x, mantissa, has_fraction);
}

// The fraction in [0, 1), exponent field and sign bit of a wide number.
vec3 wide_fields(vec4 value) {
    value = wide_normalize(value);
    float field = wide_is_special(value) > 0.5 ? 255.0 : clamp(value.y + 127.0, 0.0, 255.0);
    float fraction = field > 0.5 && field < 254.5 ? fract(abs(value.x)) : 0.5 * value.z * value.w;
    return vec3(fraction, field, value.x < 0.0 ? 1.0 : 0.0);
}

vec4 word_from_fields(vec3 fields) {
    float high = fields.x * 128.0;
    float middle = fract(high) * 256.0;
    float low = fract(middle) * 256.0;
    vec4 bytes = floor(vec4(low, middle, high, fields.y * 0.5));
    bytes.zw += 128.0 * vec2(fields.y - 2.0 * bytes.w, fields.z);
    return from_bytes(bytes);
}

vec4 word_from_wide(vec4 value) {
    return word_from_fields(wide_fields(value));
}
