// Floats with the range of a single, in half arithmetic: a mantissa whose size is in [1, 2), and a whole exponent
// from -126 to 127. Zero and infinity have a mantissa of 1 or -1, and exponents so far beyond those that sums and
// products treat them rightly. NaN has a mantissa of zero. So nothing needs the chip to have infinities or NaN.
// `extended_single.glsl` has the same functions.
#define Extended vec2
#define END_EXPONENT 300.0
#define EXTENDED_NAN vec2(0.0)
#define EXTENDED_ONE vec2(1.0, 0.0)
#define LARGEST_MANTISSA 1.9990234375

bool extended_is_nan(Extended a) {
    return a.x == 0.0;
}

bool extended_is_infinite(Extended a) {
    return a.y * abs(a.x) >= END_EXPONENT;
}

bool extended_is_zero(Extended a) {
    return a.y * abs(a.x) <= -END_EXPONENT;
}

// signum * size * 2^exponent, for a size in [0.5, 4). A signum of zero gives NaN.
Extended extended_settled(float signum, float size, float exponent) {
    vec2 move = size >= 2.0 ? vec2(0.5, 1.0) : size < 1.0 ? vec2(2.0, -1.0) : vec2(1.0, 0.0);
    vec2 number = vec2(clamp(size * move.x, 1.0, LARGEST_MANTISSA), exponent + move.y);
    number = abs(number.y - 0.5) > 127.0 ? vec2(1.0, number.y < 0.0 ? -END_EXPONENT : END_EXPONENT) : number;
    return vec2(signum * number.x, number.y);
}

// The same for any finite size. log2 only gives an estimate, which is then corrected.
Extended extended_normalized(float signum, float size, float exponent) {
    bool vanishes = size < 6.103515625e-5;
    float shift = clamp(floor(log2(vanishes ? 1.0 : size)), -LARGEST_SHIFT, LARGEST_SHIFT);
    return extended_settled(signum, size * pow2(-shift), vanishes ? -END_EXPONENT : exponent + shift);
}

// x * 2^shift, for a finite x.
Extended extended_scaled(float x, float shift) {
    return extended_normalized(has_sign_bit(x) ? -1.0 : 1.0, abs(x), shift);
}

// a / 2^shift, where that is known to fit.
float scaled_from_extended(Extended a, float shift) {
    return a.x * pow2(a.y - shift);
}

Extended extended_from_float(float x) {
    return float_is_nan(x) ? EXTENDED_NAN : float_is_infinite(x) ? vec2(sign(x), END_EXPONENT) : extended_scaled(x, 0.0);
}

float float_from_extended(Extended a) {
    return extended_is_nan(a) ? NOT_A_NUMBER : a.y > LARGEST_SHIFT + 1.5 ? a.x / opaque_zero : a.x * pow2(a.y);
}

// The nearest float that a built-in takes: a size from 2^-14 to 2^14, or zero.
float extended_argument(Extended a) {
    return extended_is_zero(a) ? 0.0 : a.x * pow2(clamp(a.y, -14.0, 13.0));
}

Extended extended_from_word(vec4 texel) {
    vec4 bytes = to_bytes(texel);
    vec2 top_bits = step(127.5, bytes.zw);
    bytes.zw -= 128.0 * top_bits;
    float field = 2.0 * bytes.w + top_bits.x;
    // Rounded here to eleven bits, so that a chip that truncates adds no bias.
    float size = min(1.0 + (bytes.z + floor(bytes.y * 0.03125 + 0.5) * 0.125) * 0.0078125, LARGEST_MANTISSA);
    vec2 special = vec2(step(bytes.x + bytes.y + bytes.z, 0.5), END_EXPONENT);
    vec2 number = field < 0.5 ? vec2(1.0, -END_EXPONENT) : field > 254.5 ? special : vec2(size, field - 127.0);
    return vec2(top_bits.y > 0.5 ? -number.x : number.x, number.y);
}

vec4 word_from_extended(Extended a) {
    vec2 fields = extended_is_nan(a) ? vec2(0.5, 255.0) : vec2(abs(a.x) - 1.0, clamp(a.y + 127.0, 0.0, 255.0));
    return word_from_fields(vec3(fields, a.x < 0.0 ? 1.0 : 0.0));
}

