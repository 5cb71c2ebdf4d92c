// Whether one step of an integer scan wrapped: 1 if the running sum plus or minus the term leaves 32 bits.
uniform sampler2D sums;
uniform vec2 sums_texel;
uniform float term_sign; // 1 to add the term, and -1 to take it away
uniform float is_signed;

void main() {
    vec2 at = patch_params().xy + patch_position();
    vec4 sum = to_bytes(fetch(sums, sums_texel, at));
    vec4 term = to_bytes(word(at));
    vec4 digits = sum + term_sign * term;
    float lost = carry(digits);
    lost += is_signed * dot(step(127.5, vec3(digits.w, sum.w, term.w)), vec3(1.0, -1.0, -term_sign));
    OUTPUT(0) = word_from_count(abs(lost));
}
