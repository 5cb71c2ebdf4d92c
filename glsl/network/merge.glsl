// Copies what a pass wrote to several targets into one texture, in one pass where a remap takes one for each.
uniform sampler2D part0, part1, part2, part3, part4, part5, part6, part7;
uniform vec2 part0_texel;
#if IN_BLOCKS
// The parts are those of `mix_channels.glsl`.
uniform vec2 block_size;
uniform float quarter_pixels, block_count;
uniform float pixels_in_row; // of the target's texture

// Exact up to 2^20, the most pixels of sixteen channels that a texture holds.
vec2 split(float dividend, float divisor) {
    float quotient = floor((dividend + 0.5) / divisor);
    return vec2(quotient, dividend - quotient * divisor);
}
#endif

// All parts have one size.
vec4 read(sampler2D part, vec2 texel) {
    return read_right(part, part0_texel, cursor(part, part0_texel, texel), Index(0));
}

void main() {
    vec2 texel = patch_position();
#if IN_BLOCKS
    vec2 column = split(texel.x, 2.0 * block_count);
    vec2 group = split(column.y, block_count);
    vec2 pixel = split(texel.y * pixels_in_row + column.x, quarter_pixels);
    texel = split(pixel.y, block_size.x).yx + vec2(0.0, group.y * block_size.y);
    float index = 2.0 * pixel.x + group.x;
#else
    // A patch's parameter is its part.
    float index = patch_params().x;
#endif
    if (index < 3.5) {
        if (index < 0.5) OUTPUT(0) = read(part0, texel);
        else if (index < 1.5) OUTPUT(0) = read(part1, texel);
        else if (index < 2.5) OUTPUT(0) = read(part2, texel);
        else OUTPUT(0) = read(part3, texel);
    } else {
        if (index < 4.5) OUTPUT(0) = read(part4, texel);
        else if (index < 5.5) OUTPUT(0) = read(part5, texel);
        else if (index < 6.5) OUTPUT(0) = read(part6, texel);
        else OUTPUT(0) = read(part7, texel);
    }
}
