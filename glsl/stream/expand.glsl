// `sorted` is one tile of the running sums of some counts. Each output finds the element whose count covers it:
// its index, or with ORDINALS how many outputs of the same element come before.
uniform vec4 own_base;
uniform vec4 own_down;
uniform vec4 own_up;
uniform vec4 sorted_base;
uniform vec4 sorted_down;
uniform vec4 sorted_up;
uniform float last_column, last_row, last_in_last_row;
uniform vec4 before; // the sum of all earlier tiles, as a texel

void main() {
    vec4 own = flat_index(patch_params().xy + patch_position(), own_base, own_down, own_up);
    vec4 start = before;
    float row = rank(vec2(last_column, 0.0), vec2(0.0, 1.0), last_row, own, AT_MOST, start);
    float column = rank(vec2(0.0, row), vec2(1.0, 0.0), row < last_row ? last_column : last_in_last_row, own, AT_MOST, start);
#if ORDINALS
    own -= to_bytes(start);
    carry(own);
    OUTPUT(0) = from_bytes(own);
#else
    OUTPUT(0) = from_bytes(flat_index(vec2(column, row), sorted_base, sorted_down, sorted_up));
#endif
}
