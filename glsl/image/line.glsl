// Taps on both sides of a pixel along one axis, unrolled by the planner: a blur, an erosion or a dilation.
uniform sampler2D source;
#if FOLDS
uniform vec2 ends; // the coordinates at which the picture is mirrored
#endif

#if ACROSS
#define ALONG vec4(1.0, 0.0, 1.0, 0.0)
#else
#define ALONG vec4(0.0, 1.0, 0.0, 1.0)
#endif

// The coordinates of two taps, from their offsets.
vec4 both(vec4 taps) {
#if FOLDS
    float low = ends.x + abs(v_position.x - ends.x + taps.x);
    float high = ends.y - abs(ends.y - v_position.x - taps.y);
    return vec4(low, v_position.y, high, v_position.y);
#else
    return v_position.xyxy + taps.xxyy * ALONG;
#endif
}

vec4 with_taps(vec4 so_far, vec4 taps) {
    vec4 at = both(taps);
#ifdef EXTREME
    return EXTREME(EXTREME(so_far, texture2D(source, at.xy)), texture2D(source, at.zw));
#elif HALF
    // A Mali-400 fetches, multiplies and then adds in one instruction.
    so_far += texture2D(source, at.xy) * taps.z;
    return so_far + texture2D(source, at.zw) * taps.w;
#else
    return so_far + (texture2D(source, at.xy) + texture2D(source, at.zw)) * taps.z;
#endif
}
