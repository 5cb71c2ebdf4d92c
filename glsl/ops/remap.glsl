// Moves elements between any two layouts: copies, transposes, packing and unpacking.
#if !CONVERTS
#define convert(cell, position) cell
#endif

vec4 element(vec2 place) {
    vec2 position = locate(place);
    vec3 at = address(position);
    return convert(lane_of(fetch(source, source_texel, at.xy), at.z), position);
}

void main() {
#if WHOLE_TEXELS
    vec2 position = locate(vec2(0.0));
    vec4 texel = fetch(source, source_texel, address(position).xy);
#if CONVERTS
    // Only Float cells come here.
    texel = vec4(
        convert(texel.xxxx, position).x,
        convert(texel.yyyy, position + vec2(1.0, 0.0)).x,
        convert(texel.zzzz, position + vec2(2.0, 0.0)).x,
        convert(texel.wwww, position + vec2(3.0, 0.0)).x);
#endif
    OUTPUT(0) = texel;
#elif LANES_WRITTEN == 1
    // The cell fills the texel, and the colour mask picks its lane.
    OUTPUT(0) = element(first_place);
#elif LANES_WRITTEN == 2
    OUTPUT(0) = vec4(element(vec2(0.0)).xy, element(vec2(1.0, 0.0)).xy);
#elif TARGET_IN_SQUARES
    OUTPUT(0) = vec4(element(vec2(0.0)).x, element(vec2(1.0, 0.0)).x, element(vec2(0.0, 1.0)).x, element(vec2(1.0)).x);
#else
    OUTPUT(0) = vec4(element(vec2(0.0)).x, element(vec2(1.0, 0.0)).x, element(vec2(2.0, 0.0)).x, element(vec2(3.0, 0.0)).x);
#endif
}