Extended extended_from_wide(vec4 value) {
    value.xy = wide_is_special(value) > 0.5 ? vec2(value.z - value.w, END_EXPONENT) : value.xy;
    return extended_normalized(wide_is_nan(value) ? 0.0 : value.x < 0.0 ? -1.0 : 1.0, abs(value.x), value.y);
}

// `scale` holds two powers of two.
Extended extended_from_fixed(float value, vec2 scale) {
    return extended_scaled(value, dot(floor(log2(scale) + 0.5), vec2(1.0)));
}

float byte_from_extended(Extended a) {
    return byte_of(extended_argument(a));
}

#ifdef Bits
// By its top three bytes. `floor` keeps a compiler from joining a limb's last factor with these.
Extended extended_from_unsigned(Bits a) {
    vec4 top = a.w > 0.5 ? vec4(floor(a.yzw), 17.0) : vec4(floor(a.xyz), 9.0);
    return extended_normalized(1.0, top.z * 128.0 + (top.y * 0.5 + top.x * 0.001953125), top.w);
}

Extended extended_from_signed(Bits a) {
    return extended_from_unsigned(bits_magnitude(a)) * vec2(a.w > 127.5 ? -1.0 : 1.0, 1.0);
}

// The bytes of the whole part of its size.
vec4 limbs_of_extended(Extended a) {
    return floor(fract(abs(a.x) * pow2(clamp(a.y - vec4(8.0, 16.0, 24.0, 32.0), -10.0, LARGEST_SHIFT))) * 256.0);
}

Bits unsigned_from_extended(Extended a) {
    return a.x <= 0.0 ? vec4(0.0) : a.y > 31.5 ? vec4(255.0) : limbs_of_extended(a);
}

Bits signed_from_extended(Extended a) {
    vec4 extreme = a.x < 0.0 ? vec4(0.0, 0.0, 0.0, 128.0) : vec4(255.0, 255.0, 255.0, 127.0);
    return a.y > 30.5 && !extended_is_nan(a) ? extreme : limbs_carry(sign(a.x) * limbs_of_extended(a));
}
#endif

Extended extended_negate(Extended a) {
    return vec2(-a.x, a.y);
}

Extended extended_abs(Extended a) {
    return vec2(abs(a.x), a.y);
}

Extended extended_add(Extended a, Extended b) {
    vec4 ordered = a.y < b.y ? vec4(b, a) : vec4(a, b);
    float sum = ordered.x + ordered.z * pow2(ordered.w - ordered.y);
    bool is_nan = a.x * b.x == 0.0 || (sum == 0.0 && ordered.y >= END_EXPONENT);
    return extended_normalized(is_nan ? 0.0 : sum < 0.0 ? -1.0 : 1.0, abs(sum), ordered.y);
}

Extended extended_subtract(Extended a, Extended b) {
    return extended_add(a, extended_negate(b));
}

Extended extended_multiply(Extended a, Extended b) {
    float product = a.x * b.x;
    return extended_settled(abs(a.y - b.y) < 2.0 * END_EXPONENT ? sign(product) : 0.0, abs(product), a.y + b.y);
}

Extended extended_divide(Extended a, Extended b) {
    float signum = abs(a.y + b.y) < 2.0 * END_EXPONENT ? sign(a.x * b.x) : 0.0;
    return extended_settled(signum, abs(a.x) / max(abs(b.x), 1.0), a.y - b.y);
}

// Has the sign of a - b, and is positive if either is NaN.
float extended_gap(Extended a, Extended b) {
    vec2 ranks = sign(vec2(a.x, b.x)) * (vec2(a.y, b.y) + END_EXPONENT);
    return a.x * b.x == 0.0 ? 1.0 : ranks.x == ranks.y ? (a.x - b.x) * abs(ranks.x) : ranks.x - ranks.y;
}

bool extended_less(Extended a, Extended b) {
    return extended_gap(a, b) < 0.0;
}

bool extended_less_equal(Extended a, Extended b) {
    return extended_gap(a, b) <= 0.0;
}

bool extended_equal(Extended a, Extended b) {
    return extended_gap(a, b) == 0.0;
}

Extended extended_min(Extended a, Extended b) {
    return extended_less(b, a) || extended_is_nan(a) ? b : a;
}

Extended extended_max(Extended a, Extended b) {
    return extended_less(a, b) || extended_is_nan(a) ? b : a;
}
