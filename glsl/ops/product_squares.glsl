// Float, for one render target: a texel is a 2x2 block, which gives four multiply-adds a fetch.
#define STEP(u) x = read_right(a, a_texel, row, k + Index(u)); y = read_down(b, b_texel, column, k + Index(u)); sum += x.xxzz * y.xyxy; sum += x.yyww * y.zwzw;

void main() {
    vec2 at = patch_position();
    vec4 first = first_texels(at);
    Cursor row = cursor(a, a_texel, first.xy);
    Cursor column = cursor(b, b_texel, first.zw + vec2(at.x, 0.0));
    vec4 sum = vec4(0.0);
    Index steps = Index(extent.x);
    FOR_STEPS(k, steps) {
        STOP_AT(k, steps)
        vec4 x, y;
        EACH_UNROLLED(STEP)
    }
    OUTPUT(0) = sum;
}
