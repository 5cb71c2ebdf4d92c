// The source where a mask is 255, a second picture where it is 0, and a mixture between.
uniform sampler2D source;
uniform sampler2D second;
uniform sampler2D third;

vec4 pixel() {
    float share = texture2D(third, v_position).x;
    return texture2D(source, v_position) * share + texture2D(second, v_position) * (1.0 - share);
}
