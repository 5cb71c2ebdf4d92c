// Reads the element at a column and row of `source`, in any storage.
#define TEST_NONE 0
#define TEST_NONZERO 1
#define TEST_FINITE 2

uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 zero_code; // the bytes of a narrow cell that holds zero

vec4 stored(vec2 at) {
    return fetch_cell(source, source_texel, vec2(0.0), at);
}

// The element as the texel of a word; bytes and fixed-point codes are unsigned. With a test, it is 0 or 1.
vec4 word(vec2 at) {
    vec4 cell = stored(at);
    vec4 texel = bits_of(cell);
#if TEST == TEST_NONE
    return texel;
#else
    vec4 bytes = loose_bytes(texel);
#if REAL
    bytes.w -= 128.0 * step(127.5, bytes.w);
#elif LANES > 1
    bytes = abs(bytes - zero_code);
#endif
#if TEST == TEST_NONZERO
    float passes = step(0.5, dot(bytes, vec4(1.0)));
#else
    float passes = 1.0 - step(126.5, bytes.w) * step(127.5, bytes.z);
#endif
    return from_bytes(vec4(passes, 0.0, 0.0, 0.0));
#endif
}
