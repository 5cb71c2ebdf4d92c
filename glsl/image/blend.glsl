// Blends the source onto a second picture. Products are divided by 256 and rounded down, as RenderScript had it.
uniform sampler2D source;
uniform sampler2D second;
#if !BITWISE
uniform vec4 of_source; // its whole share, then 256ths: so many, and so many more for each level of the other's alpha and colour
uniform vec4 of_second; // the same
uniform vec3 alpha_shares; // of the blend, the source and the second
#endif

vec4 pixel() {
    vec4 top = to_bytes(texture2D(source, v_position));
    vec4 bottom = to_bytes(texture2D(second, v_position));
#if BITWISE
    vec4 result = vec4(0.0);
    // From the lowest bit up: the sum of two bytes is odd where their bits differ.
#define ADD_BIT(n) result = result * 0.5 + fract((top + bottom) * 0.5); top = floor(top * 0.5); bottom = floor(bottom * 0.5);
    EACH_BIT(ADD_BIT)
    return from_bytes(result * 256.0);
#else
    vec4 parts = top * ((of_source.y + of_source.z * bottom.w + of_source.w * bottom) * 0.00390625);
    parts += bottom * ((of_second.y + of_second.z * top.w) * 0.00390625);
    vec4 result = top * of_source.x + bottom * of_second.x + floor(parts);
    return from_bytes(clamp(vec4(result.xyz, dot(vec3(result.w, top.w, bottom.w), alpha_shares)), 0.0, 255.0));
#endif
}
