// A cell is one element as it lies in a texel, moved to the first channels.
// This selects without arithmetic, so that the bits survive and a NaN in another lane does no harm.
vec4 quarter_of(vec4 texel, float lane) {
    return vec4(lane < 1.5 ? (lane < 0.5 ? texel.x : texel.y) : (lane < 2.5 ? texel.z : texel.w));
}

vec4 lane_of(vec4 texel, float lane) {
#if LANES == 4
    return quarter_of(texel, lane);
#elif LANES == 2
    return lane < 0.5 ? texel.xyxy : texel.zwzw;
#else
    return texel;
#endif
}

// The cell in a column and row of a texture.
vec4 fetch_cell(sampler2D sheet, vec2 inverse_size, vec2 origin, vec2 at) {
    float column = LANES == 1 ? at.x : floor(at.x * (1.0 / float(LANES)));
    return lane_of(fetch(sheet, inverse_size, origin + vec2(column, at.y)), at.x - column * float(LANES));
}
