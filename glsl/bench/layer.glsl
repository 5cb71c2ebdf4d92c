// An 8-bit layer of 48 channels as one would write it for that one shape: planes stacked in a texture of 64 x 1024,
// and a row of weights for each plane of the result. A patch's parameters are its first source texel and that row.
uniform sampler2D source;
uniform sampler2D weights;

#define WEIGHT(column) texture2D(weights, vec2((float(column) + 0.5) / 64.0, row))
#define LANE(plane, lane) sum += WEIGHT(4 * plane + lane) * x[lane];
#define PLANE(plane) x = texture2D(source, at + vec2(0.0, float(plane) / 16.0)); LANE(plane, 0) LANE(plane, 1) LANE(plane, 2) LANE(plane, 3) sum -= dot(x, vec4(0.5));
#define TAP(tap) sum += (WEIGHT(tap) - 0.5) * texture2D(source, at + vec2(tap - tap / 3 * 3, tap / 3) / vec2(64.0, 1024.0));

void main() {
    vec2 at = (v_position + v_params.xy - 0.5) / vec2(64.0, 1024.0);
    float row = v_params.z / 16.0;
    vec4 x, sum = vec4(0.0);
#if DEPTHWISE
    EACH_TERM(TAP)
#else
    EACH_TERM(PLANE)
#endif
    OUTPUT(0) = sum * 0.25 + WEIGHT(62) + WEIGHT(63) / 255.0;
}
