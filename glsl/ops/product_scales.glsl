// Scales a finished sum back: by what its operands' cells leave out, and by the exponent of each narrowed row.
uniform vec2 sum_gain; // a mantissa of at most 1, and an exponent
#if A_NARROWED
uniform sampler2D a_fields;
uniform vec2 a_fields_texel;
#endif
#if B_NARROWED
uniform sampler2D b_fields;
uniform vec2 b_fields_texel;
#endif

// A row that holds Inf or NaN gives NaN.
vec4 times_field(vec4 sum, vec4 texel) {
    float field = to_bytes(texel).x;
    return field > 254.5 ? vec4(0.0, 0.0, 1.0, 1.0) : vec4(sum.x, sum.y + field - 127.0, sum.zw);
}

// `rows` are those of a and of b in their panels.
vec4 scaled_back(vec4 sum, vec2 rows) {
#if A_NARROWED
    sum = times_field(sum, fetch(a_fields, a_fields_texel, vec2(0.0, rows.x)));
#endif
#if B_NARROWED
    sum = times_field(sum, fetch(b_fields, b_fields_texel, vec2(0.0, rows.y)));
#endif
    return vec4(sum.x * sum_gain.x, sum.y + sum_gain.y, sum.zw);
}
