// Adds a group of numbers as reals, four at a time, and multiplies the sum by the wide number `scale`.
// NATIVE uses the chip's own floats, and WIDE wide numbers. With both, a fragment goes wide only if it could overflow.
uniform vec4 scale;

#if FLOAT_CELLS
float native_term(Group group, float index) {
    float value = stored(term_at(group, index)).x;
    return index < group.count ? value : 0.0;
}
#elif !REAL
uniform float terms_are_signed;

// Digits of one sign, so that nothing cancels.
vec4 integer_digits(Group group, float index) {
    vec4 bytes = to_bytes(word(term_at(group, index)));
    bytes -= terms_are_signed * step(127.5, bytes.w) * vec4(256.0, 255.0, 255.0, 255.0);
    return bytes * step(index + 0.5, group.count);
}

#if NATIVE
float native_term(Group group, float index) {
    return dot(integer_digits(group, index), vec4(1.0, 256.0, 65536.0, 16777216.0));
}
#else
// From the top three digits, scaled to stay within fp16.
vec2 wide_term(Group group, float index) {
    vec4 digits = integer_digits(group, index);
    vec4 top = digits.y != 0.0 ? vec4(0.0, digits.xy, 4.0) : vec4(0.0, 0.0, digits.x, -4.0);
    top = digits.w != 0.0 ? vec4(digits.yzw, 20.0) : (digits.z != 0.0 ? vec4(digits.xyz, 12.0) : top);
    return wide_normalize(vec4(dot(top.xyz, vec3(0.000244140625, 0.0625, 16.0)), top.w, 0.0, 0.0)).xy;
}

Terms four_terms(Group group, float index, bool specials) {
    vec4 first = vec4(wide_term(group, index), wide_term(group, index + 1.0));
    vec4 second = vec4(wide_term(group, index + 2.0), wide_term(group, index + 3.0));
    return Terms(vec4(first.xz, second.xz), vec4(first.yw, second.yw), vec4(0.0));
}
#endif
#endif

#if NATIVE
vec4 four_floats(Group group, float index, inout vec4 largest) {
#if REAL && !FLOAT_CELLS
    Terms terms = four_terms(group, index, false);
    largest = max(largest, terms.exponents);
    return terms.mantissas * pow2(terms.exponents);
#else
    vec2 first = vec2(native_term(group, index), native_term(group, index + 1.0));
    return vec4(first, native_term(group, index + 2.0), native_term(group, index + 3.0));
#endif
}

vec4 native_sum(Group group, inout vec4 largest) {
    vec4 sums = vec4(0.0);
#define ADD_NATIVE(i) sums += four_floats(group, 4.0 * float(i), largest);
    FOURS(ADD_NATIVE)
    float sum = (sums.x + sums.y) + (sums.z + sums.w);
#if FLOAT_CELLS && SCAN
    return word_from_float(sum + float_from_word(earlier(group)));
#elif FLOAT_CELLS
    return word_from_float(sum * (scale.x * pow2(scale.y)));
#elif SCAN
    return word_from_bounded(sum);
#else
    return word_from_bounded(sum * (scale.x * pow2(scale.y)));
#endif
}
#endif

#if WIDE
vec4 add_terms(vec4 sum, Terms terms) {
    return wide_accumulate(sum, terms.mantissas, terms.exponents, terms.special);
}

vec4 wide_sum(Group group) {
    vec4 sum = WIDE_ZERO;
#define ADD_WIDE(i) sum = add_terms(sum, four_terms(group, 4.0 * float(i), true));
    FOURS(ADD_WIDE)
    return word_from_wide(vec4(sum.x * scale.x, sum.y + scale.y, sum.zw));
}
#endif

void main() {
    Group group = locate_group();
#if NATIVE
    vec4 largest = vec4(0.0);
    vec4 texel = native_sum(group, largest);
#if WIDE
    if (any(greaterThan(largest, vec4(120.0)))) texel = wide_sum(group);
#endif
    OUTPUT(0) = texel;
#else
    OUTPUT(0) = wide_sum(group);
#endif
}
