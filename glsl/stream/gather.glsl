// Fetches the elements that indices name, from one tile or from a set of four. One lane of each texel is drawn at a time.
// An index holds, from its lowest bits up, a place in a row, a row, a tile of the set, and the set.
uniform sampler2D indices;
uniform vec2 indices_texel;
uniform sampler2D tile0;
uniform vec2 tile0_texel;
uniform vec2 components; // of an element, and the inverse
uniform float drawn_lane;
uniform vec4 place_shift;
uniform vec4 place_weights;
uniform vec4 row_shift;
uniform vec4 row_weights;
#if SETS
uniform sampler2D tile1;
uniform vec2 tile1_texel;
uniform sampler2D tile2;
uniform vec2 tile2_texel;
uniform sampler2D tile3;
uniform vec2 tile3_texel;
uniform sampler2D so_far; // what earlier sets gave
uniform vec2 so_far_texel;
uniform vec4 tile_shift;
uniform vec4 tile_weights;
uniform vec4 set_bits;    // what is left of an index into this set
#endif

// Shifts a field of bits out of each byte, and returns its value.
float take_field(inout vec4 bytes, vec4 shift, vec4 weights) {
    vec4 shifted = bytes * shift;
    bytes = floor(shifted);
    return dot(shifted - bytes, weights);
}

void main() {
    vec2 own = patch_params().xy + patch_position();
    vec2 element = divide(own.x * float(LANES) + drawn_lane, components);
    vec4 index = to_bytes(fetch(indices, indices_texel, vec2(element.x, own.y)));
    float column = take_field(index, place_shift, place_weights) * components.x + element.y;
    vec2 at = vec2(floor(column * (1.0 / float(LANES))), take_field(index, row_shift, row_weights));
    vec4 texel = fetch(tile0, tile0_texel, at);
#if SETS
    float tile = take_field(index, tile_shift, tile_weights);
    vec4 second = fetch(tile1, tile1_texel, at);
    vec4 third = fetch(tile2, tile2_texel, at);
    vec4 fourth = fetch(tile3, tile3_texel, at);
    texel = tile < 1.5 ? (tile < 0.5 ? texel : second) : (tile < 2.5 ? third : fourth);
#endif
texel = lane_of(texel, column - float(LANES) * at.x);
#if SETS
    vec4 kept = fetch(so_far, so_far_texel, own);
    texel = compare(index, set_bits) == 0.0 ? texel : kept;
#endif
    OUTPUT(0) = texel;
}
