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
// r, g: the low sixteen fraction bits. b: 127.5 + sign * (the top seven + 0.5). a: the exponent field.
vec4 split_from_wide(vec4 value) {
    vec3 fields = wide_fields(value);
    float high = fields.x * 128.0;
    float middle = fract(high) * 256.0;
    float top = fields.z > 0.5 ? 127.0 - floor(high) : 128.0 + floor(high);
    return from_bytes(vec4(fract(middle) * 256.0, floor(middle), top, fields.y));
}

// 1 plus the low sixteen bits. The channels are a little off, but each product is made a little too large, by far
// less than the last place. So the additions drop the error, however they round.
float quick_split_rest(vec4 texel) {
    return texel.x * (255.0625 / 8388608.0) + (texel.y * (255.000244140625 / 32768.0) + 1.0);
}

float careful_split_rest(vec4 texel) {
    return 1.0 + dot(to_bytes(texel).xy, vec2(1.0, 256.0) / 8388608.0);
}

#if COARSE_BYTES
#define split_rest careful_split_rest
#else
#define split_rest quick_split_rest
#endif

// Each takes a float or a vector. The first has the number's sign.
#define SPLIT_TOP(blue) ((blue) * 255.0 - 127.5)
#define SPLIT_SIZE(top, rest) (floor(abs(top)) * 0.0078125 + (rest))

vec3 split_parts(vec4 texel) {
    float top = SPLIT_TOP(texel.z);
    float size = SPLIT_SIZE(top, split_rest(texel));
    float exponent = floor(texel.w * 255.0 - 126.5);
    float special = step(127.5, exponent);
    bool vanishes = exponent < -126.5 || special * size > 1.0;
    return vec3(vanishes ? 0.0 : (top < 0.0 ? -size : size), exponent, special);
}
#endif

vec4 wide_from_split(vec4 texel) {
    vec3 parts = split_parts(texel);
    return vec4(parts.x, parts.x == 0.0 ? WIDE_ZERO_EXPONENT : parts.y, wide_flags(parts.x, parts.z));
}
