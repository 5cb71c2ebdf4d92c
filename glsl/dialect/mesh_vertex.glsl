// The vertex shader of passes with a mesh. Each corner brings fourteen numbers, which reach the fragments as they are.
ATTRIBUTE vec4 corner; // its place in the target, in texels, and then two numbers
ATTRIBUTE vec4 corner_params;
ATTRIBUTE vec4 corner_gain;
ATTRIBUTE vec4 corner_bias;
uniform vec4 patch_base; // from texels to the viewport: a factor, then an offset
VARYING vec2 v_position;
VARYING vec4 v_params;
VARYING vec4 v_gain;
VARYING vec4 v_bias;

void main() {
    gl_Position = vec4(corner.xy * patch_base.xy + patch_base.zw, 0.0, 1.0);
    #ifdef PERSPECTIVE
    gl_Position *= 1.0 + corner_gain.x;
#endif
    v_position = corner.zw;
    v_params = corner_params;
    v_gain = corner_gain;
    v_bias = corner_bias;
}
