// Each fragment sums one result, as IEEE 754 bytes. Both operands run along their rows.
uniform vec2 a_rightward, b_rightward;
uniform vec2 a_form, b_form;
#if B_ANCHORS
// Each row of b has its own anchor here; its own scale is applied after the sum.
uniform sampler2D anchors;
uniform vec2 anchors_texel;
uniform vec2 anchors_origin;
#endif

Walk row, column;
vec2 column_form;
// The spans are literals, as a Mali-400 takes one uniform in an instruction.
#define ROW_TERMS A_TERMS(a, a_rightward, row, vec3(a_form, A_SPAN))
#define COLUMN_TERMS B_TERMS(b, b_rightward, column, vec3(column_form, B_SPAN))

void end_trips(float sum) {
    end_trip(a_rightward, row, sum);
    end_trip(b_rightward, column, sum);
}

#if SUM == SUM_FIXED
vec4 products() {
    vec4 left = ROW_TERMS.mantissas;
    return left * COLUMN_TERMS.mantissas;
}

// A range need not hold zero, so padding cannot be made harmless beforehand.
float first_products(float count) {
    vec4 four = products();
    return count > 3.5 ? dot(four, vec4(1.0)) : four.x + (count > 1.5 ? four.y + (count > 2.5 ? four.z : 0.0) : 0.0);
}

// Half arithmetic holds the terms of a trip, and a quarter of the whole sum.
vec4 sum_terms() {
    float sum = 0.0;
#if LOOPS
    FOR_STEPS(k, Index(step_count)) {
        STOP_AT(k, step_count)
#if VECTOR_CHIP
        // Zeros that lima cannot see keep it from reordering the steps, and spilling.
        vec4 part = a_rightward.yyyy;
#define STEP(u) part += products();
        EACH_UNROLLED(STEP)
        sum += dot(part, vec4(1.0)) * 0.25;
#else
        // Two sums fill the slots in which a scalar chip would wait for one.
        vec2 part = vec2(0.0);
#define STEP(u) { vec4 four = products(); part = (part + four.xy) + four.zw; }
        EACH_UNROLLED(STEP)
        sum += (part.x + part.y) * 0.25;
#endif
        end_trips(sum);
    }
    float rest = 0.0;
    for (float k = 0.0; k < LOOP_BOUND; k += 4.0) {
        if (k >= last_terms) break;
        rest += first_products(last_terms - k);
        end_trips(rest);
    }
#else
    float rest = 0.0;
#define STEP(u) rest += step(float(4 * u) + 0.5, last_terms) * first_products(last_terms - float(4 * u));
    EACH_UNROLLED(STEP)
#endif
    return vec4(sum + rest * 0.25, 2.0, 0.0, 0.0);
}
#else
#if SUM == SUM_FLOATS
void add_step(inout vec4 sum) {
    vec4 left = ROW_TERMS.mantissas;
    sum += left * COLUMN_TERMS.mantissas;
}
#elif SUM == SUM_FINITE && !HALF
struct Factors {
    vec4 sizes, tops, fields;
};

Factors factors(sampler2D sheet, vec2 size, inout Walk walk) {
    vec4 t0 = next(sheet, size, walk);
#if TERMS == 1
    vec4 t1 = vec4(0.0), t2 = t1, t3 = t1;
#else
    vec4 t1 = next(sheet, size, walk), t2 = next(sheet, size, walk), t3 = next(sheet, size, walk);
#endif
    vec4 tops = SPLIT_TOP(vec4(t0.z, t1.z, t2.z, t3.z));
    vec4 rests = vec4(split_rest(t0), split_rest(t1), split_rest(t2), split_rest(t3));
    return Factors(SPLIT_SIZE(tops, rests), tops, vec4(t0.w, t1.w, t2.w, t3.w));
}

// One power of two serves both factors. An exponent field of zero means zero.
void add_step(inout vec4 sum) {
    Factors x = factors(a, a_rightward, row);
    Factors y = factors(b, b_rightward, column);
    vec4 signs = sign((x.tops * x.fields) * (y.tops * y.fields));
    sum += (x.sizes * y.sizes) * (pow2_below((x.fields + y.fields) * 255.0 - 253.5) * signs);
}
#else
void add_step(inout vec4 sum) {
    Terms x = ROW_TERMS;
    Terms y = COLUMN_TERMS;
    vec4 special = SUM == SUM_FINITE ? vec4(0.0) : max(x.special, y.special);
    sum = wide_accumulate(sum, x.mantissas * y.mantissas, x.exponents + y.exponents, special);
}
#endif

vec4 sum_terms() {
    const bool carries_exponent = SUM == SUM_WIDE || (SUM == SUM_FINITE && HALF == 1);
    vec4 sum = carries_exponent ? WIDE_ZERO : vec4(0.0);
    FOR_STEPS(k, Index(step_count)) {
        STOP_AT(k, step_count)
#define STEP(u) add_step(sum);
        EACH_UNROLLED(STEP)
        end_trips(sum.x);
    }
#if SUM == SUM_FLOATS
    return wide_from_float((sum.x + sum.y) + (sum.z + sum.w));
#elif SUM == SUM_FINITE && !HALF
    return vec4((sum.x + sum.y) + (sum.z + sum.w), 0.0, 0.0, 0.0);
#else
    return sum;
#endif
}
#endif

void main() {
    vec2 at = patch_position();
    vec4 first = first_texels(at);
    row = walk_from(cursor(a, a_texel, first.xy), a_rightward);
    column = walk_from(cursor(b, b_texel, first.zw + vec2(0.0, at.x)), b_rightward);
    #if B_ANCHORS
    column_form = anchored(fetch(anchors, anchors_texel, anchors_origin + vec2(at.x, 0.0)).x, B_IS_UNORM8);
#else
    column_form = b_form;
#endif
    vec4 sum = sum_terms();
#if FETCH_LAST
    // A VideoCore runs two threads only if the last fetch is outside every loop.
    sum.y += texture2D(a, vec2(0.5)).x * opaque_zero;
#endif
    OUTPUT(0) = finished(scaled_back(sum, vec2(ROW_OF(row, a_texel), ROW_OF(column, b_texel))));
}
