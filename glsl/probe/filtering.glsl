// One filtered sample, as its nearest level and what is left over. The target should round the other two up and down.
uniform sampler2D source;

void main() {
    float level = texture2D(source, v_position).x * 255.0;
    float whole = floor(level + 0.5);
    OUTPUT(0) = vec4(whole, (level - whole) * 128.0 + 128.0, whole - 0.47, whole + 0.47) * (1.0 / 255.0);
}
