// What every product shader is given. A patch's parameters are the first texel of a, then of b.
uniform sampler2D a;
uniform vec2 a_texel;
uniform sampler2D b;
uniform vec2 b_texel;
uniform float step_count;
uniform float last_terms; // of fixed point, after the whole trips
uniform float band;       // the rows between two targets, or the width of a fold
uniform vec4 row_step; // how far those texels move from one row of the patch to the next

// A row of the patch is usually a row of a. For a single vector, it is a slice of the terms.
vec4 first_texels(vec2 at) {
    return patch_params() + at.y * row_step;
}
