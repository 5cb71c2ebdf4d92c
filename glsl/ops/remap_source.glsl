// Finds the source element of each element that `remap.glsl` writes.
#define ARRANGED_IN_ROWS 0
#define ARRANGED_IN_SQUARES 1
#define ARRANGED_IN_FOLDED_ROWS 2
#define ARRANGED_IN_FOLDED_COLUMNS 3

uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 strides; // the source columns and rows that one target column moves, then one target row
uniform vec4 frame;   // the source's row length and its inverse; the place in its texel of the first element written
#if SOURCE_ARRANGEMENT >= ARRANGED_IN_FOLDED_ROWS
uniform vec4 fold;    // the inverse of the folded width, that width, and the texture rows of one fold
#endif

// The source column and row for the element at `place` in this fragment's texel.
vec2 locate(vec2 place) {
    vec2 target = patch_position() * TARGET_BLOCK + place - frame.zw;
    vec2 position = patch_params().xy + target.x * strides.xy + target.y * strides.zw;
    vec2 wrapped = divide(position.x, frame.xy);
    return vec2(wrapped.y, position.y + wrapped.x);
}

// The texel (xy) and lane (z) that hold a source column and row.
vec3 address(vec2 position) {
#if SOURCE_ARRANGEMENT == ARRANGED_IN_SQUARES
    vec2 texel = floor(position * 0.5);
    return vec3(texel, dot(position - 2.0 * texel, vec2(1.0, 2.0)));
#else
    float column = floor(position.x * (1.0 / float(SOURCE_LANES)));
    vec2 texel = vec2(column, position.y);
#if SOURCE_ARRANGEMENT == ARRANGED_IN_FOLDED_COLUMNS
    texel = texel.yx;
#endif
#if SOURCE_ARRANGEMENT >= ARRANGED_IN_FOLDED_ROWS
    float turn = floor(texel.x * fold.x);
    texel = vec2(texel.x - turn * fold.y, texel.y * fold.z + turn);
#endif
    return vec3(texel, position.x - column * float(SOURCE_LANES));
#endif
}

vec4 source_cell(vec4 texel, float lane) {
#if SOURCE_LANES == 4
    return quarter_of(texel, lane);
#elif SOURCE_LANES == 2
    return half_of(texel, lane);
#else
    return texel;
#endif
}
