// a * x + y, as one would write it by hand: a texel at a time, with nothing checked.
uniform sampler2D x;
uniform vec2 x_texel;
uniform sampler2D y;
uniform vec2 y_texel;
uniform vec4 a;

void main() {
    vec4 first = fetch(x, x_texel, patch_position()), second = fetch(y, y_texel, patch_position());
#if FLOATS
    OUTPUT(0) = a * first + second;
#else
    OUTPUT(0) = store_float(a.x * load_float(first) + load_float(second));
#endif
}
