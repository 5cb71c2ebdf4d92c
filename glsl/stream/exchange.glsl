// One stage of a bitonic network in which the lesser of a pair always goes first, so that it needs no padding.
// With INDICES it moves the keys' indices, which also break ties.
uniform sampler2D keys;
uniform vec2 keys_texel;
uniform sampler2D other_keys;
uniform vec2 other_keys_texel;
#if INDICES
uniform sampler2D indices;
uniform vec2 indices_texel;
uniform sampler2D other_indices;
uniform vec2 other_indices_texel;
#endif
uniform vec2 block, inverse_block; // the size of the blocks within which texels pair up
uniform float mirrors;    // 1 to mirror a block, 0 to swap its halves
uniform float tile_order; // the sign of the other tile's distance
uniform vec2 other_end;   // where that tile ends

void main() {
    vec2 own = patch_params().xy + patch_position();
    vec2 corner = floor(own * inverse_block) * block;
    vec2 turned = own - corner + floor(block * 0.5);
    vec2 other = corner + (mirrors > 0.5 ? block - 1.0 - (own - corner) : turned - block * step(block, turned));
    float other_is_later = dot(sign(other - own), vec2(1.0, 2.0)) + 4.0 * tile_order;
    bool other_exists = dot(sign(other - other_end), vec2(1.0, 2.0)) < 0.0;

    vec4 mine = fetch(keys, keys_texel, own);
    vec4 theirs = fetch(other_keys, other_keys_texel, other);
    float above = compare(mine, theirs);
#if INDICES
    mine = fetch(indices, indices_texel, own);
    theirs = fetch(other_indices, other_indices_texel, other);
    above = 16.0 * above + compare(mine, theirs);
#endif
    OUTPUT(0) = other_exists && above * other_is_later > 0.0 ? theirs : mine;
}
