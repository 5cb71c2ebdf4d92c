// 32-bit integers where the language has none: four bytes in a vec4, lowest first, in two's
// complement. With HALF, every sum stays within 2048 and every scale is a power of two, so nothing
// rounds, and it does not matter how the chip would have. `native.glsl` has the same functions.
#define Bits vec4
#define BYTE_INVERSE 0.00390625

struct Division {
    vec4 quotient;
    vec4 remainder;
};

// Passes each limb's excess, or its debt, to the next.
vec4 limbs_carry(vec4 limbs) {
    limbs.y += floor(limbs.x * BYTE_INVERSE);
    limbs.z += floor(limbs.y * BYTE_INVERSE);
    limbs.w += floor(limbs.z * BYTE_INVERSE);
    return fract(limbs * BYTE_INVERSE) * 256.0;
}

// 255 for a negative number, and otherwise 0.
float bits_fill(vec4 a) {
    return step(127.5, a.w) * 255.0;
}

Bits bits_from_texel(vec4 texel) {
    return to_bytes(texel);
}

vec4 texel_from_bits(Bits a) {
    return from_bytes(a);
}

Bits bits_from_small(float x) {
#if HALF
    // The upper bytes only need the sign, and their true scales would underflow.
    const vec4 scales = vec4(1.0, BYTE_INVERSE, 0.000244140625, 0.000244140625);
#else
    const vec4 scales = vec4(1.0, BYTE_INVERSE, 1.52587890625e-5, 5.9604644775390625e-8);
#endif
    return fract(floor(x * scales) * BYTE_INVERSE) * 256.0;
}

#if HALF
// A limb is often `x * 256.0`. `floor` keeps a compiler from joining that factor and the next into
// 65536, which fp16 lacks.
float small_from_bits(Bits a) {
    a = floor(a);
    return a.x + 256.0 * a.y;
}

float small_from_signed(Bits a) {
    a = floor(a);
    return a.x + 256.0 * (a.w > 127.5 ? a.y - 256.0 : a.y);
}
#else
float small_from_bits(Bits a) {
    return dot(a.xyz, vec3(1.0, 256.0, 65536.0));
}

float small_from_signed(Bits a) {
    return small_from_bits(a) - step(127.5, a.w) * 16777216.0;
}
#endif

Bits bits_add(Bits a, Bits b) {
    return limbs_carry(a + b);
}

Bits bits_subtract(Bits a, Bits b) {
    return limbs_carry(a - b);
}

Bits bits_magnitude(Bits a) {
    return limbs_carry(a.w > 127.5 ? -a : a);
}

// The low four terms of the product of two polynomials.
vec4 limbs_product(vec4 a, vec4 b) {
    vec4 product = a * b.x;
    product.yzw += a.xyz * b.y;
    product.zw += a.xy * b.z;
    product.w += a.x * b.w;
    return product;
}

Bits bits_multiply(Bits a, Bits b) {
#if HALF
    // In nibbles: the largest limb below is 900 + 240 + 675 + 84.
    vec4 a_high = floor(a * 0.0625), a_low = fract(a * 0.0625) * 16.0;
    vec4 b_high = floor(b * 0.0625), b_low = fract(b * 0.0625) * 16.0;
    vec4 middle = (limbs_product(a_low, b_high) + limbs_product(a_high, b_low)) * 0.0625;
    vec4 limbs = limbs_product(a_low, b_low) + fract(middle) * 256.0;
    limbs.yzw += limbs_product(a_high, b_high).xyz + floor(middle.xyz);
    return limbs_carry(limbs);
#else
    return limbs_carry(limbs_product(a, b));
#endif
}

bool bits_less(Bits a, Bits b) {
    return dot(sign(a - b), vec4(1.0, 2.0, 4.0, 8.0)) < 0.0;
}

bool signed_less(Bits a, Bits b) {
    a.w -= 256.0 * step(127.5, a.w);
    b.w -= 256.0 * step(127.5, b.w);
    return bits_less(a, b);
}

// A bit is set where the fraction left by its scale is at least a half.
#define COMMON_BIT(value) value * step(0.5, min(fract(a * (0.5 / value)), fract(b * (0.5 / value))))

Bits bits_and(Bits a, Bits b) {
    return COMMON_BIT(1.0) + COMMON_BIT(2.0) + COMMON_BIT(4.0) + COMMON_BIT(8.0)
        + COMMON_BIT(16.0) + COMMON_BIT(32.0) + COMMON_BIT(64.0) + 128.0 * step(127.5, min(a, b));
}

Bits bits_or(Bits a, Bits b) {
    return a + b - bits_and(a, b);
}

Bits bits_xor(Bits a, Bits b) {
    return a + b - 2.0 * bits_and(a, b);
}

// Shifts by less than a byte: `scale` is from 1 to 128 on the way left, and its inverse on the way right.
vec4 limbs_left(vec4 a, float scale) {
    vec4 moved = a * (scale * BYTE_INVERSE);
    return fract(moved) * 256.0 + vec4(0.0, floor(moved.xyz));
}

vec4 limbs_right(vec4 a, float scale, float fill) {
    return floor(a * scale) + fract(vec4(a.yzw, fill) * scale) * 256.0;
}

