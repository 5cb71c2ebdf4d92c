// The largest or smallest word of each 2x2 block, in the total order of IEEE 754, which puts NaN at
// both ends. It compares bytes, so it is exact in any arithmetic.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 region;    // the first texel to look at, and the last
uniform vec4 direction; // x is 1 for the largest and -1 for the smallest

// Bytes that sort as the numbers do.
vec4 sort_key(vec4 texel) {
    vec4 bytes = to_bytes(texel);
    return bytes.w > 127.5 ? -bytes : bytes;
}

vec4 better(vec4 first, vec4 second) {
    float order = dot(sign(sort_key(first) - sort_key(second)), vec4(1.0, 2.0, 4.0, 8.0));
    return order * direction.x > 0.0 ? first : second;
}

vec4 word(vec2 offset) {
    return fetch(source, source_texel, min(region.xy + 2.0 * patch_position() + offset, region.zw));
}

void main() {
    OUTPUT(0) = better(better(word(vec2(0.0)), word(vec2(1.0, 0.0))), better(word(vec2(0.0, 1.0)), word(vec2(1.0))));
}
