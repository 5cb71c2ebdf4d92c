// The vertex shader of passes without a mesh. It hands each fragment its position in a patch, and that patch's parameters.
ATTRIBUTE vec4 corner;        // clip position, then position in the patch
ATTRIBUTE vec4 corner_params;
uniform vec2 patch_scale;     // a patch drawn alone takes its size and parameters from uniforms
uniform vec4 patch_base;
VARYING vec2 v_position;
VARYING vec4 v_params;

void main() {
    gl_Position = vec4(corner.xy, 0.0, 1.0);
    v_position = corner.zw * patch_scale;
    // The half lets `floor` undo any interpolation error.
    v_params = corner_params + patch_base + 0.5;
}
