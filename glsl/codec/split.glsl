// The operands of a product on RGBA8, rearranged once so that the inner loop decodes them cheaply.
// `split_parts` gives the signed mantissa, the exponent, and 1 for Inf or NaN (whose mantissa is zero).
#if HALF
// r, g: an eleven-bit signed mantissa, in 64ths and 1024ths. b: the exponent field. a: 1 if special.
vec4 split_from_wide(vec4 value) {
    vec3 fields = wide_fields(value);
    float special = step(254.5, fields.y);
    float is_nan = special * step(0.25, fields.x);
    float scaled = (1.0 + fields.x) * (64.0 - 128.0 * fields.z) * step(0.5, fields.y) * (1.0 - is_nan);
    return from_bytes(vec4(floor(scaled) + 128.0, floor(fract(scaled) * 16.0), fields.y, special));
}

vec3 split_parts(vec4 texel) {
    vec4 bytes = floor(texel * 255.0 + vec4(-127.5, 0.5, -126.5, 0.5));
    return vec3(dot(bytes.xy, vec2(0.015625, 0.0009765625)), bytes.zw);
}
#else
// r: 127.5 + sign * (the low seven fraction bits + 0.5). g, b: the other sixteen. a: the exponent field.
vec4 split_from_wide(vec4 value) {
    vec3 fields = wide_fields(value);
    float high = fields.x * 256.0;
    float middle = fract(high) * 256.0;
    float low = fract(middle) * 128.0;
    return from_bytes(vec4(fields.z > 0.5 ? 127.0 - low : 128.0 + low, floor(middle), floor(high), fields.y));
}

#define SPLIT_ULP 1.1920928955078125e-7

// The mantissa's size, and a number with its sign. Without `to_bytes` the channels are a little off,
// but by less than half of the last place, so the last addition rounds the error away.
vec2 quick_split_mantissa(vec4 texel) {
    float low = texel.x * (255.0 * SPLIT_ULP) - 127.5 * SPLIT_ULP;
    float fraction = abs(low) + texel.y * (255.0 * 128.0 * SPLIT_ULP) + texel.z * (255.0 / 256.0);
    return vec2(fraction + (1.0 - 0.5 * SPLIT_ULP), low);
}

vec2 careful_split_mantissa(vec4 texel) {
    vec4 bytes = to_bytes(texel);
    float low = bytes.x - 127.5;
    return vec2(1.0 + (floor(abs(low)) + bytes.y * 128.0 + bytes.z * 32768.0) * SPLIT_ULP, low);
}

#if INEXACT_BYTES
#define split_mantissa careful_split_mantissa
#else
#define split_mantissa quick_split_mantissa
#endif

vec3 split_parts(vec4 texel) {
    vec2 mantissa = split_mantissa(texel);
    float exponent = floor(texel.w * 255.0 - 126.5);
    float special = step(127.5, exponent);
    bool vanishes = exponent < -126.5 || special * mantissa.x > 1.0;
    return vec3(vanishes ? 0.0 : (mantissa.y < 0.0 ? -mantissa.x : mantissa.x), exponent, special);
}
#endif

vec4 wide_from_split(vec4 texel) {
    vec3 parts = split_parts(texel);
    return vec4(parts.x, parts.x == 0.0 ? WIDE_ZERO_EXPONENT : parts.y, wide_flags(parts.x, parts.z));
}
