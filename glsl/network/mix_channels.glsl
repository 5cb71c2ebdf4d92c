// A 1x1 convolution with its weights in a uniform buffer. A fragment sums two groups of output channels for four
// pixels, one from each quarter. The patch is a stack of blocks, one for each such pair of groups, so that
// neighbouring fragments read the same weights. Its parameter is the first block.
layout(std140) uniform feed_block {
    vec4 feed[FEED_VECTORS];
};
uniform sampler2D source;
uniform sampler2D bias;
uniform vec2 block_size;
uniform float quarter_pixels, block_count;
uniform float source_groups, pixels_in_row, last_pixel;

vec4 sums[8];
ivec2 pixels[4];

ivec2 find_pixel(int first_pixel, int quarter) {
    int pixel = min(first_pixel + quarter * int(quarter_pixels), int(last_pixel));
    int row = pixel / int(pixels_in_row);
    return ivec2((pixel - row * int(pixels_in_row)) * int(source_groups), row);
}

void add_terms(inout vec4 sum, vec4 x, int vector) {
    sum += x.x * feed[vector];
    sum += x.y * feed[vector + 1];
    sum += x.z * feed[vector + 2];
    sum += x.w * feed[vector + 3];
}

void add_pixel(inout vec4 first, inout vec4 second, ivec2 pixel, int group, int vector) {
    vec4 x = texelFetch(source, ivec2(pixel.x + group, pixel.y), 0);
    add_terms(first, x, vector);
    add_terms(second, x, vector + 4);
}

void add_group(int group, int first_vector) {
    int vector = first_vector + 8 * group;
    add_pixel(sums[0], sums[1], pixels[0], group, vector);
    add_pixel(sums[2], sums[3], pixels[1], group, vector);
    add_pixel(sums[4], sums[5], pixels[2], group, vector);
    add_pixel(sums[6], sums[7], pixels[3], group, vector);
}

void main() {
    ivec2 at = ivec2(patch_position());
    int groups = int(source_groups);
    int index = at.y / int(block_size.y);
    int first = (at.y - index * int(block_size.y)) * int(block_size.x) + at.x;
    int first_vector = index * groups * 8;
    index += int(patch_params().x);
    sums[0] = sums[2] = sums[4] = sums[6] = texelFetch(bias, ivec2(index, 0), 0);
    sums[1] = sums[3] = sums[5] = sums[7] = texelFetch(bias, ivec2(index + int(block_count), 0), 0);
    pixels = ivec2[4](find_pixel(first, 0), find_pixel(first, 1), find_pixel(first, 2), find_pixel(first, 3));
    for (int group = 0; group < groups; group += 4) {
        add_group(group, first_vector);
        add_group(group + 1, first_vector);
        add_group(group + 2, first_vector);
        add_group(group + 3, first_vector);
    }
#define WRITE(i) OUTPUT(i) = store(sums[i]);
    EACH_TARGET(WRITE)
}
