// Float, with four columns of b in uniforms: sixteen multiply-adds a fetch in GLSL ES 1.00.
// `a` is transposed by texels: a texture row holds the same four terms of every row.
uniform vec4 feed[FEED_VECTORS];

void add_terms(inout vec4 sum, vec4 x, vec4 y0, vec4 y1, vec4 y2, vec4 y3) {
    sum += x.x * y0;
    sum += x.y * y1;
    sum += x.z * y2;
    sum += x.w * y3;
}

void main() {
    // The draw's column of results is folded into a block.
    vec2 at = patch_position();
    Cursor row = cursor(a, a_texel, patch_params().xy + vec2(at.x + at.y * band, 0.0));
    vec4 sum = vec4(0.0);
    // GLSL ES 1.00 indexes uniforms only by constants.
#define STEP(u) add_terms(sum, read_down(a, a_texel, row, Index(u)), feed[4 * u], feed[4 * u + 1], feed[4 * u + 2], feed[4 * u + 3]);
    EACH_UNROLLED(STEP)
    OUTPUT(0) = sum;
}
