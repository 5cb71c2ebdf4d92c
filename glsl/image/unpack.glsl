// Gives each texel the four bytes of a row from its pixel's first on.
// The patch's parameters are a texel, and four more than the first pixel's byte in it.
uniform sampler2D source;
uniform vec2 source_texel;
uniform float column_bytes; // that one target column moves
uniform float gain; // 0 for the zeros beyond an edge, otherwise 1

void main() {
    vec2 position = patch_position();
    vec4 first = patch_params();
    float place = first.z - 4.0 + position.x * column_bytes;
    float column = floor(place * 0.25);
    float lane = place - 4.0 * column;
    vec2 texel = first.xy + vec2(column, position.y);
    vec4 left = fetch(source, source_texel, texel);
    vec4 right = fetch(source, source_texel, texel + vec2(1.0, 0.0));
    vec4 even = lane < 1.5 ? left : vec4(left.zw, right.xy);
    float next = lane < 1.5 ? right.x : right.z;
    OUTPUT(0) = (fract(lane * 0.5) < 0.25 ? even : vec4(even.yzw, next)) * gain;
}
