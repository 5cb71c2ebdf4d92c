// The functions of `limbs.glsl`, for GLSL ES 3.00 and GLSL 3.30.
#define Bits uint

struct Division {
    uint quotient;
    uint remainder;
};

Bits bits_from_bytes(vec4 bytes) {
    uvec4 whole = uvec4(bytes);
    return whole.x | whole.y << 8 | whole.z << 16 | whole.w << 24;
}

Bits bits_from_texel(vec4 texel) {
    return bits_from_bytes(texel * 255.0 + 0.5);
}


Bits bits_from_small(float x) { return uint(int(x)); }
float small_from_bits(Bits a) { return float(int(a)); }
float small_from_signed(Bits a) { return float(int(a)); }
float float_from_unsigned(Bits a) { return float(a); }
float float_from_signed(Bits a) { return float(int(a)); }

Bits bits_add(Bits a, Bits b) { return a + b; }
Bits bits_subtract(Bits a, Bits b) { return a - b; }
Bits bits_multiply(Bits a, Bits b) { return a * b; }
Bits bits_magnitude(Bits a) { return int(a) < 0 ? 0u - a : a; }
Division bits_divide(Bits a, Bits b) { return Division(a / b, a % b); }
bool bits_less(Bits a, Bits b) { return a < b; }
bool signed_less(Bits a, Bits b) { return int(a) < int(b); }

Bits bits_and(Bits a, Bits b) { return a & b; }
Bits bits_or(Bits a, Bits b) { return a | b; }
Bits bits_xor(Bits a, Bits b) { return a ^ b; }
Bits bits_shift_left(Bits a, float count) { return a << int(count); }
Bits bits_shift_right(Bits a, float count) { return a >> int(count); }
Bits signed_shift_right(Bits a, float count) { return uint(int(a) >> int(count)); }

// `bitCount` and `findMSB` came only with later versions.
float bits_count(Bits a) {
    a -= a >> 1 & 0x55555555u;
    a = (a & 0x33333333u) + (a >> 2 & 0x33333333u);
    return float(((a + (a >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24);
}

float bits_highest(Bits a) {
    a |= a >> 1;
    a |= a >> 2;
    a |= a >> 4;
    a |= a >> 8;
    return bits_count(a | a >> 16) - 1.0;
}

Bits unsigned_from_float(float x) {
    return float_is_nan(x) || x < 1.0 ? 0u : x >= 4294967296.0 ? 0xFFFFFFFFu : uint(x);
}

Bits signed_from_float(float x) {
    if (float_is_nan(x)) return 0u;
    return x >= 2147483648.0 ? 0x7FFFFFFFu : x <= -2147483648.0 ? 0x80000000u : uint(int(x));
}
