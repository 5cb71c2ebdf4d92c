// Between the chip's own floats and words or wide numbers. With single arithmetic every normal
// number, both zeros and both infinities survive exactly; NaN does where the chip has it.


#if BIT_CASTS
#define NOT_A_NUMBER uintBitsToFloat(0x7FC00000u)

bool float_is_nan(float x) {
    return (floatBitsToUint(x) & 0x7FFFFFFFu) > 0x7F800000u;
}
#else
// With `abs`, a compiler cannot take it for 1.
#define NOT_A_NUMBER (abs(opaque_zero) * (1.0 / opaque_zero))

bool float_is_nan(float x) {
    return !(x >= opaque_zero || x <= 1.0 + opaque_zero);
}
#endif

// Only its inverse shows the sign of a zero.
bool has_sign_bit(float x) {
    return min(x, 1.0 / x) < 0.0;
}

#if HALF
#define LARGEST_FLOAT 65504.0
#else
#define LARGEST_FLOAT 3.4028234663852886e38
#endif

vec4 wide_from_float(float x) {
    if (float_is_nan(x)) return vec4(0.0, 0.0, 1.0, 1.0);
    float special = abs(x) > LARGEST_FLOAT ? 1.0 : 0.0;
    return wide_normalize(vec4(x, 0.0, wide_flags(x, special)));
}

float float_from_wide(vec4 value) {
    float infinity = 1.0 / opaque_zero;
    // Two factors, since 2^y alone may be out of range where the product is not.
    float first = clamp(value.y, -LARGEST_SHIFT, LARGEST_SHIFT);
    float finite = value.x * pow2(first) * pow2(clamp(value.y - first, -LARGEST_SHIFT, LARGEST_SHIFT));
    float special = value.z * value.w > 0.5 ? NOT_A_NUMBER : (value.z > 0.5 ? infinity : -infinity);
    return wide_is_special(value) > 0.5 ? special : finite;
}

#if BIT_CASTS
float float_from_word(vec4 texel) {
    uvec4 bytes = uvec4(texel * 255.0 + 0.5);
    return uintBitsToFloat(bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24);
}

// A component at a time, since on Arm's drivers a vector AND can give its constant.
vec4 texel_from_bits(uint bits) {
    return from_bytes(vec4(float(bits & 255u), float(bits >> 8 & 255u), float(bits >> 16 & 255u), float(bits >> 24)));
}

vec4 word_from_float(float x) {
    return texel_from_bits(floatBitsToUint(x));
}
#else
float float_from_word(vec4 texel) {
    float x = float_from_wide(wide_from_word(texel));
    return x == 0.0 ? opaque_zero * (texel.w > 0.5 ? -1.0 : 1.0) : x;
}

vec4 word_from_float(float x) {
    vec3 fields = wide_fields(wide_from_float(x));
    // Only its inverse shows the sign of a zero.
    if (fields.y < 0.5) fields.z = 1.0 / x < 0.0 ? 1.0 : 0.0;
    return word_from_fields(fields);
}
#endif