// Bits 0 to 3 of a shift count.
vec4 count_bits(float count) {
    return step(0.5, fract(count * vec4(0.5, 0.25, 0.125, 0.0625)));
}

Bits bits_shift_left(Bits a, float count) {
    vec4 set = count_bits(count);
    vec3 factors = 1.0 + set.xyz * vec3(1.0, 3.0, 15.0);
    a = count > 15.5 ? vec4(0.0, 0.0, a.xy) : a;
    a = set.w > 0.5 ? vec4(0.0, a.xyz) : a;
    return limbs_left(a, factors.x * factors.y * factors.z);
}

vec4 shift_right_filling(vec4 a, float count, float fill) {
    vec4 set = count_bits(count);
    vec3 factors = 1.0 - set.xyz * vec3(0.5, 0.75, 0.9375);
    a = count > 15.5 ? vec4(a.zw, fill, fill) : a;
    a = set.w > 0.5 ? vec4(a.yzw, fill) : a;
    return limbs_right(a, factors.x * factors.y * factors.z, fill);
}

Bits bits_shift_right(Bits a, float count) {
    return shift_right_filling(a, count, 0.0);
}

Bits signed_shift_right(Bits a, float count) {
    return shift_right_filling(a, count, bits_fill(a));
}

// Doubles a number and adds a bit.
vec4 limbs_push(vec4 a, float bit) {
    vec4 tops = step(127.5, a);
    return 2.0 * a - 256.0 * tops + vec4(bit, tops.xyz);
}

// Unsigned long division. The dividend leaves the top of `quotient` by way of `bit`, which the
// first step only primes: with 32 steps, Mesa would unroll the loop.
Division bits_divide(Bits a, Bits b) {
    vec4 quotient = a, remainder = vec4(0.0);
    float bit = 0.0;
    for (int i = 0; i < 33; i++) {
        remainder = limbs_push(remainder, bit);
        float fits = bits_less(remainder, b) ? 0.0 : 1.0;
        remainder = limbs_carry(remainder - fits * b);
        bit = step(127.5, quotient.w);
        quotient = limbs_push(quotient, fits);
    }
    return Division(quotient, remainder);
}

// Halving a number again and again loses one for each of its set bits.
float bits_count(Bits a) {
    vec4 halves = floor(a * 0.5) + floor(a * 0.25) + floor(a * 0.125) + floor(a * 0.0625)
        + floor(a * 0.03125) + floor(a * 0.015625) + step(127.5, a);
    return dot(a - halves, vec4(1.0));
}

float bits_highest(Bits a) {
    vec2 top = a.w > 0.5 ? vec2(a.w, 23.0) : a.z > 0.5 ? vec2(a.z, 15.0) : a.y > 0.5 ? vec2(a.y, 7.0) : vec2(a.x, -1.0);
    vec4 reached = step(vec4(1.0, 2.0, 4.0, 8.0), top.xxxx) + step(vec4(16.0, 32.0, 64.0, 128.0), top.xxxx);
    return top.y + dot(reached, vec4(1.0));
}

// HALF also covers fp20 and fp24, whose range is wider: so the scales are applied a byte at a time,
// through `floor` and `max`, which stop a compiler from joining them into one that fp16 lacks.
float float_from_unsigned(Bits a) {
#if HALF
    a = floor(a);
    return a.x + 256.0 * max(a.y + 256.0 * max(a.z + 256.0 * a.w, opaque_zero), opaque_zero);
#else
    // Two exact halves, so that there is one rounding.
    vec2 halves = floor(a.xz + 256.0 * a.yw);
    return halves.x + 65536.0 * halves.y;
#endif
}

float float_from_signed(Bits a) {
    float size = float_from_unsigned(bits_magnitude(a));
    return a.w > 127.5 ? -size : size;
}

// The bytes of a float's integer part, and how many times 2^24 goes into it.
vec4 limbs_of_float(float size, out float top) {
    vec4 parts;
    #if !HALF
    // Anything larger saturates, and its quotients might be more than the chip's `floor` takes.
    size = min(size, 8589934592.0);
#endif
    parts.x = safe_floor(size);
    parts.y = floor(parts.x * BYTE_INVERSE);
    parts.z = floor(parts.y * BYTE_INVERSE);
    parts.w = floor(parts.z * BYTE_INVERSE);
    top = parts.w;
    return fract(parts * BYTE_INVERSE) * 256.0;
}

Bits unsigned_from_float(float x) {
    float top;
    vec4 bytes = limbs_of_float(x, top);
    return float_is_nan(x) || x < 1.0 ? vec4(0.0) : top > 255.5 ? vec4(255.0) : bytes;
}

Bits signed_from_float(float x) {
    float top;
    vec4 bytes = limbs_of_float(abs(x), top);
    vec4 extreme = x < 0.0 ? vec4(0.0, 0.0, 0.0, 128.0) : vec4(255.0, 255.0, 255.0, 127.0);
    return float_is_nan(x) ? vec4(0.0) : top > 127.5 ? extreme : limbs_carry(x < 0.0 ? -bytes : bytes);
}
