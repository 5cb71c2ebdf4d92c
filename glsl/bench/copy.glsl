// One plain pass over a tile.
uniform sampler2D source;
uniform vec2 source_texel;

void main() {
    OUTPUT(0) = fetch(source, source_texel, patch_position());
}
