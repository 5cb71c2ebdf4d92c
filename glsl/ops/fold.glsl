// Adds partial sums that are stacked one under another.
// A patch's parameters are the row of the first, how many there are, and the rows between two.
uniform sampler2D source;
uniform vec2 source_texel;

vec4 partial(float index) {
    vec4 stack = patch_params();
    float row = stack.x + min(index, stack.y - 1.0) * stack.z;
    vec4 texel = fetch(source, source_texel, patch_position() + vec2(0.0, row));
    return index < stack.y ? texel : vec4(0.0);
}

void main() {
#if FLOAT_SUMS
    OUTPUT(0) = finished(((partial(0.0) + partial(1.0)) + (partial(2.0) + partial(3.0)))
        + ((partial(4.0) + partial(5.0)) + (partial(6.0) + partial(7.0))));
#elif FAN_IN == 2
    OUTPUT(0) = finished(plus(wide_from_word(partial(0.0)), wide_from_word(partial(1.0))));
#else
    vec4 t0 = wide_from_word(partial(0.0));
    vec4 t1 = wide_from_word(partial(1.0));
    vec4 t2 = wide_from_word(partial(2.0));
    vec4 t3 = wide_from_word(partial(3.0));
    vec4 special = max(vec4(t0.z, t1.z, t2.z, t3.z), vec4(t0.w, t1.w, t2.w, t3.w));
    OUTPUT(0) = finished(wide_accumulate(WIDE_ZERO, vec4(t0.x, t1.x, t2.x, t3.x), vec4(t0.y, t1.y, t2.y, t3.y), special));
#endif
}
