// Between a compact float and a wide number.
vec4 wide_from_signed(vec2 cell) {
    return wide_normalize(vec4(signed_values(cell.xyxy).x, 0.0, step(SIGNED_LOST, abs(signed_counts(cell.xx)))));
}

vec4 wide_from_unsigned(vec2 cell) {
    return wide_normalize(vec4(unsigned_values(cell.xyxy).x, 0.0, step(UNSIGNED_LOST, cell.xx)));
}

vec4 wide_from_bounded(vec2 cell) {
    return wide_normalize(vec4(bounded_terms(cell.xyxy).x / BOUNDED_UNIT, 0.0, step(UNSIGNED_LOST, cell.xx)));
}

vec2 compact_value(vec4 value) {
    return vec2(value.x * pow2(clamp(value.y, -20.0, 15.0)));
}

vec4 unless_lost(vec4 value, vec4 texel) {
    return max(wide_is_special(value), step(15.5, value.y)) > 0.5 ? vec4(1.0) : texel;
}
