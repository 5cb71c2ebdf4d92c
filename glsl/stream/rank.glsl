// Binary search among ascending words.
uniform sampler2D sorted;
uniform vec2 sorted_texel;

// As `compare`, but from 0 to 15, with 7.5 for equal words. Clamping costs nothing on most chips.
float soft_compare(vec4 texel, vec4 bytes) {
    return dot(clamp(loose_bytes(texel) * 0.5 + (0.5 - 0.5 * bytes), 0.0, 1.0), vec4(1.0, 2.0, 4.0, 8.0));
}

#define BELOW 7.25
#define AT_MOST 7.75

struct Search {
    vec2 origin;
    vec2 move;
    float jump;
    float found;
    vec4 latest;
};

void halve(inout Search search, float count, vec4 bound, float relation) {
    float tried = min(search.found + search.jump, count);
    vec4 texel = texture2D(sorted, search.origin + tried * search.move);
    bool passes = soft_compare(texel, bound) < relation;
    search.found = passes ? tried : search.found;
    search.latest = passes ? texel : search.latest;
    search.jump *= 0.5;
}

// How many of the `count` words from `first` on are BELOW or AT_MOST the bound. The last of them replaces `last`.
float rank(vec2 first, vec2 stride, float count, vec4 bound, float relation, inout vec4 last) {
    Search search = Search((first - stride + 0.5) * sorted_texel, stride * sorted_texel, FIRST_JUMP, 0.0, last);
#define HALVE(i) halve(search, count, bound, relation);
#if LOOPS
    // This hides the number of jumps, so that the loop is not unrolled.
    search.jump += opaque_zero;
    for (float i = 0.0; i < 1024.0; i += 1.0) {
        if (search.jump < 0.75) break;
        HALVE(i)
    }
#else
    JUMPS(HALVE)
#endif
    last = search.found > 0.5 ? search.latest : last;
    return search.found;
}
