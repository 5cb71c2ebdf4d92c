// A fragment that sums so many weights from a texture, and so many from uniforms. None can be left out or merged.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 feed[FEED_VECTORS];

#define FETCH(i) total += (texture2D(source, at) - 0.5) * at.x; at.x += source_texel.x;
#define MULTIPLY_ADD(i) total = total * at.y + feed[i - i / FEED_VECTORS * FEED_VECTORS];

void main() {
    vec2 at = v_position * source_texel;
    vec4 total = feed[0];
    EACH_FETCH(FETCH)
    EACH_MULTIPLY_ADD(MULTIPLY_ADD)
    OUTPUT(0) = total;
}
