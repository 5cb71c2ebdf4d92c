// Regroups whole Float texels for a product that reads an operand in its own order.
// A patch's parameters are the source's first texel.
uniform sampler2D source;
uniform vec2 source_texel;
uniform float band_rows; // between two neighbours

void main() {
    vec2 at = patch_position();
#if WAYS == 0
    vec2 texel = at.yx;
#else
    // Neighbouring texels come from WAYS different rows.
    float column = floor(at.x * (1.0 / float(WAYS)));
    vec2 texel = vec2(column, at.y + (at.x - column * float(WAYS)) * band_rows);
#endif
    OUTPUT(0) = fetch(source, source_texel, patch_params().xy + texel);
}
