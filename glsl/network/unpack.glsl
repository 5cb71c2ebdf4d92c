// Copies planes to a canvas, in which the channels of each pixel follow each other.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec2 pixel_groups; // texels of the canvas in a pixel, and the inverse
uniform vec2 fold_rows;    // its rows for one row of the image, and the inverse
uniform vec2 plane_columns, plane_pitch;
uniform vec2 first_pixel;  // in the first plane of a row of them

void main() {
    vec2 at = patch_position();
    vec2 across = divide(at.x, pixel_groups), down = divide(at.y, fold_rows);
#if CONVERTS
    // A group is one channel.
    float plane = floor(across.y * (1.0 / float(LANES)));
#else
    float plane = across.y;
#endif
    vec2 place = first_pixel + divide(plane, plane_columns).yx * plane_pitch + vec2(across.x + down.y, down.x);
    vec4 texel = fetch(source, source_texel, place);
#if CONVERTS
    texel = store(load(lane_of(texel, across.y - plane * float(LANES))));
#endif
    OUTPUT(0) = texel;
}
