// Looks a colour up in part of a cube, whose slices lie side by side. Colours outside that part come from the pass before.
uniform sampler2D source;
uniform sampler2D before;
uniform sampler2D cube;
uniform vec2 cube_texel;
// For each of red, green and blue, 16 rows of 16 levels: the cell, how far into it, and whether it is in this part.
// The cell of blue is a column of slices, and its row comes last.
uniform sampler2D cells;
uniform vec2 cells_texel;
uniform vec2 slice_size;
uniform float slices_in_row;

vec3 in_slice(vec2 at, vec2 shares) {
    vec3 low = mix(fetch(cube, cube_texel, at).xyz, fetch(cube, cube_texel, at + vec2(1.0, 0.0)).xyz, shares.x);
    vec3 high = mix(fetch(cube, cube_texel, at + vec2(0.0, 1.0)).xyz, fetch(cube, cube_texel, at + 1.0).xyz, shares.x);
    return mix(low, high, shares.y);
}

vec4 pixel() {
    vec4 colour = texture2D(source, v_position);
    vec3 levels = to_bytes(colour).xyz;
    vec3 rows = floor(levels * 0.0625);
    vec3 columns = levels - 16.0 * rows;
    vec4 red = fetch(cells, cells_texel, vec2(columns.x, rows.x));
    vec4 green = fetch(cells, cells_texel, vec2(columns.y, rows.y + 16.0));
    vec4 blue = fetch(cells, cells_texel, vec2(columns.z, rows.z + 32.0));
    vec4 cell = to_bytes(vec4(red.x, green.x, blue.xw));
    vec2 next = cell.z + 1.5 < slices_in_row ? cell.zw + vec2(1.0, 0.0) : vec2(0.0, cell.w + 1.0);
    vec2 shares = vec2(red.y, green.y);
    vec3 found = mix(in_slice(cell.xy + cell.zw * slice_size, shares), in_slice(cell.xy + next * slice_size, shares), blue.y);
    return vec4(red.z * green.z * blue.z > 0.5 ? found : texture2D(before, v_position).xyz, colour.w);
}
