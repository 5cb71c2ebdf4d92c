// A bilinear sample at the place that a matrix gives. Beyond four borders it fades to a colour, within one pixel.
uniform sampler2D source;
#if BORDERED
uniform vec4 fill;

vec4 within(vec4 distances, vec4 colour) {
    vec4 shares = clamp(distances, 0.0, 1.0);
    return mix(fill, colour, shares.x * shares.y * shares.z * shares.w);
}
#else
#define within(distances, colour) (colour)
#endif

#if COMPUTED
// In single precision, with no trust in the sampler or in varyings.
uniform vec2 source_texel;
uniform vec3 to_x;
uniform vec3 to_y;
uniform vec3 to_w;
uniform vec4 held; // the first and last texel that may be read
#if BORDERED
uniform vec4 border_x;
uniform vec4 border_y;
uniform vec4 border_origin;
#endif

vec4 pixel_at(vec2 position) {
    vec3 from = vec3(position, 1.0);
    float scale = 1.0 / dot(to_w, from);
    vec2 place = clamp(vec2(dot(to_x, from), dot(to_y, from)) * scale, held.xy, held.zw);
    vec2 first = floor(place);
    vec2 shares = place - first;
    vec4 at = (vec4(first, min(first + 1.0, held.zw)) + 0.5) * source_texel.xyxy;
    vec4 low = mix(texture2D(source, at.xy), texture2D(source, at.zy), shares.x);
    vec4 high = mix(texture2D(source, at.xw), texture2D(source, at.zw), shares.x);
    return within((border_x * position.x + border_y * position.y + border_origin) * scale, mix(low, high, shares.y));
}

vec4 pixel() {
    return pixel_at(patch_position());
}
#else
// The distances fill a vector of their own, so no compiler packs them with the coordinate.
vec4 pixel() {
    return within(v_params, texture2D(source, v_position));
}
#endif
