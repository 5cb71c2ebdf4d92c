// Between a compact float and a wide number.
vec4 wide_from_compact(vec2 cell) {
    vec2 counts = compact_counts(cell.xx);
    return wide_normalize(vec4(compact_values(counts, cell.yy).x, 0.0, step(COMPACT_LOST, abs(counts))));
}

vec4 compact_from_wide(vec4 value) {
    float size = value.x * pow2(clamp(value.y, -20.0, 15.0));
    return compact_texel(vec2(size), vec2(max(wide_is_special(value), step(15.5, value.y))));
}
