// What each level becomes. For each channel the table has 16 rows of 16 texels, each filled with one cell, so half arithmetic loses nothing.
uniform sampler2D lookup;
uniform vec2 lookup_texel;

// For cells of one byte.
vec4 looked_up(vec4 colour, vec4 channels) {
    vec4 levels = to_bytes(clamp(colour, 0.0, 1.0));
    vec4 rows = floor(levels * 0.0625);
    vec4 x = (levels - 16.0 * rows + 0.5) * lookup_texel.x;
    vec4 y = (rows + 16.0 * channels + 0.5) * lookup_texel.y;
    return vec4(texture2D(lookup, vec2(x.x, y.x)).x, texture2D(lookup, vec2(x.y, y.y)).y,
                texture2D(lookup, vec2(x.z, y.z)).z, texture2D(lookup, vec2(x.w, y.w)).w);
}
