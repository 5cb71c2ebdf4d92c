// Gives each pixel every `stride`-th byte of a row. The colour mask picks the channels that get it.
uniform sampler2D source;
uniform vec2 source_texel;
uniform float stride;

void main() {
    vec2 first = patch_params().xy;
    float column = first.x + stride * patch_position().x;
    float texel = floor(column * 0.25);
    vec4 bytes = fetch(source, source_texel, vec2(texel, first.y));
    OUTPUT(0) = vec4(dot(bytes, vec4(equal(vec4(column - 4.0 * texel), vec4(0.0, 1.0, 2.0, 3.0)))));
}
