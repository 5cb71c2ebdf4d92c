// One colour.
uniform vec4 colour;

vec4 pixel() {
    return colour;
}
