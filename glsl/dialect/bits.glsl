// Where floats lie in textures as their bits. `shader/bits.rs` gives those samplers their type.
precision highp usampler2D;

vec4 sampled(sampler2D sheet, vec2 at) {
    return texture(sheet, at);
}

vec4 sampled(usampler2D sheet, vec2 at) {
    return uintBitsToFloat(texture(sheet, at));
}

vec4 fetched(sampler2D sheet, ivec2 at) {
    return texelFetch(sheet, at, 0);
}

vec4 fetched(usampler2D sheet, ivec2 at) {
    return uintBitsToFloat(texelFetch(sheet, at, 0));
}

#undef texture2D
#define texture2D sampled
#define texelFetch(sheet, at, level) fetched(sheet, at)

vec4 fetch(usampler2D sheet, vec2 inverse_size, vec2 texel) {
    return sampled(sheet, (texel + 0.5) * inverse_size);
}
