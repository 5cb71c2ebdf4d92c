// The bytes of an unsigned word that ascends in the wanted order. Equal numbers, and all NaN, have equal keys.
uniform float keys_are_signed, descends;
uniform float nan_byte; // every byte of NaN's key

vec4 key_of(vec4 texel) {
    vec4 bytes = to_bytes(texel);
    float negative = step(127.5, bytes.w);
#if REAL && TEST == TEST_NONE
    bytes.w -= 128.0 * negative;
    bool is_nan = compare(bytes, vec4(0.0, 0.0, 128.0, 127.0)) > 0.0;
    float inverted = abs(negative * step(0.5, dot(bytes, vec4(1.0))) - descends);
    bytes.w += 128.0;
    return is_nan ? vec4(nan_byte) : abs(bytes - 255.0 * inverted);
#else
    bytes.w += keys_are_signed * (128.0 - 256.0 * negative);
    return abs(bytes - 255.0 * descends);
#endif
}
