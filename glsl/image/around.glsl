// A function of the 3 x 3 pixels from the patch's parameters on: their median, or the length of their Sobel gradient.
uniform sampler2D source;
uniform vec2 source_texel;

vec2 corner;

vec4 neighbour(float x, float y) {
    return texture2D(source, corner + vec2(x, y) * source_texel);
}

vec4 middle_of(vec4 a, vec4 b, vec4 c) {
    return max(min(a, b), min(max(a, b), c));
}

vec4 pixel() {
    corner = (patch_position() + patch_params().xy + 0.5) * source_texel;
#if MEDIAN
    // Of sorted rows, it is the middle of the greatest low, the middle middle and the least high.
    vec4 a, b, c, low = vec4(0.0), high = vec4(1.0), middles[3];
#define SORT_ROW(y) a = neighbour(0.0, float(y)); b = neighbour(1.0, float(y)); c = neighbour(2.0, float(y)); low = max(low, min(min(a, b), c)); high = min(high, max(max(a, b), c)); middles[y] = middle_of(a, b, c);
    SORT_ROW(0) SORT_ROW(1) SORT_ROW(2)
    return middle_of(low, middle_of(middles[0], middles[1], middles[2]), high);
#else
#define RISE(x, y) (to_bytes(neighbour(2.0 - x, 2.0 - y)) - to_bytes(neighbour(x, y)))
    vec4 falling = RISE(0.0, 0.0);
    vec4 rising = RISE(0.0, 2.0);
    // In sixteenths, and cut where the result saturates anyway, so that the squares fit fp16.
    vec4 across = min(abs(falling + rising + 2.0 * RISE(0.0, 1.0)), 256.0) * 0.0625;
    vec4 down = min(abs(falling - rising + 2.0 * RISE(1.0, 0.0)), 256.0) * 0.0625;
    return from_levels(16.0 * sqrt(across * across + down * down + 0.0001));
#endif
}
