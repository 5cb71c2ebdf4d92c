// Floats or halves, for one render target: a texel is a 2x2 block, which gives four multiply-adds a fetch.
#if OF_HALVES
uniform float shrink; // keeps a sum within their range
#endif

void add_step(inout vec4 sum, Cursor row, Cursor column, Index k) {
    vec4 x = read_right(a, a_texel, row, k);
    vec4 y = read_down(b, b_texel, column, k);
    sum += x.xxzz * y.xyxy;
    sum += x.yyww * y.zwzw;
}

void main() {
    vec2 at = patch_position();
    vec4 first = first_texels(at);
    Cursor row = cursor(a, a_texel, first.xy);
    Cursor column = cursor(b, b_texel, first.zw + vec2(at.x, 0.0));
    vec4 sum = vec4(0.0);
    Index steps = Index(step_count);
    FOR_STEPS(k, steps) {
        STOP_AT(k, steps)
#define STEP(u) add_step(sum, row, column, k + Index(u));
        EACH_UNROLLED(STEP)
    }
    #if OF_HALVES
    sum *= shrink;
#endif
    OUTPUT(0) = sum;
}
