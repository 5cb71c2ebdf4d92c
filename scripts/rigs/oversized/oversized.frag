// Valid GLSL ES 1.00 with 24 live vectors: more than a VideoCore IV has registers for.
precision mediump float;
uniform sampler2D terms;
uniform vec2 stride;
varying vec2 position;

#define ADVANCE(m, s) m = mat4(m[0] * term + s, m[1] * term.yzwx + s, m[2] * term.zwxy + s, m[3] * term.wxyz + s)

void main() {
    mat4 a = mat4(1.0), b = a, c = a, d = a, e = a, f = a;
    for (int k = 0; k < 64; k++) {
        vec4 term = texture2D(terms, position + stride * float(k));
        ADVANCE(a, 1.5);
        ADVANCE(b, 2.5);
        ADVANCE(c, 3.5);
        ADVANCE(d, 4.5);
        ADVANCE(e, 5.5);
        ADVANCE(f, 6.5);
    }
    gl_FragColor = (a + b + c + d + e + f) * vec4(1.0);
}
