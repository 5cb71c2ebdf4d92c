// Float: each fragment sums four columns of TARGETS rows, four terms a step.
#if A_IN_BUFFER
// The rows of this draw, interleaved by `interleave.glsl`. All fragments read the same entry at once.
layout(std140) uniform feed_block {
    vec4 feed[FEED_VECTORS];
};
#define START_ROW(i) sums[i] = vec4(0.0);
#define A_VALUES(i) feed[first_vector + k * TARGETS + i]
uniform vec4 groups; // the inverse of a fold's height, that height, and the vectors of one group of rows
#else
#define START_ROW(i) sums[i] = vec4(0.0); rows[i] = cursor(a, a_texel, first.xy + vec2(0.0, float(i) * extent.z));
#define A_VALUES(i) read_right(a, a_texel, rows[i], k)
#endif

#if B_TRANSPOSED
#define START_B(j) columns[j] = cursor(b, b_texel, first.zw + vec2(0.0, at.x * 4.0 + float(j)));
#define B_VALUES(j) read_right(b, b_texel, columns[j], k)
#define ADD_ROW(i) x = A_VALUES(i); sums[i] += vec4(dot(x, b0), dot(x, b1), dot(x, b2), dot(x, b3));
#else
#define START_B(j) columns[j] = cursor(b, b_texel, first.zw + vec2(at.x, float(j)));
#define B_VALUES(j) read_down(b, b_texel, columns[0], k * Index(4) + Index(j))
#define ADD_ROW(i) x = A_VALUES(i); sums[i] += x.x * b0; sums[i] += x.y * b1; sums[i] += x.z * b2; sums[i] += x.w * b3;
#endif

#define STEP(u) k = step_index + Index(u); b0 = B_VALUES(0); b1 = B_VALUES(1); b2 = B_VALUES(2); b3 = B_VALUES(3); EACH_TARGET(ADD_ROW)
#define WRITE_ROW(i) OUTPUT(i) = sums[i];

void main() {
    vec2 at = patch_position();
    vec4 first = first_texels(at);
#if A_IN_BUFFER
#if GROUPED
    // Short rows make short draws, so one draw takes several groups of them.
    float group = floor((at.y + 0.5) * groups.x);
    int first_vector = int(group * groups.z);
    at.y -= group * groups.y;
#else
    const int first_vector = 0;
#endif
    // One row of fragments would leave most of the GPU idle, so the row is folded into a block.
    at.x += at.y * extent.z;
#endif
    vec4 sums[TARGETS];
    Cursor rows[TARGETS];
    Cursor columns[4];
    EACH_TARGET(START_ROW)
    START_B(0) START_B(1) START_B(2) START_B(3)

    Index steps = Index(extent.x);
    FOR_STEPS(step_index, steps) {
        STOP_AT(step_index, steps)
        Index k;
        vec4 x, b0, b1, b2, b3;
        EACH_UNROLLED(STEP)
    }
    EACH_TARGET(WRITE_ROW)
}
