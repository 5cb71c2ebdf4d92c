// Baseline: a 2x2 block in each texel, with the loop's length compiled in, as TensorFlow.js does it.
uniform sampler2D a;
uniform vec2 a_texel;
uniform sampler2D b;
uniform vec2 b_texel;

void main() {
    vec2 at = patch_position();
    vec2 row = vec2(0.5, at.y + 0.5) * a_texel;
    vec2 column = vec2(at.x + 0.5, 0.5) * b_texel;
    vec4 sum = vec4(0.0);
    for (int k = 0; k < STEPS; k++) {
        vec4 x = texture2D(a, row);
        vec4 y = texture2D(b, column);
        sum += x.xxzz * y.xyxy + x.yyww * y.zwzw;
        row.x += a_texel.x;
        column.y += b_texel.y;
    }
    OUTPUT(0) = sum;
}
