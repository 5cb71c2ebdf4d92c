// Measures the fragment unit. Texel n of a 16x16 target tries things with 2^n and 2^-n, and
// answers in flags that `device/probe.rs` reads. All inputs are uniforms, so nothing is folded.
uniform sampler2D source;   // texel n holds n in its blue channel
uniform vec2 source_texel;
uniform vec4 seeds;         // 1, 2, 1/2, 3/2

// base^n by squaring, which is exact for a power of two.
#define SQUARE_IN result *= fract(n * 0.5) > 0.25 ? base : 1.0; n = floor(n * 0.5); base *= base;
float power(float base, float n) {
    float result = seeds.x;
    SQUARE_IN SQUARE_IN SQUARE_IN SQUARE_IN SQUARE_IN SQUARE_IN SQUARE_IN SQUARE_IN
    return result;
}

void main() {
    vec2 at = patch_position();
    float n = at.y * 16.0 + at.x;
    float up = power(seeds.y, n);
    float down = power(seeds.z, n);
    vec4 texel = fetch(source, source_texel, at);

    float flags = 0.0;
    if (fract(seeds.x + down) > 0.0) flags += 1.0;
    if (fract(seeds.x + down * seeds.w) > 0.0) flags += 2.0;
    if (down > 0.0) flags += 4.0;
    if (up * power(seeds.z, max(n - 2.0, 0.0)) == 4.0) flags += 8.0;
    if (exp2(n) == up && exp2(-n) == down) flags += 16.0;
    #if !HALF
    // Three bytes as a mantissa, with and without rounding each.
    const vec3 PLACES = vec3(1.0 / 16777216.0, 1.0 / 65536.0, 1.0 / 256.0);
    vec3 bytes = to_bytes(texel).xyz, even = vec3(2.0 * floor(0.5 * bytes.x), bytes.yz);
    if (dot(vec3(even.x, texel.yz * 255.0), PLACES) + 1.0 == dot(even, PLACES) + 1.0) flags += 32.0;
#endif
    if (quick_split_rest(texel) == careful_split_rest(texel)) flags += 64.0;
    OUTPUT(0) = from_bytes(vec4(flags, to_bytes(texel).z, n, 0.0));
}
