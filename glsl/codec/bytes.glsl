// RGBA8 channels as whole numbers from 0 to 255. Exact in fp16, also when it truncates.
vec4 to_bytes(vec4 texel) {
    return floor(texel * 255.0 + 0.5);
}

vec4 from_bytes(vec4 bytes) {
    return bytes * (1.0 / 255.0);
}
