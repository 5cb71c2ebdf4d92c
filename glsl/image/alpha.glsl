// Multiplies the colours by alpha, or divides them. Nothing is divided by an alpha of zero.
uniform sampler2D source;
uniform vec4 is_alpha; // 1 in alpha's channel
uniform float divides;

vec4 pixel() {
    vec4 bytes = to_bytes(texture2D(source, v_position));
    float alpha = dot(bytes, is_alpha);
    float ratio = divides > 0.5 ? 255.0 / max(alpha, 1.0) : alpha * (1.0 / 255.0);
    bool unchanged = alpha > 254.5 || alpha + 1.0 - divides < 0.5;
    return from_levels(bytes * ((unchanged ? 1.0 : ratio) * (1.0 - is_alpha) + is_alpha));
}
