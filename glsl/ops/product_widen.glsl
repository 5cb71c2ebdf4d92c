// Turns the 2x2 blocks of halves that `product_squares.glsl` summed into IEEE 754 bytes.
// A patch's first parameter is the row at which its blocks start.
uniform sampler2D source;
uniform vec2 source_texel;

void main() {
    vec2 at = patch_position();
    vec2 block = floor(at * 0.5);
    vec4 texel = fetch(source, source_texel, block + vec2(0.0, patch_params().x));
    float sum = quarter_of(texel, dot(at - 2.0 * block, vec2(1.0, 2.0))).x;
    OUTPUT(0) = finished(scaled_back(wide_from_float(sum), at.yx));
}
