// Baseline: one result a fragment, two fetches a term, written out as IEEE 754 bytes.
uniform sampler2D a;
uniform vec2 a_texel;
uniform sampler2D b;
uniform vec2 b_texel;
uniform vec4 terms;

#if FLOATS
#define VALUE(texel) texel.x
#else
// The plain decoder, with no care for zero, Inf or NaN.
float VALUE(vec4 texel) {
    vec4 bytes = to_bytes(texel);
    vec2 top_bits = step(128.0, bytes.zw);
    float mantissa = dot(bytes.xyz, vec3(1.0, 256.0, 65536.0)) + 8388608.0 * (1.0 - top_bits.x);
    return (1.0 - 2.0 * top_bits.y) * mantissa * exp2(2.0 * bytes.w - 256.0 * top_bits.y + top_bits.x - 150.0);
}
#endif

void main() {
    vec2 at = patch_position();
    vec2 row = vec2(0.5, at.y + 0.5) * a_texel;
    vec2 column = vec2(at.x + 0.5, 0.5) * b_texel;
    int count = int(terms.x);
    float sum = 0.0;
    for (int k = 0; k < 4096; k++) {
        if (k >= count) break;
        sum += VALUE(texture2D(a, row)) * VALUE(texture2D(b, column));
        row.x += a_texel.x;
        column.y += b_texel.y;
    }
    OUTPUT(0) = word_from_wide(vec4(sum, 0.0, 0.0, 0.0));
}
