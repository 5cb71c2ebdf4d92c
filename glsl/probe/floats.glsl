// Confirms that floats can be sampled, computed with, rendered and read back, specials included.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 factors;

void main() {
    OUTPUT(0) = fetch(source, source_texel, patch_position()) * factors;
}
