// Slides a window over an image. A texel holds a group of channels: four, or one on words.
// Each `_steps` says how far a sheet's texel moves for one column (xy) and for one row (zw).
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 source_steps;
uniform sampler2D weights;
uniform vec2 weights_texel;
uniform vec4 weights_steps;
uniform sampler2D start; // what the sums are added to: a bias, or the sums of earlier taps
uniform vec2 start_texel;
uniform vec4 start_steps;
uniform vec2 source_origin, weights_origin; // in texels
uniform vec2 start_origin;
uniform float has_start;
uniform vec2 pixel_groups; // of the result, and the inverse
uniform vec2 fold_rows;    // the patch's rows for one image row, and the inverse
uniform vec2 window_stride, dilation;
uniform vec2 first_window, source_size; // in pixels of the source
uniform vec2 window_size;
uniform float source_zero, weights_zero; // their codes for zero

// The constant bound keeps to Appendix A, and is too high for a compiler to unroll.
#if !LOOPS
#define FOR(i, count, stride) const Index i = Index(0);
#define STOP(i, count)
#elif TEXEL_FETCH
#define FOR(i, count, stride) for (int i = 0; i < int(count); i += stride)
#define STOP(i, count)
#else
#define FOR(i, count, stride) for (float i = 0.0; i < 4096.0; i += float(stride))
#define STOP(i, count) if (i >= count) break;
#endif

// The column, row and group that this fragment computes.
vec3 output_place() {
    vec2 at = patch_position();
    vec2 across = divide(at.x, pixel_groups);
    vec2 down = divide(at.y, fold_rows);
    return vec3(across.x + down.y, down.x, across.y);
}

vec2 moved(vec4 steps, vec2 position) {
    return position.x * steps.xy + position.y * steps.zw;
}

// 1 in the source, and 0 in its padding.
float is_inside(vec2 position) {
    vec2 within = step(0.0, position) * step(position + 0.5, source_size);
    return within.x * within.y;
}

vec4 read(sampler2D sheet, vec2 inverse_size, vec2 texel) {
    return read_right(sheet, inverse_size, cursor(sheet, inverse_size, texel), Index(0));
}

#if NUMBERS == NUMBERS_BYTES
// Keeps a sum of products of codes within the range of fp16, and its terms from being flushed.
#define PRODUCT_SCALE 0.0001220703125

// The start is a table of two numbers for each channel, in three bytes each: see `ops/network/filter.rs`.
vec4 table_entry(float group, float row) {
    vec2 texel = start_origin + vec2(group, 0.0) + row * start_steps.zw;
    vec4 high = to_bytes(read(start, start_texel, texel));
    vec4 low = to_bytes(read(start, start_texel, texel + start_steps.zw));
    vec4 root = to_bytes(read(start, start_texel, texel + 2.0 * start_steps.zw)) * 0.0625;
    return ((high - 128.0) + low * 0.00390625) * (root * root);
}

vec4 started(vec4 sum, vec3 place) {
    return sum * table_entry(place.z, 0.0) + table_entry(place.z, 3.0);
}
#else
vec4 start_value(vec3 place, vec4 otherwise) {
    vec4 value = load(read(start, start_texel, start_origin + moved(start_steps, place.xy) + vec2(place.z, 0.0)), 0.0);
    return has_start > 0.5 ? value : otherwise;
}

vec4 started(vec4 sum, vec3 place) {
    return add(sum, start_value(place, ZERO));
}
#endif
