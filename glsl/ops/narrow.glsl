// Rounds words to 16 bits, scaled so that the largest of their row lies from 1 to 2: as halves, or as the planes of
// Fixed16 from -2 to 2. A patch's parameters are the source's first texel.
uniform sampler2D source;
uniform vec2 source_texel;
uniform sampler2D fields;
uniform vec2 fields_texel;

vec2 term(vec2 texel) {
    return wide_from_word(fetch(source, source_texel, texel)).xy;
}

void main() {
    vec2 at = patch_position();
    float group = TO_HALVES == 1 ? at.x : floor(at.x * 0.5);
    vec2 first = patch_params().xy + vec2(4.0 * group, at.y);
    vec2 t0 = term(first), t1 = term(first + vec2(1.0, 0.0));
    vec2 t2 = term(first + vec2(2.0, 0.0)), t3 = term(first + vec2(3.0, 0.0));
    float top = to_bytes(fetch(fields, fields_texel, vec2(0.0, at.y))).x - 127.0;
    vec4 mantissas = vec4(t0.x, t1.x, t2.x, t3.x);
    vec4 shifts = max(vec4(t0.y, t1.y, t2.y, t3.y) - top, -40.0);
#if TO_HALVES
    // Rounded here, since a render target may truncate.
    OUTPUT(0) = floor(mantissas * 1024.0 + 0.5) * pow2(shifts + 4.0);
#else
    // Split by size, since `fract` of a small negative number would round.
    vec4 sizes = abs(mantissas) * pow2(shifts + 6.0);
    vec4 low = sign(mantissas) * floor(fract(sizes) * 256.0 + 0.5);
    vec4 carries = floor(low / 256.0);
    vec4 high = 128.0 + sign(mantissas) * floor(sizes) + carries;
    // Past the last code, both bytes stop at 255.
    OUTPUT(0) = from_bytes(at.x > 2.0 * group ? high : low - 256.0 * carries + 255.0 * step(255.5, high));
#endif
}
