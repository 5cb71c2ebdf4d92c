// Gives each float of a texture as IEEE 754 bytes, times a factor for its lane.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 factors;

void main() {
    vec2 at = patch_position();
    float column = floor(at.x * 0.25);
    OUTPUT(0) = word_from_float(lane_of(fetch(source, source_texel, vec2(column, at.y)) * factors, at.x - 4.0 * column).x);
}
