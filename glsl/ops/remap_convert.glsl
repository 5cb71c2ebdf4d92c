// Takes a source cell to a target cell, applying the end of a product on the way:
// activate(alpha * value * gain + beta * addend). The number type is float if either side is Float.
#if SOURCE >= CELL_FIXED16
uniform vec4 source_range;
uniform vec4 source_scale;
#endif
#if TARGET >= CELL_FIXED16
uniform vec4 target_range;
uniform vec4 target_scale;
#endif

#if NATIVE_FLOATS
#define Real float
#define UNIFORM_REAL(value) value.x
#define TO_WIDE(value) wide_from_float(value)
#define FROM_WIDE(value) float_from_wide(value)
#define FROM_WORD(texel) float_from_word(texel)
#define TO_WORD(value) word_from_float(value)
#define NORMALIZE(value) value
float times(float a, float b) {
    return a * b;
}

float plus(float a, float b) {
    return a + b;
}
#else
#define Real vec4
#define UNIFORM_REAL(value) value
#define TO_WIDE(value) value
#define FROM_WIDE(value) value
#define FROM_WORD(texel) wide_from_word(texel)
#define TO_WORD(value) word_from_wide(value)
#define NORMALIZE(value) wide_normalize(value)
#endif

Real decode(vec4 cell) {
#if SOURCE == CELL_FLOAT
    return cell.x;
#elif SOURCE == CELL_WORD
    return FROM_WORD(cell);
#elif SOURCE == CELL_SPLIT
    return FROM_WIDE(wide_from_split(cell));
#elif SOURCE == CELL_FIXED16
    return FROM_WIDE(wide_from_fixed(cell.xy, source_range, source_scale.y));
#else
    return FROM_WIDE(wide_from_fixed(vec2(0.0, cell.x), source_range, source_scale.y));
#endif
}

vec4 encode(Real value) {
#if TARGET == CELL_FLOAT
    return vec4(value);
#elif TARGET == CELL_WORD
    return TO_WORD(value);
#elif TARGET == CELL_SPLIT
    return split_from_wide(TO_WIDE(value));
#elif TARGET == CELL_FIXED16
    return fixed16_from_wide(TO_WIDE(value), target_range, target_scale.xy);
#else
    return unorm8_from_wide(TO_WIDE(value), target_range, target_scale.xy);
#endif
}

#if SCALED || ADDEND || GAIN
uniform vec4 alpha;
#endif
#if ADDEND
uniform sampler2D addend;
uniform vec2 addend_texel;
uniform vec4 beta;
#endif
#if GAIN
uniform sampler2D gain;
uniform vec2 gain_texel;
#endif
#if ADDEND || GAIN
uniform vec4 side_origins; // the first texel of the addend, then of the gain

// The addend and gain are in the source's cells, in rows. One of a single row serves every row.
Real side_value(sampler2D sheet, vec2 inverse_size, vec2 origin, vec2 position) {
    float column = floor(position.x * (1.0 / float(SOURCE_LANES)));
    vec4 texel = fetch(sheet, inverse_size, origin + vec2(column, position.y));
    return decode(source_cell(texel, position.x - column * float(SOURCE_LANES)));
}
#endif

vec4 convert(vec4 cell, vec2 position) {
    Real value = decode(cell);
#if SCALED || ADDEND || GAIN
    value = times(value, UNIFORM_REAL(alpha));
#endif
#if GAIN
    value = times(value, side_value(gain, gain_texel, side_origins.zw, position));
#endif
#if ADDEND
    value = plus(value, times(side_value(addend, addend_texel, side_origins.xy, position), UNIFORM_REAL(beta)));
#endif
#if ACTIVATION != ACTIVATION_NONE
    value = activate(NORMALIZE(value));
#endif
    return encode(value);
}
