// Scales a texture. On bytes it checks addressing; on floats, sampling, rendering, blending and specials.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 factors;

void main() {
    OUTPUT(0) = fetch(source, source_texel, patch_position()) * factors;
}
