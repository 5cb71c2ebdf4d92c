// Tries the built-ins and the special values that some chips get wrong. Texel n of a 16x16 target takes the nth
// of 256 arguments, and answers in flags that `device/probe.rs` reads.
uniform sampler2D source;   // texel n holds n in its blue channel
uniform vec2 source_texel;
uniform vec4 limits;        // the error that is allowed, a number past 2^32, an angle's end, and 0

void main() {
    float n = to_bytes(fetch(source, source_texel, patch_position())).z;
    float fraction = n * 0.00390625, angle = (2.0 * fraction - 1.0) * limits.z;
    float power = series_exp2(fraction), large = limits.y * (1.0 + fraction);
    // With two zeros, since a compiler takes x / y * y for x.
    float infinity = 1.0 / opaque_zero, nan = infinity * limits.w;

    float flags = 0.0;
    if (max(abs(sin(angle) - series_sin(angle, 0.0)), abs(cos(angle) - series_sin(angle, 0.5))) <= limits.x) flags += 1.0;
    if (max(abs(exp2(fraction) / power - 1.0), abs(log2(power) - fraction)) <= limits.x) flags += 2.0;
    if (floor(large) == large && ceil(-large) == -large && fract(large) == 0.0) flags += 4.0;
    if (float_is_nan(nan) && float_is_nan(nan * fraction + 1.0) && !float_is_nan(infinity)) flags += 8.0;
    OUTPUT(0) = from_bytes(vec4(flags, n, 0.0, 0.0));
}
