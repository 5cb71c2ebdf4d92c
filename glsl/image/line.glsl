// Taps on both sides of a pixel along one axis, unrolled by the planner: a blur, an erosion or a dilation.
uniform sampler2D source;
#if FOLDS
uniform vec2 ends; // the coordinates at which the picture is mirrored
#endif

// A scalar chip is spared the other axis. A vector one would spend an instruction on dropping it.
#if HALF
#define ALONG 1.0
#else
#define ALONG vec2(ACROSS, 1 - ACROSS)
#endif

// `taps` has the offset before the pixel. Then comes that after it, or for a blur the weight of both.
vec4 with_taps(vec4 so_far, vec4 taps) {
#ifdef EXTREME
    vec2 ahead = taps.zw;
#else
    vec2 ahead = taps.xy;
#endif
#if FOLDS
    vec4 before = texture2D(source, vec2(ends.x + abs(v_position.x - ends.x - taps.x), v_position.y));
    vec4 after = texture2D(source, vec2(ends.y - abs(ends.y - v_position.x - ahead.x), v_position.y));
#else
    // lima would join two sums into one vector, and then spend an instruction on each half of that.
    vec4 before = texture2D(source, v_position - taps.xy * ALONG);
    vec4 after = texture2D(source, v_position + ahead * ALONG);
#endif
#ifdef EXTREME
    return EXTREME(EXTREME(so_far, before), after);
#elif HALF
    // A Mali-400 fetches, multiplies and then adds in one instruction.
    return so_far + before * taps.z + after * taps.w;
#else
    return so_far + (before + after) * taps.z;
#endif
}
