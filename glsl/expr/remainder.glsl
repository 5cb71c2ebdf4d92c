// The exact remainder of two singles, by long division of their 24-bit mantissas. A number is three signed limbs
// of a byte each, lowest first, so every step is exact in half arithmetic too, in whatever order it is done.
// An operand's w is its exponent, and that of the rest is how many steps remain.
#if HALF
#define STEP_BITS 3.0
#define STEP_FACTOR 8.0
// The lowest limb is too small to move an estimate, and its weight to be held.
#define LIMB_WEIGHTS vec3(0.0, 0.00390625, 1.0)
#else
#define STEP_BITS 15.0
#define STEP_FACTOR 32768.0
#define LIMB_WEIGHTS vec3(1.52587890625e-5, 0.00390625, 1.0)
#endif

// Brings the two low limbs within 128 of zero.
vec3 remainder_balanced(vec3 limbs) {
    float carry = floor(limbs.x * 0.00390625 + 0.5);
    limbs.xy += vec2(-256.0, 1.0) * carry;
    carry = floor(limbs.y * 0.00390625 + 0.5);
    limbs.yz += vec2(-256.0, 1.0) * carry;
    return limbs;
}

// Takes away the nearest multiple of the divisor.
vec3 remainder_reduced(vec3 rest, vec3 divisor) {
    return remainder_balanced(rest - floor(dot(rest, LIMB_WEIGHTS) / dot(divisor, LIMB_WEIGHTS) + 0.5) * divisor);
}

// The w of the result is negative if the dividend is the smaller.
vec4 remainder_start(vec4 x, vec4 y) {
    float steps = floor((x.w - y.w + 0.5) * (1.0 / STEP_BITS));
#if HALF
    x.xyz = remainder_reduced(x.xyz, y.xyz);
#endif
    return vec4(remainder_reduced(x.xyz * pow2(x.w - y.w - steps * STEP_BITS), y.xyz), steps);
}

vec4 remainder_step(vec4 rest, vec4 y) {
    return rest.w < 0.5 ? rest : vec4(remainder_reduced(rest.xyz * STEP_FACTOR, y.xyz), rest.w - 1.0);
}

// The rest that has the divisor's sign, with the weights of its limbs.
float remainder_value(vec4 rest, vec4 y, vec3 weights) {
    bool is_opposed = dot(sign(rest.xyz), vec3(1.0, 2.0, 4.0)) * y.z < 0.0;
    vec3 limbs = remainder_balanced(is_opposed ? rest.xyz + y.xyz : rest.xyz) * weights;
    return limbs.z + (limbs.y + limbs.x);
}

#if HALF
vec4 remainder_operand(vec4 texel) {
    vec4 bytes = to_bytes(texel);
    vec2 top_bits = step(127.5, bytes.zw);
    bytes.zw += 128.0 * vec2(1.0 - top_bits.x, -top_bits.y);
    return vec4(remainder_balanced(bytes.xyz * (1.0 - 2.0 * top_bits.y)), 2.0 * bytes.w + top_bits.x - 127.0);
}

Extended extended_mod(Extended a, Extended b, vec4 rest, vec4 y) {
    float value = remainder_value(rest, y, vec3(0.001953125, 0.5, 128.0));
    Extended far = extended_normalized(value < 0.0 ? -1.0 : 1.0, abs(value), y.w - 14.0);
    Extended near = extended_is_zero(a) ? extended_abs(a) : a.x * b.x < 0.0 ? extended_add(a, b) : a;
    return a.x * b.x == 0.0 || extended_is_infinite(a) || extended_is_zero(b) ? EXTENDED_NAN : rest.w < 0.0 ? near : far;
}
#else
vec4 remainder_operand(float x) {
    vec4 parts = wide_normalize(vec4(x, 0.0, 0.0, 0.0));
    vec3 digits = floor(clamp(parts.x, -2.0, 2.0) * vec3(8388608.0, 32768.0, 128.0) + vec3(0.0, 0.5, 0.5));
    return vec4(digits - 256.0 * vec3(digits.yz, 0.0), max(parts.y, -127.0));
}

float long_mod(float a, float b, vec4 rest, vec4 y) {
    float far = remainder_value(rest, y, vec3(1.1920928955078125e-7, 3.0517578125e-5, 0.0078125)) * pow2(y.w);
    float near = (a < 0.0 && b > 0.0) || (a > 0.0 && b < 0.0) ? a + b : a;
    return float_is_nan(a) || float_is_nan(b) || float_is_infinite(a) || b == 0.0 ? NOT_A_NUMBER : abs(a) < abs(b) ? near : far;
}
#endif
