// One filtered sample, as its nearest level and what is left over.
uniform sampler2D source;

void main() {
    float level = texture2D(source, v_position).x * 255.0;
    float whole = floor(level + 0.5);
    OUTPUT(0) = vec4(whole, (level - whole) * 128.0 + 128.0, 0.0, 0.0) * (1.0 / 255.0);
}
