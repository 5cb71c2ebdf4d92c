// A cell is one element as it lies in a texel, moved to the first channels.
#define CELL_FLOAT 0
#define CELL_WORD 1
#define CELL_SPLIT 2
#define CELL_FIXED16 3
#define CELL_UNORM8 4

// Selects without arithmetic, so that the bits survive and a NaN in another lane does no harm.
vec4 quarter_of(vec4 texel, float lane) {
    return vec4(lane < 1.5 ? (lane < 0.5 ? texel.x : texel.y) : (lane < 2.5 ? texel.z : texel.w));
}

vec4 half_of(vec4 texel, float lane) {
    return lane < 0.5 ? texel.xyxy : texel.zwzw;
}
