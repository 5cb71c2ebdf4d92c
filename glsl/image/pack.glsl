// Lays the first channels of a sheet's pixels end to end: as bytes, or as what a lookup table has for them.
// The patch's parameters are a pixel, and four more than the channel of it that the first lane gets.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec2 channel_count; // and its inverse

#if LOOKUP
// For each channel, 16 rows of 16 texels, each filled with one cell. So half arithmetic loses nothing.
uniform sampler2D lookup;
uniform vec2 lookup_texel;

vec4 cell_for(vec4 pixel, float channel) {
    float level = to_bytes(quarter_of(pixel, channel)).x;
    float row = floor(level * 0.0625);
    return fetch(lookup, lookup_texel, vec2(level - 16.0 * row, row + 16.0 * channel));
}
#else
#define cell_for quarter_of
#endif

vec4 element(float lane) {
#if WHOLE_PIXELS
    vec2 at = vec2(patch_position().x, lane);
#else
    vec2 at = divide(patch_params().z - 4.0 + float(LANES) * patch_position().x + lane, channel_count);
#endif
    return cell_for(fetch(source, source_texel, patch_params().xy + vec2(at.x, patch_position().y)), at.y);
}

void main() {
#if LANES == 1
    OUTPUT(0) = element(0.0);
#else
    OUTPUT(0) = vec4(element(0.0).x, element(1.0).x, element(2.0).x, element(3.0).x);
#endif
}
