// Adds a group of integers byte by byte, wrapping at 32 bits.
// With NOTES, it gives instead how many times 2^32 was lost.
#if NOTES
uniform float sums_are_signed;
#endif

void add_term(Group group, float index, inout vec4 digits, inout vec4 lost) {
    vec2 at = term_at(group, index);
    float counts = step(index + 0.5, group.count);
    vec4 term = loose_bytes(word(at));
    digits += counts * term;
#if NOTES
    lost += counts * (note(at) - vec4(sums_are_signed * step(127.5, term.w), 0.0, 0.0, 0.0));
#endif
}

void main() {
    Group group = locate_group();
    vec4 digits = vec4(0.0);
    vec4 lost = vec4(0.0);
#define ADD(i) add_term(group, float(i), digits, lost);
    TERMS(ADD)
#if SCAN
    digits += loose_bytes(earlier(group));
#endif
#if !HALF
    digits = floor(digits + 0.5);
#endif
    lost.x += carry(digits);
#if NOTES
    lost.x += sums_are_signed * step(127.5, digits.w);
    carry(lost);
    OUTPUT(0) = from_bytes(lost);
#else
    OUTPUT(0) = from_bytes(digits);
#endif
}
