// Combines the taps of a window, each channel by itself: depthwise convolution, pooling and means.
#define COMBINE_WEIGHTED 0
#define COMBINE_SUM 1
#define COMBINE_MAX 2

#if COMBINE == COMBINE_MAX
#define NOTHING LOWEST
#define combine larger
#else
#define NOTHING ZERO
#define combine add
#endif

#if COMBINE == COMBINE_SUM && NUMBERS != NUMBERS_BYTES
uniform vec4 gain;
#endif

void main() {
    vec3 place = output_place();
    vec2 corner = first_window + place.xy * window_stride;
    vec4 firsts = vec4(source_origin, weights_origin) + vec4(place.z, 0.0, place.z, 0.0);
    vec4 total = NOTHING;
    FOR(y, window_size.y, 1) {
        STOP(y, window_size.y)
        // Summing each row apart keeps the error of a large window near that of a small one.
        vec4 row = NOTHING;
        FOR(x, window_size.x, 1) {
            STOP(x, window_size.x)
            vec2 tap = vec2(x, y);
            vec2 position = corner + tap * dilation;
            float inside = is_inside(position);
            vec4 term = load(read(source, source_texel, firsts.xy + moved(source_steps, position * inside)), source_zero);
#if NUMBERS == NUMBERS_BYTES
            term *= COMBINE == COMBINE_WEIGHTED ? PRODUCT_SCALE : 0.015625;
#endif
            term = inside > 0.5 ? term : NOTHING;
#if COMBINE == COMBINE_WEIGHTED
            term = multiply(term, load(read(weights, weights_texel, firsts.zw + moved(weights_steps, tap)), weights_zero));
#endif
            row = combine(row, term);
        }
        total = combine(total, row);
    }
#if COMBINE == COMBINE_WEIGHTED
    total = started(total, place);
#elif NUMBERS != NUMBERS_BYTES
    total = combine(total, start_value(place, NOTHING));
#if COMBINE == COMBINE_SUM
    total = multiply(settle(total), gain);
#endif
#endif
    OUTPUT(0) = store(total);
}
