// A copy. Here and in the other shaders of one pixel, the only varying is the coordinate of all textures, and it reaches
// the sampler untouched: only so does a Mali-400 keep its 24 bits. Mesa would pack a second one with it, which loses them.
uniform sampler2D source;

vec4 pixel() {
    return texture2D(source, v_position);
}
