// Decodes the real words of a group four at a time, with each field of the four in one vector.
struct Terms {
    vec4 mantissas;
    vec4 exponents;
    vec4 special;
};

#if HALF || INEXACT_BYTES
vec4 rounded(vec4 x) {
    return floor(x + 0.5);
}
#else
// Adding 1.5 * 2^23 rounds to a whole number, at a quarter of the cost of `floor` on some chips.
// With `opaque_zero` and `abs`, the compiler cannot cancel it.
vec4 rounded(vec4 x) {
    float big = 12582912.0 + opaque_zero;
    return abs(x + big) - big;
}
#endif

#if REAL && !FLOAT_CELLS
#if INCLUSIVE
uniform sampler2D totals; // each group's own sum, lying as the parents do
uniform vec2 totals_texel;
#endif

// In a scan the parent takes the first slot. A whole group then no longer fits, and its total stands in for it.
bool overfills(Group group) {
    return INCLUSIVE == 1 && group.count > float(SLOTS) - 0.5;
}

vec4 slot(Group group, float index) {
#if SCAN
    if (index < 0.5) return earlier(group);
    vec4 texel = word(term_at(group, index - 1.0));
#if INCLUSIVE
    if (index < 1.5) {
        vec4 total = fetch(totals, totals_texel, group.parent);
        texel = overfills(group) ? total : texel;
    }
#endif
    return texel;
#else
    return word(term_at(group, index));
#endif
}

// As `wide_from_word`. Without `specials`, an infinity or NaN shows only by its exponent of 128.
Terms four_terms(Group group, float index, bool specials) {
    vec4 a = slot(group, index);
    vec4 b = slot(group, index + 1.0);
    vec4 c = slot(group, index + 2.0);
    vec4 d = slot(group, index + 3.0);
    vec4 low = loose_bytes(vec4(a.x, b.x, c.x, d.x));
    vec4 middle = loose_bytes(vec4(a.y, b.y, c.y, d.y));
    vec4 high = rounded(vec4(a.z, b.z, c.z, d.z) * 255.0);
    vec4 top = rounded(vec4(a.w, b.w, c.w, d.w) * 255.0);
    vec4 odd = clamp(high - 127.0, 0.0, 1.0);
    vec4 negative = clamp(top - 127.0, 0.0, 1.0);
    high -= 128.0 * odd;
    float filled = (overfills(group) ? 1.0 : group.count) + float(SCAN);
    vec4 field = (2.0 * top - 256.0 * negative + odd) * clamp(filled - index - vec4(0.0, 1.0, 2.0, 3.0), 0.0, 1.0);
#if HALF
    vec4 fraction = high + floor(middle * 0.03125 + 0.5) * 0.125;
#else
    vec4 fraction = (middle + low * 0.00390625) * 0.00390625 + high;
#endif
    vec4 mantissas = (1.0 + fraction * 0.0078125) * (1.0 - 2.0 * negative) * clamp(field, 0.0, 1.0);
    vec4 special = specials ? step(254.5, field) : vec4(0.0);
    return Terms(specials ? mantissas * (1.0 - special * step(0.5, low + middle + high)) : mantissas, field - 127.0, special);
}
#endif

#if !HALF
// The word of a number below 2^126, in half the instructions of `word_from_wide`.
vec4 word_from_bounded(float x) {
    const float LEAST_NORMAL = 1.1754943508222875e-38;
    float size = max(abs(x), LEAST_NORMAL);
    float exponent = rounded(vec4(log2(size))).x;
    float mantissa = size * pow2(-exponent);
    float under = 1.0 - step(1.0, mantissa);
    float field = (exponent + 127.0 - under) * step(LEAST_NORMAL, abs(x));
    float high = (mantissa + mantissa * under) * 128.0 - 128.0;
    float middle = fract(high) * 256.0;
    vec4 bytes = vec4(fract(middle) * 256.0, floor(vec3(middle, high, field * 0.5)));
    bytes.zw += 128.0 * vec2(field - 2.0 * bytes.w, x < 0.0 ? 1.0 : 0.0);
    return from_bytes(bytes);
}
#endif
