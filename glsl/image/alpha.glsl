// Multiplies the colours by alpha, or divides them. Nothing is divided by an alpha of zero.
uniform sampler2D source;
uniform vec2 source_texel;
uniform vec4 is_alpha; // 1 in alpha's channel
uniform float divides;

void main() {
    vec4 bytes = to_bytes(fetch(source, source_texel, patch_position()));
    float alpha = dot(bytes, is_alpha);
    float ratio = divides > 0.5 ? 255.0 / max(alpha, 1.0) : alpha * (1.0 / 255.0);
    bool unchanged = alpha > 254.5 || alpha + 1.0 - divides < 0.5;
    OUTPUT(0) = from_levels(bytes * ((unchanged ? 1.0 : ratio) * (1.0 - is_alpha) + is_alpha));
}
