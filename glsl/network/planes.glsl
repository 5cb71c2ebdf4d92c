// A layer on planes. A fragment gives one texel of a plane, from the terms that the generated `main` walks over.
// Its cursor is a place in the source (xy) and one in the weights (zw). `ops/network/planes/form.rs` has the options.
#define CELL_UNORM8 0
#define CELL_HALF 1
#define CELL_SIGNED 2
#define CELL_UNSIGNED 3
#define CELL_BOUNDED 4
#define COMPACT (CELL >= CELL_SIGNED)
#define COMPACT_RESULT (RESULT_CELL >= CELL_SIGNED)
#define MIXES_CHANNELS 0
#define WEIGHS_CHANNELS 1
#define ADDS_TAPS 2
#define TAKES_LARGEST 3

#if __VERSION__ >= 130
in vec4 v_gain, v_bias;
#else
varying vec4 v_gain, v_bias;
#endif

uniform sampler2D source;
uniform sampler2D weights0, weights1, weights2, weights3; // one for each lane of the source
uniform sampler2D skip;
uniform sampler2D table;
uniform vec4 step0, step1, step2, step3, step4; // of the cursor, at each level of the walk
uniform vec4 trips, lane_offsets;
uniform vec4 limits; // of the layer, and of its sum with `skip`
uniform vec4 skip_factors; // of the layer and of `skip`, then what is added to each byte of those
uniform float source_offset, weights_offset, weights_residue, sum_scale;
uniform float skip_offset;

#if FED
// A plane's weights, and then its gain and its bias.
uniform vec4 feed[FEED_VECTORS];
#define GAIN feed[FEED_VECTORS - 2]
#define BIAS feed[FEED_VECTORS - 1]
#else
#define GAIN v_gain
#define BIAS v_bias
#endif

#if COMBINE == TAKES_LARGEST
#define NOTHING vec4(-65504.0)
#define combine max
#else
#define NOTHING vec4(0.0)
#define combine(a, b) ((a) + (b))
#endif

#if STARTS_FROM_BIAS
#define START v_bias
#else
#define START NOTHING
#endif

// A one that is known only after a term. Without it lima works out all places first, and spills them.
#if IN_ORDER && SUMS_SOURCE
#define AFTER_TERM step(-65504.0, source_sum.x)
#elif IN_ORDER && COMPACT
#define AFTER_TERM step(worst.x, 256.0)
#elif IN_ORDER
#define AFTER_TERM step(-65504.0, x.x)
#else
#define AFTER_TERM 1.0
#endif

// The sum of the source's terms, by which the zero point of the weights is taken off once.
vec4 source_sum;
// The largest count of a compact float so far, or what shows a half that is not finite.
vec4 worst;

// Where the bytes are rounded anyway, lima has fewer moves to make for those.
#if HALF
#define FIRST_BYTES(texel) unsigned_counts(texel.xz)
#define FIRST_BYTE_LOST 254.5
#else
#define FIRST_BYTES(texel) texel.xz
#define FIRST_BYTE_LOST UNSIGNED_LOST
#endif

vec4 decoded(vec4 texel) {
#if CELL == CELL_SIGNED
    worst.xy = max(worst.xy, abs(signed_counts(texel.xz)));
    return signed_values(texel).xyxy;
#elif CELL == CELL_UNSIGNED
    worst.xy = max(worst.xy, FIRST_BYTES(texel));
    return unsigned_terms(texel).xyxy;
#elif CELL == CELL_BOUNDED
    worst.xy = max(worst.xy, FIRST_BYTES(texel));
    return bounded_terms(texel).xyxy;
#elif ROUNDS_SOURCE
    return floor(texel * 255.0 + source_offset) * SOURCE_SCALE;
#else
    return texel;
#endif
}

vec4 weight(vec4 texel) {
#if ROUNDS_WEIGHTS
    return floor(texel * 255.0 + weights_offset);
#elif CENTRES_WEIGHTS
    return texel + weights_offset;
#else
    return texel;
#endif
}

#if FED
#define WEIGHT(term, lane, sheet) feed[term * VECTORS_IN_TERM + lane]
#elif INTERLEAVED
#define WEIGHT(term, lane, sheet) weight(texture2D(weights0, vec2(lane == 0 ? at.z : at.z + lane_offsets[lane], at.w)))
#else
#define WEIGHT(term, lane, sheet) weight(texture2D(sheet, at.zw))
#endif

// Lane by lane, since that is nothing but multiply-adds.
#if COMBINE == MIXES_CHANNELS && !COMPACT
#define ADD_LOW_LANES(sum, term) sum += WEIGHT(term, 0, weights0) * x.x; sum += WEIGHT(term, 1, weights1) * x.y;
#define ADD(sum, term) ADD_LOW_LANES(sum, term) sum += WEIGHT(term, 2, weights2) * x.z; sum += WEIGHT(term, 3, weights3) * x.w;
#elif COMBINE == MIXES_CHANNELS
#define ADD(sum, term) sum += WEIGHT(term, 0, weights0) * x.x; sum += WEIGHT(term, 1, weights1) * x.y;
#elif COMBINE == WEIGHS_CHANNELS
#define ADD(sum, term) sum += WEIGHT(term, 0, weights0) * x;
#elif COMBINE == TAKES_LARGEST && CELL == CELL_HALF
#define ADD(sum, term) sum = max(sum, x); worst += abs(x) * 0.0009765625;
#else
#define ADD(sum, term) sum = combine(sum, x);
#endif

