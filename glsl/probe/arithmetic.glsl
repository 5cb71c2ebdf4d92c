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
    const float ULP = 1.0 / 8388608.0;
    vec3 bytes = to_bytes(texel).xyz;
    float loose = abs(texel.x * (255.0 * ULP) - 127.5 * ULP) + texel.y * (255.0 * 128.0 * ULP) + texel.z * (255.0 / 256.0);
    float exact = (floor(abs(bytes.x - 127.5)) + bytes.y * 128.0 + bytes.z * 32768.0) * ULP;
    if (loose + (1.0 - 0.5 * ULP) == 1.0 + exact) flags += 32.0;
    if (quick_split_rest(texel) == careful_split_rest(texel)) flags += 64.0;
#endif
    // How far the sample of n lies above n / 256, which any arithmetic holds exactly.
    float above = (texel.z - n * 0.00390625) * 128.0 + 0.25;
    OUTPUT(0) = vec4(from_bytes(vec4(flags, to_bytes(texel).z, n, 0.0)).xyz, above);
}
