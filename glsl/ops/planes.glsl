// Regroups each WAYS texels of a row, which hold four terms, so that texel n holds byte n of all four.
// A patch's parameters are the source's first texel.
uniform sampler2D source;
uniform vec2 source_texel;

void main() {
    vec2 at = patch_position();
    float first = floor(at.x * (1.0 / float(WAYS))) * float(WAYS);
    vec2 texel = patch_params().xy + vec2(first, at.y);
#define TEXEL(i) fetch(source, source_texel, texel + vec2(float(i), 0.0))
#if WAYS == 2
    vec4 one = TEXEL(0), other = TEXEL(1);
    OUTPUT(0) = mix(vec4(one.xz, other.xz), vec4(one.yw, other.yw), at.x - first);
#else
    vec4 byte = vec4(equal(vec4(at.x - first), vec4(0.0, 1.0, 2.0, 3.0)));
    OUTPUT(0) = vec4(dot(TEXEL(0), byte), dot(TEXEL(1), byte), dot(TEXEL(2), byte), dot(TEXEL(3), byte));
#endif
}
