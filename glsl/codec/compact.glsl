// Compact floats, of two bytes: about the range and the precision of a half, with no bit to move.
// The first byte, less 128, has the sign and counts quarters of an octave. The second adds up to a quarter to that.
// Dividing by the very power that decoding multiplies by takes out any error of `exp2`.
#define COMPACT_LOST 126.5 // a count beyond this stands for an overflow, an infinity or NaN

vec2 compact_counts(vec2 first_bytes) {
#if HALF || COARSE_BYTES
    return floor(first_bytes * 255.0 - 127.5);
#else
    return first_bytes * 255.0 - 128.0;
#endif
}

vec2 compact_powers(vec2 counts) {
    return exp2(abs(counts) * 0.25 - 16.0);
}

vec2 compact_values(vec2 counts, vec2 second_bytes) {
    return compact_powers(counts) * (second_bytes * 0.25 + 1.0) * clamp(counts, -1.0, 1.0);
}

// `lost` is 1 for a value that has overflowed, and otherwise 0.
vec4 compact_texel(vec2 values, vec2 lost) {
    vec2 sizes = abs(values);
    // A quarter is more than the step to the next count, so `log2` may be a little off either way.
    vec2 counts = clamp(floor(log2(max(sizes, 1e-7)) * 4.0 - 0.125) + 64.0, 127.0 * lost, vec2(127.0));
    vec2 first_bytes = (counts * (step(0.0, values) * 2.0 - 1.0) + 128.0) * (1.0 / 255.0);
    return vec4(first_bytes, sizes / compact_powers(counts) * 4.0 - 4.0).xzyw;
}
