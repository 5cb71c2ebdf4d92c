// Convolves floats or bytes where they lie. A fragment sums four output channels of TARGETS pixels, which are a
// band of rows apart. A row of the weights is an output channel, and a column is a tap.
uniform float source_groups;   // in a pixel
uniform float band_rows;       // of the source
uniform float sections_in_row; // of taps
uniform float section_groups;
uniform vec2 tap_sections;     // how many a tap's groups are summed in, and the inverse

vec4 sums[TARGETS];
// For the current tap.
float inside[TARGETS];
Cursor pixels[TARGETS];
Cursor filters[4];

void find_pixel(vec2 first, vec2 position, out float is_in, out Cursor pixel) {
    is_in = is_inside(position);
    pixel = cursor(source, source_texel, first + moved(source_steps, position * is_in));
}

Cursor find_filter(vec2 first, float output_channel) {
    return cursor(weights, weights_texel, first + output_channel * weights_steps.zw);
}

vec4 source_at(Cursor pixel, Index group) {
    return load(read_right(source, source_texel, pixel, group), source_zero);
}

vec4 weights_at(Cursor start_of_filter, Index group) {
    return load(read_right(weights, weights_texel, start_of_filter, group), weights_zero);
}

// Lane by lane, since that is nothing but multiply-adds on a chip with scalar units.
void add_pixel(inout vec4 sum, vec4 x, float is_in, mat4 w) {
    x = is_in > 0.5 ? x : vec4(0.0);
    sum += x.x * vec4(w[0].x, w[1].x, w[2].x, w[3].x);
    sum += x.y * vec4(w[0].y, w[1].y, w[2].y, w[3].y);
    sum += x.z * vec4(w[0].z, w[1].z, w[2].z, w[3].z);
    sum += x.w * vec4(w[0].w, w[1].w, w[2].w, w[3].w);
}

void add_group(Index group, inout vec4 run) {
#if NUMBERS == NUMBERS_BYTES
    vec4 x = source_at(pixels[0], group) * (inside[0] * PRODUCT_SCALE);
    vec2 first = vec2(dot(x, weights_at(filters[0], group)), dot(x, weights_at(filters[1], group)));
    run += vec4(first, dot(x, weights_at(filters[2], group)), dot(x, weights_at(filters[3], group)));
#else
    mat4 w = mat4(weights_at(filters[0], group), weights_at(filters[1], group), weights_at(filters[2], group), weights_at(filters[3], group));
#define ADD_PIXEL(i) add_pixel(sums[i], source_at(pixels[i], group), inside[i], w);
    EACH_TARGET(ADD_PIXEL)
#endif
}

void main() {
    vec3 place = output_place();
    vec2 corner = first_window + place.xy * window_stride;
#define CLEAR(i) sums[i] = vec4(0.0);
    EACH_TARGET(CLEAR)
    FOR(row, window_size.y, 1) {
        STOP(row, window_size.y)
        FOR(section, sections_in_row, 1) {
            STOP(section, sections_in_row)
#if HALF
            vec2 part = divide(float(section), tap_sections);
            vec2 skipped = vec2(part.y * section_groups, 0.0);
            float groups = min(section_groups, source_groups - skipped.x);
            vec2 tap = vec2(part.x, float(row));
#else
            vec2 skipped = vec2(0.0);
            float groups = source_groups;
            vec2 tap = vec2(section, row);
#endif
            vec2 position = corner + tap * dilation;
#define FIND(i) find_pixel(source_origin + skipped, position + vec2(0.0, float(i) * band_rows), inside[i], pixels[i]);
            EACH_TARGET(FIND)
            vec2 first = weights_origin + skipped + (tap.y * window_size.x + tap.x) * weights_steps.xy;
            filters[0] = find_filter(first, 4.0 * place.z);
            filters[1] = find_filter(first, 4.0 * place.z + 1.0);
            filters[2] = find_filter(first, 4.0 * place.z + 2.0);
            filters[3] = find_filter(first, 4.0 * place.z + 3.0);
            vec4 run = vec4(0.0);
            FOR(group, groups, UNROLL) {
                STOP(group, groups)
#define STEP(u) add_group(group + Index(u), run);
                EACH_UNROLLED(STEP)
            }
#if NUMBERS == NUMBERS_BYTES
            sums[0] += run;
#endif
        }
    }
#define WRITE(i) OUTPUT(i) = store(started(sums[i], place));
    EACH_TARGET(WRITE)
}
