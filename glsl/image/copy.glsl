// Copies whole pixels, turned, mirrored or repeated.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec2 column_step, row_step; // the source texels that one target column, or row, moves
uniform float gain; // 0 for the zeros beyond an edge, otherwise 1

void main() {
    vec2 position = patch_position();
    vec2 texel = patch_params().xy + position.x * column_step + position.y * row_step;
    OUTPUT(0) = fetch(source, source_texel, texel) * gain;
}
