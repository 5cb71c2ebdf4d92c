// A weighted sum of pixels, four taps to a group: every blur, convolution and resize.
//
// The weights are scaled so that the sum of centred bytes stays within 128 of zero, and then by 128 more, which
// keeps small ones from vanishing in fp16. The sum is a whole number and a fraction, so a long one does not drift.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec2 along;         // from one tap to the next
uniform float group_count;
uniform float taps_in_row;  // of a stencil, after which its next row begins
uniform float first_sum;    // a whole sum near level 0
uniform float sum_range;    // the sum that 256 levels make
uniform float level_scale;  // the levels in a sum of 1
uniform float first_level;  // of `first_sum`

#if TABLE
// A column for each output: where its taps begin, then for each group the high and the low bytes of four weights.
uniform sampler2D table;
uniform vec2 table_texel;
uniform float first_group_row, high_byte_weight, high_byte_of_zero;
#else
uniform vec4 feed[GROUPS];
#endif

#if CARRY
// A sum that takes several passes lies between them in a sheet for each of its bytes.
uniform sampler2D carry0;
uniform sampler2D carry1;
uniform sampler2D carry2;
uniform vec2 carry0_texel;
uniform vec2 carry1_texel;
uniform vec2 carry2_texel;
uniform vec3 carried; // what a byte of each sheet is worth
uniform vec4 part;    // 1 for the byte that this pass writes, or in w for the finished pixel
#endif

// `fract` of a tiny negative number can round to 1.
#if HALF
#define LAST_FRACTION 0.99951171875
#else
#define LAST_FRACTION 0.99999994
#endif

vec4 whole;
vec4 fraction;
vec2 start;
vec2 offset;

vec4 tap(vec2 texel) {
#if HALF
    return to_centred(fetch(source, source_texel, texel));
#else
    return fetch(source, source_texel, texel);
#endif
}

#if TABLE
vec4 weights_of(int group) {
    vec2 entry = vec2(dot(patch_position(), along), first_group_row + 2.0 * float(group));
    vec4 high = to_bytes(fetch(table, table_texel, entry)) - high_byte_of_zero;
    vec4 low = fetch(table, table_texel, entry + vec2(0.0, 1.0));
    return (high + low * (255.0 / 256.0)) * (float(group) < group_count ? high_byte_weight : 0.0);
}
#define WEIGHTS(group) weights_of(group)
#else
#define WEIGHTS(group) feed[group]
#endif

void add_group(vec4 weights) {
    vec2 texel = start + offset.x * along + vec2(0.0, offset.y);
    vec4 sum = tap(texel) * weights.x + tap(texel + along) * weights.y;
    sum += tap(texel + 2.0 * along) * weights.z + tap(texel + 3.0 * along) * weights.w;
#if HALF
    fraction += sum * 0.0078125;
    vec4 rounded = floor(fraction + 0.5);
    whole += rounded;
    fraction -= rounded;
#else
    fraction += sum * (255.0 / 128.0) - dot(weights, vec4(1.0));
#endif
    offset = offset.x + 4.5 < taps_in_row ? offset + vec2(4.0, 0.0) : vec2(0.0, offset.y + 1.0);
}

#define ADD_GROUP(group) add_group(WEIGHTS(group));

void main() {
    vec2 position = patch_position();
    start = position + patch_params().xy;
    offset = vec2(0.0);
#if TABLE
    float index = dot(position, along);
    start += along * (dot(to_bytes(fetch(table, table_texel, vec2(index, 0.0))).xy, vec2(1.0, 256.0)) - index);
#endif
#if CARRY
    whole = to_centred(fetch(carry0, carry0_texel, position)) * carried.x;
    fraction = to_bytes(fetch(carry1, carry1_texel, position)) * carried.y;
    fraction += to_bytes(fetch(carry2, carry2_texel, position)) * carried.z * 0.00390625;
#else
    whole = vec4(0.0);
    fraction = vec4(0.0);
#endif

#if LOOPS
    for (int group = 0; group < GROUPS; group++) {
        if (float(group) >= group_count) break;
        ADD_GROUP(group)
    }
#else
    EACH_GROUP(ADD_GROUP)
#endif

    whole += floor(fraction);
    fraction = min(fract(fraction), LAST_FRACTION);
    // The clamp keeps a saturated result finite.
    vec4 levels = (clamp(whole - first_sum, -3.0, sum_range + 2.0) + fraction) * level_scale + first_level;
#if CARRY
    fraction *= 256.0;
    vec4 bytes = (whole + 128.0) * part.x + floor(fraction) * part.y + floor(fract(fraction) * 256.0) * part.z;
    levels = part.w > 0.5 ? levels : bytes;
#endif
    OUTPUT(0) = from_levels(levels);
}
