// Counts the keys of one sorted block that lie in one bin.
uniform sampler2D limits; // each bin's least key, and under it its greatest
uniform vec2 limits_texel;
uniform vec2 bin_count; // how many lie interleaved, and the inverse
uniform float block_keys, full_rows;
uniform float keys_in_tail, keys_in_row;

void main() {
    vec2 own = patch_params().xy + patch_position();
    vec2 block_and_bin = divide(own.x, bin_count);
    vec2 first = vec2(block_and_bin.x * block_keys, own.y);
    float count = min((own.y < full_rows ? keys_in_row : keys_in_tail) - first.x, block_keys);
    vec4 least = to_bytes(fetch(limits, limits_texel, vec2(block_and_bin.y, 0.0)));
    vec4 greatest = to_bytes(fetch(limits, limits_texel, vec2(block_and_bin.y, 1.0)));
    vec4 unused = vec4(0.0);
    vec2 along = vec2(1.0, 0.0);
    OUTPUT(0) = word_from_count(rank(first, along, count, greatest, AT_MOST, unused) - rank(first, along, count, least, BELOW, unused));
}
