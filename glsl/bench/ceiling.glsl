// The arithmetic ceiling: 256 multiply-adds a step, in eight independent chains, and no fetch.
#define START(i) chains[i] = gain + float(i);
#define ADVANCE(i) chains[i] = chains[i] * gain + offset;
#define ROUND EACH_CHAIN(ADVANCE)
#define COLLECT(i) total += chains[i];

void main() {
    vec4 gain = fract(patch_position().xyxy * vec4(0.37, 0.29, 0.23, 0.41) + 0.1);
    vec4 offset = gain.yzwx;
    vec4 chains[8];
    EACH_CHAIN(START)
    for (int k = 0; k < STEPS; k++) {
        ROUND ROUND ROUND ROUND ROUND ROUND ROUND ROUND
    }
    vec4 total = vec4(0.0);
    EACH_CHAIN(COLLECT)
    OUTPUT(0) = total;
}
