// What an app would write for a camera frame: some bilinear fetches, and nothing else.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec2 scale;

vec2 place;

vec4 tap(float across, float down) {
    return texture2D(source, place + vec2(across, down) * source_texel);
}

void main() {
    place = gl_FragCoord.xy * scale;
    OUTPUT(0) = COLOR;
}
