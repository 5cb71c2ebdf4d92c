// RGBA8: each fragment sums one result. Both operands run along their rows.
#define SUM_FIXED 0 // both operands are fixed point, so nothing can leave the range
#define SUM_FINITE 1 // both are split, and the host knows that no Inf or NaN can arise
#define SUM_WIDE 2 // anything, in any arithmetic

uniform vec4 a_range;
uniform vec4 b_range;
#if B_ANCHORS
// Each row of b has its own anchor here; its own scale is applied after the sum.
uniform sampler2D anchors;
uniform vec2 anchors_texel;
uniform vec2 anchors_origin;
#endif

#if HALF
vec4 unorm8_values(vec4 texel, vec4 range) {
    return (to_bytes(texel) - range.x) * range.z + range.w;
}

vec4 fixed16_values(vec4 first, vec4 second, vec4 range) {
    return fixed_values(to_bytes(vec4(first.yw, second.yw)), to_bytes(vec4(first.xz, second.xz)), range);
}

vec4 prepare_range(vec4 range) {
    return range;
}
#else
// Singles need no rounding to bytes: the error is far below a step.
vec4 unorm8_values(vec4 texel, vec4 weights) {
    return texel * weights.x + weights.z;
}

vec4 fixed16_values(vec4 first, vec4 second, vec4 weights) {
    return vec4(first.yw, second.yw) * weights.x + (vec4(first.xz, second.xz) * weights.y + weights.z);
}

vec4 prepare_range(vec4 range) {
    float zero_code = range.w - (range.x + range.y * 0.00390625) * range.z;
    return vec4(255.0 * range.z, 255.0 / 256.0 * range.z, zero_code, 0.0);
}
#endif

// Four terms of one operand.
struct Terms {
    vec4 mantissas;
    vec4 exponents;
    vec4 special;
};

Terms split_terms(sampler2D sheet, vec2 inverse_size, Cursor start, Index k, vec4 range) {
    vec3 t0 = split_parts(read_right(sheet, inverse_size, start, k * Index(TERMS)));
#if TERMS == 1
    vec3 t1 = vec3(0.0), t2 = t1, t3 = t1;
#else
    vec3 t1 = split_parts(read_right(sheet, inverse_size, start, k * Index(4) + Index(1)));
    vec3 t2 = split_parts(read_right(sheet, inverse_size, start, k * Index(4) + Index(2)));
    vec3 t3 = split_parts(read_right(sheet, inverse_size, start, k * Index(4) + Index(3)));
#endif
    return Terms(vec4(t0.x, t1.x, t2.x, t3.x), vec4(t0.y, t1.y, t2.y, t3.y), vec4(t0.z, t1.z, t2.z, t3.z));
}

Terms fixed16_terms(sampler2D sheet, vec2 inverse_size, Cursor start, Index k, vec4 range) {
    vec4 first = read_right(sheet, inverse_size, start, k * Index(2));
    vec4 second = read_right(sheet, inverse_size, start, k * Index(2) + Index(1));
    return Terms(fixed16_values(first, second, range), vec4(0.0), vec4(0.0));
}

Terms unorm8_terms(sampler2D sheet, vec2 inverse_size, Cursor start, Index k, vec4 range) {
    return Terms(unorm8_values(read_right(sheet, inverse_size, start, k), range), vec4(0.0), vec4(0.0));
}

#if SUM == SUM_FINITE
// One power of two serves both factors. An exponent field of zero means zero.
float finite_term(vec4 x, vec4 y) {
    vec2 left = split_mantissa(x);
    vec2 right = split_mantissa(y);
    float scale = pow2(floor((x.w + y.w) * 255.0 - 253.5));
    return left.x * right.x * (scale * sign((left.y * x.w) * (right.y * y.w)));
}

vec4 add_step(vec4 sum, Cursor row, Cursor column, Index k, vec4 left_range, vec4 right_range) {
    sum.x += finite_term(read_right(a, a_texel, row, k), read_right(b, b_texel, column, k));
    return sum;
}
#else
vec4 add_step(vec4 sum, Cursor row, Cursor column, Index k, vec4 left_range, vec4 right_range) {
    Terms x = A_TERMS(a, a_texel, row, k, left_range);
    Terms y = B_TERMS(b, b_texel, column, k, right_range);
#if SUM == SUM_WIDE
    return wide_accumulate(sum, x.mantissas * y.mantissas, x.exponents + y.exponents, max(x.special, y.special));
#else
#if RAGGED
    // A range need not hold zero, so padding cannot be made harmless beforehand.
    x.mantissas *= step(vec4(0.5, 1.5, 2.5, 3.5), vec4(term_count - 4.0 * float(k)));
#endif
    return sum + x.mantissas * y.mantissas;
#endif
}
#endif

#define STEP(u) sum = add_step(sum, row, column, k + Index(u), left_range, right_range);

void main() {
    vec2 at = patch_position();
    vec4 first = first_texels(at);
    Cursor row = cursor(a, a_texel, first.xy);
    Cursor column = cursor(b, b_texel, first.zw + vec2(0.0, at.x));
    vec4 left_range = prepare_range(a_range);
#if B_ANCHORS
    vec4 anchor = to_bytes(fetch(anchors, anchors_texel, anchors_origin + vec2(at.x, 0.0)));
    vec4 right_range = prepare_range(vec4(anchor.yx, b_range.zw));
#else
    vec4 right_range = prepare_range(b_range);
#endif

#if SUM == SUM_WIDE
    vec4 sum = WIDE_ZERO;
#else
    vec4 sum = vec4(0.0);
#endif
    Index steps = Index(step_count);
    FOR_STEPS(k, steps) {
        STOP_AT(k, steps)
        EACH_UNROLLED(STEP)
    }
#if SUM != SUM_WIDE
    sum = vec4((sum.x + sum.y) + (sum.z + sum.w), 0.0, 0.0, 0.0);
#endif
    sum.y += sum_exponent;
    OUTPUT(0) = finished(sum);
}
