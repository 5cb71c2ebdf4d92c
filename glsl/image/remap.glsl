// A bilinear sample at places that two textures give, in 256ths of a pixel and in bytes, so that fp16 holds every step.
// Places outside this window of the picture come from the pass before.
uniform sampler2D source;
uniform sampler2D before;
uniform sampler2D xs;
uniform sampler2D ys;
uniform vec2 source_texel;
uniform vec2 before_texel;
uniform vec2 xs_texel;
uniform vec2 ys_texel;
uniform vec4 start; // of the window: its 256s, and the rest
uniform vec2 places; // that it serves

vec4 pixel() {
    vec2 position = patch_position();
    vec4 x = to_bytes(fetch(xs, xs_texel, position));
    vec4 y = to_bytes(fetch(ys, ys_texel, position));
    vec2 high = vec2(x.z + 256.0 * x.w, y.z + 256.0 * y.w);
    vec2 first = clamp(high - start.xy, -2.0, 6.0) * 256.0 + (vec2(x.y, y.y) - start.zw);
    vec2 shares = vec2(x.x, y.x) * 0.00390625;
    vec2 inside = step(-0.5, first) * step(first + 0.5, places);
    vec4 at = (vec4(first, first + 1.0) + 0.5) * source_texel.xyxy;
    vec4 low = mix(texture2D(source, at.xy), texture2D(source, at.zy), shares.x);
    vec4 next = mix(texture2D(source, at.xw), texture2D(source, at.zw), shares.x);
    return inside.x * inside.y > 0.5 ? mix(low, next, shares.y) : fetch(before, before_texel, position);
}
