// Float: each fragment sums four columns of TARGETS rows, four terms a step.
#if A_IN_BUFFER
// The rows of this draw, interleaved by `interleave.glsl`. All fragments read the same entry at once.
layout(std140) uniform feed_block {
    vec4 feed[FEED_VECTORS];
};
uniform vec2 fold_rows;      // and the inverse
uniform float group_vectors; // in one group of rows
#define Row int

Row row_at(vec2 first, int first_vector, int target) {
    return first_vector + target;
}

vec4 a_terms(Row row, Index k) {
    return feed[row + k * TARGETS];
}
#else
#define Row Cursor

Row row_at(vec2 first, int first_vector, int target) {
    return cursor(a, a_texel, first + vec2(0.0, float(target) * band));
}

vec4 a_terms(Row row, Index k) {
    return read_right(a, a_texel, row, k);
}
#endif

#if B_TRANSPOSED
Cursor column_at(vec2 first, float group, float column) {
    return cursor(b, b_texel, first + vec2(0.0, group * 4.0 + column));
}

// Four terms of each of four columns.
mat4 b_terms(Cursor c0, Cursor c1, Cursor c2, Cursor c3, Index k) {
    return mat4(read_right(b, b_texel, c0, k), read_right(b, b_texel, c1, k), read_right(b, b_texel, c2, k), read_right(b, b_texel, c3, k));
}

void add_terms(inout vec4 sum, vec4 x, mat4 y) {
    sum += vec4(dot(x, y[0]), dot(x, y[1]), dot(x, y[2]), dot(x, y[3]));
}
#else
Cursor column_at(vec2 first, float group, float column) {
    return cursor(b, b_texel, first + vec2(group, 0.0));
}

// Four columns of each of four terms.
mat4 b_terms(Cursor c0, Cursor c1, Cursor c2, Cursor c3, Index k) {
    vec4 y0 = read_down(b, b_texel, c0, k * Index(4));
    vec4 y1 = read_down(b, b_texel, c0, k * Index(4) + Index(1));
    vec4 y2 = read_down(b, b_texel, c0, k * Index(4) + Index(2));
    return mat4(y0, y1, y2, read_down(b, b_texel, c0, k * Index(4) + Index(3)));
}

void add_terms(inout vec4 sum, vec4 x, mat4 y) {
    sum += x.x * y[0];
    sum += x.y * y[1];
    sum += x.z * y[2];
    sum += x.w * y[3];
}
#endif

vec4 sums[TARGETS];
Row rows[TARGETS];

void add_step(mat4 terms, Index k) {
#define ADD_ROW(i) add_terms(sums[i], a_terms(rows[i], k), terms);
    EACH_TARGET(ADD_ROW)
}

void main() {
    vec2 at = patch_position();
    vec4 first = first_texels(at);
    int first_vector = 0;
#if GROUPED
    // Short rows make short draws, so one draw takes several groups of them.
    float group = floor((at.y + 0.5) * fold_rows.y);
    first_vector = int(group * group_vectors);
    at.y -= group * fold_rows.x;
#endif
#if A_IN_BUFFER
    // One row of fragments would leave most of the GPU idle, so the row is folded into a block.
    at.x += at.y * band;
#endif
#define START(i) sums[i] = vec4(0.0); rows[i] = row_at(first.xy, first_vector, i);
    EACH_TARGET(START)
    Cursor c0 = column_at(first.zw, at.x, 0.0), c1 = column_at(first.zw, at.x, 1.0);
    Cursor c2 = column_at(first.zw, at.x, 2.0), c3 = column_at(first.zw, at.x, 3.0);
    Index steps = Index(step_count);
    FOR_STEPS(k, steps) {
        STOP_AT(k, steps)
#define STEP(u) add_step(b_terms(c0, c1, c2, c3, k + Index(u)), k + Index(u));
        EACH_UNROLLED(STEP)
    }
#define WRITE(i) OUTPUT(i) = finished(sums[i]);
    EACH_TARGET(WRITE)
}
