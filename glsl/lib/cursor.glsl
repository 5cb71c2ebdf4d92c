// Reads along a row or column in an inner loop: by integers where the dialect has texelFetch.
#if TEXEL_FETCH
#define Index int
#define Cursor ivec2

// Rows of padding may lie outside the texture, where texelFetch is undefined.
Cursor cursor(sampler2D sheet, vec2 inverse_size, vec2 texel) {
    return min(ivec2(texel), textureSize(sheet, 0) - 1);
}

vec4 read_right(sampler2D sheet, vec2 inverse_size, Cursor start, Index offset) {
    return texelFetch(sheet, ivec2(start.x + offset, start.y), 0);
}

vec4 read_down(sampler2D sheet, vec2 inverse_size, Cursor start, Index offset) {
    return texelFetch(sheet, ivec2(start.x, start.y + offset), 0);
}
#else
#define Index float
#define Cursor vec2

Cursor cursor(sampler2D sheet, vec2 inverse_size, vec2 texel) {
    return (texel + 0.5) * inverse_size;
}

vec4 read_right(sampler2D sheet, vec2 inverse_size, Cursor start, Index offset) {
    return texture2D(sheet, vec2(start.x + offset * inverse_size.x, start.y));
}

vec4 read_down(sampler2D sheet, vec2 inverse_size, Cursor start, Index offset) {
    return texture2D(sheet, vec2(start.x, start.y + offset * inverse_size.y));
}
#endif

// Runs the next block for i = 0, UNROLL, 2 * UNROLL, ... below `count`, or once where there are no loops.
// The constant bound keeps to Appendix A, and is too high for a compiler to unroll.
#if !LOOPS
#define FOR_STEPS(i, count) const Index i = Index(0);
#define STOP_AT(i, count)
#elif TEXEL_FETCH
#define FOR_STEPS(i, count) for (int i = 0; i < count; i += UNROLL)
#define STOP_AT(i, count)
#else
#define FOR_STEPS(i, count) for (float i = 0.0; i < LOOP_BOUND; i += float(UNROLL))
#define STOP_AT(i, count) if (i >= count) break;
#endif
