// Between singles and Rgba8 texels. These give what `float_from_word` and `word_from_float` do. They
// need no wide numbers on the way, and take under half the instructions.
#if BIT_CASTS
#define load_float float_from_word
#define store_float word_from_float

vec2 load_flagged(vec4 texel) {
    float x = float_from_word(texel);
    return vec2(x, float_is_nan(x) ? 1.0 : 0.0);
}

vec4 store_flagged(float x, bool is_nan) {
    return word_from_float(is_nan ? NOT_A_NUMBER : x);
}
#else
// The value, and 1 if it is NaN, which not every chip can hold.
vec2 load_flagged(vec4 texel) {
    vec4 bytes = to_bytes(texel);
    vec2 top_bits = step(127.5, bytes.zw);
    bytes.zw -= 128.0 * top_bits;
    float field = 2.0 * bytes.w + top_bits.x;
    float fraction = dot(bytes.xyz, vec3(1.1920928955078125e-7, 3.0517578125e-5, 0.0078125));
    float finite = field > 0.5 ? (1.0 + fraction) * pow2(field - 127.0) : opaque_zero;
    float special = (1.0 / opaque_zero) * (fraction > 0.0 ? opaque_zero : 1.0);
    float size = field > 254.5 ? special : finite;
    // NVIDIA's compiler would multiply out size * (1 - 2 * bit), which is NaN for an infinity.
    return vec2(top_bits.y > 0.5 ? -size : size, field > 254.5 && fraction > 0.0 ? 1.0 : 0.0);
}

float load_float(vec4 texel) {
    return load_flagged(texel).x;
}

vec4 store_flagged(float x, bool is_nan) {
    float size = abs(x);
    // log2 only gives an estimate, which is then corrected.
    float exponent = clamp(floor(log2(size)), -LARGEST_SHIFT, LARGEST_SHIFT);
    float mantissa = size * pow2(-exponent);
    vec2 correction = mantissa >= 2.0 ? vec2(0.5, 128.0) : (mantissa >= 1.0 ? vec2(1.0, 127.0) : vec2(2.0, 126.0));
    vec2 fields = vec2(fract(mantissa * correction.x), exponent + correction.y);
    fields = size < 1.1754943508222875e-38 ? vec2(0.0) : (size > LARGEST_FLOAT ? vec2(0.0, 255.0) : fields);
    fields = is_nan ? vec2(0.5, 255.0) : fields;
    return word_from_fields(vec3(fields, has_sign_bit(x) ? 1.0 : 0.0));
}

vec4 store_float(float x) {
    return store_flagged(x, float_is_nan(x));
}
#endif
