// The functions of `extended_half.glsl` for singles, where the chip or its compiler cannot be trusted with NaN:
// a value, and a flag that is 1 if it is NaN. The value then means nothing.
#define Extended vec2
#define EXTENDED_NAN vec2(0.0, 1.0)

bool extended_is_nan(Extended a) {
    return a.y > 0.5;
}

bool extended_is_infinite(Extended a) {
    return !extended_is_nan(a) && float_is_infinite(a.x);
}

Extended extended_scaled(float x, float shift) {
    return vec2(x, 0.0);
}

float scaled_from_extended(Extended a, float shift) {
    return a.x;
}

Extended extended_from_float(float x) {
    return vec2(x, float_is_nan(x) ? 1.0 : 0.0);
}

float float_from_extended(Extended a) {
    return extended_is_nan(a) ? NOT_A_NUMBER : a.x;
}

float extended_argument(Extended a) {
    return a.x;
}

// From a float and its bytes.
Extended extended_flagged(float x, vec4 bytes) {
    bytes.zw -= 128.0 * vec2(1.0, step(127.5, bytes.w));
    return vec2(x, bytes.w > 126.5 && bytes.z >= 0.0 && bytes.x + bytes.y + bytes.z > 0.5 ? 1.0 : 0.0);
}

Extended extended_from_word(vec4 texel) {
    return load_flagged(texel);
}

vec4 word_from_extended(Extended a) {
    return store_flagged(a.x, extended_is_nan(a));
}

// By two factors, since one may be out of range where the product is not. `max` keeps a compiler from joining them.
Extended extended_from_wide(vec4 value) {
    float exponent = clamp(value.y, -250.0, 250.0), first = floor(exponent * 0.5);
    float finite = max(value.x * pow2(first), -LARGEST_FLOAT) * pow2(exponent - first);
    return vec2(wide_is_special(value) > 0.5 ? (value.z - value.w) / opaque_zero : finite, value.z * value.w);
}

float byte_from_extended(Extended a) {
    return extended_is_nan(a) ? 0.0 : byte_of(a.x);
}

#ifdef Bits
Bits unsigned_from_extended(Extended a) {
    return unsigned_from_float(extended_is_nan(a) ? 0.0 : a.x);
}

Bits signed_from_extended(Extended a) {
    return signed_from_float(extended_is_nan(a) ? 0.0 : a.x);
}
#endif

// `value`, unless it is undefined or an operand is NaN.
Extended extended_result(float value, bool is_undefined, Extended a, Extended b) {
    return vec2(value, is_undefined ? 1.0 : max(a.y, b.y));
}

Extended extended_negate(Extended a) {
    return vec2(-a.x, a.y);
}

Extended extended_abs(Extended a) {
    return vec2(abs(a.x), a.y);
}

Extended extended_add(Extended a, Extended b) {
    return extended_result(a.x + b.x, a.x == -b.x && float_is_infinite(a.x), a, b);
}

Extended extended_subtract(Extended a, Extended b) {
    return extended_add(a, extended_negate(b));
}

Extended extended_multiply(Extended a, Extended b) {
    vec2 sizes = abs(vec2(a.x, b.x));
    return extended_result(a.x * b.x, min(sizes.x, sizes.y) == 0.0 && float_is_infinite(max(sizes.x, sizes.y)), a, b);
}

Extended extended_divide(Extended a, Extended b) {
    vec2 sizes = abs(vec2(a.x, b.x));
    return extended_result(safe_divide(a.x, b.x), max(sizes.x, sizes.y) == 0.0 || float_is_infinite(min(sizes.x, sizes.y)), a, b);
}

bool extended_less(Extended a, Extended b) {
    return a.x < b.x && a.y + b.y == 0.0;
}

bool extended_less_equal(Extended a, Extended b) {
    return a.x <= b.x && a.y + b.y == 0.0;
}

bool extended_equal(Extended a, Extended b) {
    return a.x == b.x && a.y + b.y == 0.0;
}

Extended extended_min(Extended a, Extended b) {
    return extended_less(b, a) || extended_is_nan(a) ? b : a;
}

Extended extended_max(Extended a, Extended b) {
    return extended_less(a, b) || extended_is_nan(a) ? b : a;
}

Extended extended_pow(Extended a, Extended b) {
    bool is_one = a == vec2(1.0, 0.0) || b == vec2(0.0);
    return is_one ? vec2(1.0, 0.0) : extended_result(real_pow(a.x, b.x), lacks_power(a.x, b.x), a, b);
}

Extended extended_atan2(Extended a, Extended b) {
    return extended_result(safe_atan(a.x, b.x), false, a, b);
}

// `value` is the remainder of the two values.
Extended extended_mod(Extended a, Extended b, float value) {
    return extended_result(value, b.x == 0.0 || float_is_infinite(a.x), a, b);
}
