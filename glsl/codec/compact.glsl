// Compact floats, of two bytes: the range and the precision of a half or better, with no bit to move.
// The first byte counts steps of a logarithm, and the second goes on from there in a line, to a little past the next.
// So `log2` may be a little off, and dividing by the very power that decoding multiplies by takes out any error of `exp2`.

// A first byte of 255 marks a value as lost: an overflow, an infinity or NaN.

// Signed: the count is the first byte less 128, in quarters of an octave. Zero is zero.
#define SIGNED_LOST 126.5 // of the count, either way

vec2 signed_counts(vec2 first_bytes) {
#if HALF || COARSE_BYTES
    return floor(first_bytes * 255.0 - 127.5);
#else
    return first_bytes * 255.0 - 128.0;
#endif
}

vec2 signed_powers(vec2 counts) {
    return exp2(abs(counts) * 0.25 - 16.0);
}

vec2 signed_values(vec4 texel) {
    vec2 counts = signed_counts(texel.xz);
    return signed_powers(counts) * (texel.yw * 0.25 + 1.0) * clamp(counts, -1.0, 1.0);
}

vec4 signed_texel(vec2 values) {
    vec2 sizes = abs(values);
    vec2 counts = clamp(floor(log2(max(sizes, 1e-7)) * 4.0 - 0.125) + 64.0, 0.0, 127.0);
    vec2 first_bytes = (counts * (step(0.0, values) * 2.0 - 1.0) + 128.0) * (1.0 / 255.0);
    return vec4(first_bytes, sizes / signed_powers(counts) * 4.0 - 4.0).xzyw;
}

// Bounded: from 0 to 6, as after a ReLU6, in fixed point. The first byte counts 42nds, and the second the rest of one.
#define BOUNDED_UNIT 42.0

vec2 bounded_terms(vec4 texel) {
#if HALF || COARSE_BYTES
    return floor(texel.xz * 255.0 + 0.5) + texel.yw;
#else
    return texel.xz * 255.0 + texel.yw;
#endif
}

vec4 bounded_texel(vec2 values) {
    vec2 counts = values * BOUNDED_UNIT;
    return vec4(floor(counts) * (1.0 / 255.0), fract(counts)).xzyw;
}

// Unsigned: the count is the first byte, in eighths of an octave. It holds the value plus its own least one.
#define UNSIGNED_LOST 0.998 // of the first byte as it is sampled, in a bounded value too
#define UNSIGNED_LEAST 0.0000152587890625

vec2 unsigned_counts(vec2 first_bytes) {
#if HALF || COARSE_BYTES
    return floor(first_bytes * 255.0 + 0.5);
#else
    return first_bytes * 255.0;
#endif
}

// With the least value, and in singles times 2^19, which saves two steps.
vec2 unsigned_terms(vec4 texel) {
#if HALF
    return exp2(unsigned_counts(texel.xz) * 0.125 - 16.0) * (texel.yw * 0.125 + 1.0);
#else
    return exp2(unsigned_counts(texel.xz) * 0.125) * (texel.yw + 8.0);
#endif
}

vec2 unsigned_values(vec4 texel) {
    return (unsigned_terms(texel) * (HALF == 1 ? 1.0 : 0.125 * UNSIGNED_LEAST) - UNSIGNED_LEAST) * step(0.002, texel.xz);
}

vec4 unsigned_texel(vec2 values) {
    values += UNSIGNED_LEAST;
    vec2 counts = max(floor(log2(values) * 8.0 - 0.1875), -128.0);
    return vec4((counts + 128.0) * (1.0 / 255.0), values / exp2(counts * 0.125) * 8.0 - 8.0).xzyw;
}
