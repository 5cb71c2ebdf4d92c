// Float, with four columns of b in uniforms: sixteen multiply-adds a fetch in GLSL ES 1.00.
// `a` is transposed by texels: a texture row holds the same four terms of every row.
uniform vec4 feed[FEED_VECTORS];

#define STEP(u) x = read_down(a, a_texel, row, Index(u)); sum += x.x * feed[4 * u]; sum += x.y * feed[4 * u + 1]; sum += x.z * feed[4 * u + 2]; sum += x.w * feed[4 * u + 3];

void main() {
    // The draw's column of results is folded into a block.
    vec2 at = patch_position();
    Cursor row = cursor(a, a_texel, patch_params().xy + vec2(at.x + at.y * extent.z, 0.0));
    vec4 sum = vec4(0.0);
    vec4 x;
    EACH_UNROLLED(STEP)
    OUTPUT(0) = sum;
}
