// The largest exponent field among FAN_IN neighbours of a row. They are words, or else the results of such a pass.
// A patch's parameters are the source's first texel, and its row's last column.
uniform sampler2D source;
uniform vec2 source_texel;

float field_at(vec2 first, float column) {
    vec4 texel = fetch(source, source_texel, first + vec2(column, 0.0));
#if OF_WORDS
    return fract(floor(texel.w * 255.0 + 0.5) / 128.0) * 256.0 + step(0.5, texel.z);
#else
    return floor(texel.x * 255.0 + 0.5);
#endif
}

void main() {
    vec2 at = patch_position();
    vec4 params = patch_params();
    vec2 first = params.xy + vec2(0.0, at.y);
    float largest = 0.0;
#define TAKE(i) largest = max(largest, field_at(first, min(at.x * float(FAN_IN) + float(i), params.z)));
    EACH_NEIGHBOUR(TAKE)
    OUTPUT(0) = from_bytes(vec4(largest));
}
