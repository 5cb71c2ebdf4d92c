// Finds the source element of each element that `remap.glsl` writes.
#define ARRANGED_IN_ROWS 0
#define ARRANGED_IN_SQUARES 1
#define ARRANGED_IN_FOLDED_ROWS 2
#define ARRANGED_IN_FOLDED_COLUMNS 3

uniform sampler2D source;
uniform vec2 source_texel;
uniform vec2 column_step, row_step; // the source columns and rows that one target column, or row, moves
uniform vec2 pitch;       // the source's row length, and its inverse
uniform vec2 first_place; // in its texel, of the first element written
#if SOURCE_ARRANGEMENT >= ARRANGED_IN_FOLDED_ROWS
uniform vec2 fold_width;  // and its inverse
uniform float fold_rows;
#endif

// The source column and row for the element at `place` in this fragment's texel.
vec2 locate(vec2 place) {
    vec2 target = patch_position() * TARGET_BLOCK + place - first_place;
    vec2 position = patch_params().xy + target.x * column_step + target.y * row_step;
    vec2 wrapped = divide(position.x, pitch);
    return vec2(wrapped.y, position.y + wrapped.x);
}

// The texel (xy) and lane (z) that hold a source column and row.
vec3 address(vec2 position) {
#if SOURCE_ARRANGEMENT == ARRANGED_IN_SQUARES
    vec2 texel = floor(position * 0.5);
    return vec3(texel, dot(position - 2.0 * texel, vec2(1.0, 2.0)));
#else
    float column = floor(position.x * (1.0 / float(LANES)));
    vec2 texel = vec2(column, position.y);
#if SOURCE_ARRANGEMENT == ARRANGED_IN_FOLDED_COLUMNS
    texel = texel.yx;
#endif
#if SOURCE_ARRANGEMENT >= ARRANGED_IN_FOLDED_ROWS
    float turn = floor(texel.x * fold_width.y);
    texel = vec2(texel.x - turn * fold_width.x, texel.y * fold_rows + turn);
#endif
    return vec3(texel, position.x - column * float(LANES));
#endif
}