#if SUMS_SOURCE && COMPACT
#define TERM(sum, term) x = decoded(texture2D(source, at.xy)); source_sum.x += x.x + x.y; ADD(sum, term)
#elif SUMS_SOURCE && ENDS_WITH_FETCH
#define TERM(sum, term) x = decoded(texture2D(source, at.xy)); source_sum.x += (x.x + x.y) + (x.z + x.w); ADD(sum, term)
#elif SUMS_SOURCE
#define TERM(sum, term) x = decoded(texture2D(source, at.xy)); source_sum += x; ADD(sum, term)
#else
#define TERM(sum, term) x = decoded(texture2D(source, at.xy)); ADD(sum, term)
#endif

vec4 scaled(vec4 sum) {
#if SUMS_SOURCE && COMPACT
    sum += source_sum.x * weights_residue;
#elif SUMS_SOURCE && COMBINE == WEIGHS_CHANNELS
    sum += source_sum * RESIDUE_SCALE * weights_residue;
#elif SUMS_SOURCE
    sum += dot(source_sum * RESIDUE_SCALE, vec4(weights_residue));
#endif
#if COMPACT_RESULT && COMBINE <= WEIGHS_CHANNELS && !FED
    // The last two lanes are the sums for the weights' second bytes.
    sum.xy += sum.zw * LOW_SHARE;
#endif
#if ENDS_WITH_FETCH
    sum.x += texture2D(source, vec2(0.0)).x * opaque_zero;
#endif
#if STARTS_FROM_BIAS
    return sum * GAIN;
#elif HALF
    return sum * sum_scale * GAIN + BIAS;
#else
    return sum * GAIN + BIAS;
#endif
}

#if CELL == CELL_UNORM8
// The target rounds, and holds the result between its first and its last code.
vec4 finished(vec4 sum) {
    vec4 result = scaled(sum);
#if CLAMPS
    result = clamp(result, limits.x, limits.y);
#endif
#if ADDS_SKIP
    vec4 own = floor(result * 255.0 + skip_factors.z), other = floor(texture2D(skip, v_position) * 255.0 + skip_factors.w);
    result = clamp(own * skip_factors.x + other * skip_factors.y + skip_offset, limits.z, limits.w);
#elif LOOKS_UP
    vec4 at = (floor(result * 255.0 + 0.5) + 0.5) * 0.00390625;
    result.xy = vec2(texture2D(table, at.xx).x, texture2D(table, at.yy).x);
    result.zw = vec2(texture2D(table, at.zz).x, texture2D(table, at.ww).x);
#endif
#if COARSE_TARGETS
    result = floor(result * 255.0 + 0.5) * (1.0 / 255.0);
#endif
    return result;
}
#else
#if RESULT_CELL == CELL_SIGNED
#define RESULT_TEXEL signed_texel
#elif RESULT_CELL == CELL_UNSIGNED
#define RESULT_TEXEL unsigned_texel
#else
#define RESULT_TEXEL bounded_texel
#endif

// 0 for each value within the range of a half, and more for any other, or NaN.
vec4 beyond_half(vec4 v) {
    return step(65504.0, abs(v)) + vec4(float_is_nan(v.x), float_is_nan(v.y), float_is_nan(v.z), float_is_nan(v.w));
}

// A result that has overflowed, or has a term that did, is marked as lost, where a clamp would hide that.
vec4 finished(vec4 sum) {
    vec4 result = scaled(sum), lost = vec4(0.0);
#if CELL == CELL_HALF || HALF
    lost = beyond_half(result);
#endif
#if COMBINE == MIXES_CHANNELS
    worst = vec4(max(worst.x, worst.y));
#endif
    #if COMPACT
    lost += step(CELL == CELL_SIGNED ? SIGNED_LOST : FIRST_BYTE_LOST, worst.xyxy);
#else
    lost += beyond_half(worst);
#endif
    result = clamp(result, limits.x, limits.y);
#if ADDS_SKIP
    vec4 other = texture2D(skip, v_position);
#if SKIP_CELL == CELL_SIGNED
    lost.xy += step(SIGNED_LOST, abs(signed_counts(other.xz)));
    result.xy += signed_values(other);
#elif SKIP_CELL != CELL_HALF
    lost.xy += step(UNSIGNED_LOST, other.xz);
    result.xy += SKIP_CELL == CELL_UNSIGNED ? unsigned_values(other) : bounded_terms(other) / BOUNDED_UNIT;
#else
    result += other;
#endif
    lost += beyond_half(result);
    result = clamp(result, limits.z, limits.w);
#endif
#if COMPACT_RESULT
    vec4 texel = RESULT_TEXEL(result.xy);
    return vec4(lost.x > 0.5 ? 1.0 : texel.x, texel.y, lost.y > 0.5 ? 1.0 : texel.z, texel.w);
#else
#if !HALF
    // Rounded here, since a target may truncate.
    vec4 places = pow2(floor(log2(max(abs(result), 0.00006103515625))) - 10.0);
    result = floor(result / places + 0.5) * places;
#endif
    vec2 first = vec2(lost.x > 0.5 ? NOT_A_NUMBER : result.x, lost.y > 0.5 ? NOT_A_NUMBER : result.y);
    return vec4(first, lost.z > 0.5 ? NOT_A_NUMBER : result.z, lost.w > 0.5 ? NOT_A_NUMBER : result.w);
#endif
}
#endif
