// Lays the first channels of pixels end to end: as bytes, or as what a lookup table has for them.
// The patch's parameters are a pixel, and four more than the channel of it that the first lane gets.
#if !COMPUTED
uniform sampler2D source;
uniform vec2 source_texel;

vec4 pixel_at(vec2 position) {
    return fetch(source, source_texel, position);
}
#endif
uniform vec2 channel_count; // and its inverse

// The pixel and the channel of a lane.
vec2 place_of(float lane) {
    return divide(patch_params().z - 4.0 + float(LANES) * patch_position().x + lane, channel_count);
}

vec4 pixel_in_row(float column) {
    return pixel_at(patch_params().xy + vec2(column, patch_position().y));
}

float byte_at(vec2 place) {
    return quarter_of(pixel_in_row(place.x), place.y).x;
}

void main() {
    vec2 first = place_of(0.0);
#if LANES == 1
    float level = to_bytes(vec4(byte_at(first))).x;
    float row = floor(level * 0.0625);
    OUTPUT(0) = fetch(lookup, lookup_texel, vec2(level - 16.0 * row, row + 16.0 * first.y));
#else
#if CHANNELS == 4
    vec4 channels = vec4(0.0, 1.0, 2.0, 3.0);
    vec4 lanes = pixel_in_row(patch_position().x);
#elif CHANNELS == 3
    // The four lanes always lie in two pixels.
    vec4 channels = first.y + vec4(0.0, 1.0, 2.0, 0.0);
    channels -= 3.0 * step(2.5, channels);
    vec3 left = pixel_in_row(first.x).xyz;
    vec3 right = pixel_in_row(first.x + 1.0).xyz;
    vec4 lanes = first.y < 0.5 ? vec4(left, right.x) : first.y < 1.5 ? vec4(left.yz, right.xy) : vec4(left.z, right);
#else
    vec2 second = place_of(1.0);
    vec2 third = place_of(2.0);
    vec2 last = place_of(3.0);
    vec4 channels = vec4(first.y, second.y, third.y, last.y);
    vec4 lanes = vec4(byte_at(first), byte_at(second), byte_at(third), byte_at(last));
#endif
#if LOOKUP
    lanes = looked_up(lanes, channels);
#endif
    OUTPUT(0) = lanes;
#endif
}
