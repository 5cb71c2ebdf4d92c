// Walks along a row of a panel, and decodes its terms four at a time.
#define SUM_FIXED 0 // both operands are fixed point, so nothing can leave the range
#define SUM_FINITE 1 // both are split, and the host knows that no Inf or NaN can arise
#define SUM_WIDE 2 // anything, in any arithmetic
#define SUM_FLOATS 3 // in the chip's own floats, as an operand is sampled as those

// A `stride` is one texel to the right.
#if TEXEL_FETCH || !VECTOR_CHIP || HALF
#define Walk Cursor
#define walk_from(start, stride) start

vec4 next(sampler2D sheet, vec2 stride, inout Walk walk) {
#if TEXEL_FETCH
    return texelFetch(sheet, ivec2(walk.x++, walk.y), 0);
#else
    vec4 texel = texture2D(sheet, walk);
#if VECTOR_CHIP
    walk += stride;
#else
    walk.x += stride.x;
#endif
    return texel;
#endif
}

void end_trip(vec2 stride, inout Walk walk, float sum) {
#if HALF && !TEXEL_FETCH
    // Unless the last coordinate waits for the sum, lima makes all of them first, and spills them.
    walk += sum * stride.yy;
#endif
}
#else
// One addition makes two coordinates. The compiler knows `is_second`, as each trip starts without it.
struct Walk {
    vec4 at;
    bool is_second;
};

Walk walk_from(vec2 start, vec2 stride) {
    return Walk(vec4(start, start + stride), false);
}

vec4 next(sampler2D sheet, vec2 stride, inout Walk walk) {
    vec4 texel = texture2D(sheet, walk.is_second ? walk.at.zw : walk.at.xy);
    if (walk.is_second) walk.at += 2.0 * stride.xyxy;
    walk.is_second = !walk.is_second;
    return texel;
}

void end_trip(vec2 stride, inout Walk walk, float sum) {
    if (walk.is_second) walk.at += stride.xyxy;
    walk.is_second = false;
}
#endif

// A walk's row in its panel. That is not kept aside, since a Mali-400 has no register to spare.
#if TEXEL_FETCH
#define ROW_OF(walk, inverse_size) float(walk.y)
#elif VECTOR_CHIP && !HALF
#define ROW_OF(walk, inverse_size) floor(walk.at.y / inverse_size.y)
#else
#define ROW_OF(walk, inverse_size) floor(walk.y / inverse_size.y)
#endif

struct Terms {
    vec4 mantissas;
    vec4 exponents;
    vec4 special;
};

#define VALUES(values) Terms(values, vec4(0.0), vec4(0.0))

// `form` holds the `form` and the `span` of `ops/matmul/operand.rs`.
vec4 high_values(vec4 high, vec3 form) {
    return floor(high * 255.0 + form.x) * (form.z / 256.0);
}

Terms unorm8_terms(sampler2D sheet, vec2 stride, inout Walk walk, vec3 form) {
#if !HALF
    return VALUES(next(sheet, stride, walk) + form.y);
#elif SUM == SUM_FIXED
    // A sampled byte is off by a sixteenth of a step, for which the bound has room if both operands are fixed point.
    return VALUES(next(sheet, stride, walk) * form.z + form.y);
#else
    return VALUES(high_values(next(sheet, stride, walk), form) + form.y);
#endif
}

vec4 fixed16_values(vec4 high, vec4 low, vec3 form) {
#if HALF
    return high_values(high, form) + (low * (form.z * (255.0 / 1024.0) / 64.0) + form.y);
#else
    return (high + form.y) + low * 0.00390625;
#endif
}

// The form of a row whose zero is the high byte in `anchor`.
vec2 anchored(float anchor, bool is_unorm8) {
#if HALF
    return is_unorm8 && SUM == SUM_FIXED ? vec2(0.0, -16.0 * anchor) : vec2(0.5 - floor(anchor * 255.0 + 0.5), 0.0);
#else
    return vec2(0.0, -anchor);
#endif
}

Terms fixed16_terms(sampler2D sheet, vec2 stride, inout Walk walk, vec3 form) {
    vec4 first = next(sheet, stride, walk);
    vec4 second = next(sheet, stride, walk);
    return VALUES(fixed16_values(vec4(first.yw, second.yw), vec4(first.xz, second.xz), form));
}

// In planes, a texel holds the same byte of four terms, so no lane has to be moved.
Terms fixed16_planes_terms(sampler2D sheet, vec2 stride, inout Walk walk, vec3 form) {
    vec4 low = next(sheet, stride, walk);
    return VALUES(fixed16_values(next(sheet, stride, walk), low, form));
}

// Only in half arithmetic.
Terms split_planes_terms(sampler2D sheet, vec2 stride, inout Walk walk, vec3 form) {
    vec4 high = floor(next(sheet, stride, walk) * 255.0 - 127.5);
    vec4 low = to_bytes(next(sheet, stride, walk));
    vec4 exponents = floor(next(sheet, stride, walk) * 255.0 - 126.5);
    return Terms(high * 0.015625 + low * 0.0009765625, exponents, to_bytes(next(sheet, stride, walk)));
}

Terms float_terms(sampler2D sheet, vec2 stride, inout Walk walk, vec3 form) {
    return VALUES(next(sheet, stride, walk));
}

Terms half_terms(sampler2D sheet, vec2 stride, inout Walk walk, vec3 form) {
    return VALUES(next(sheet, stride, walk) * form.x);
}

Terms split_terms(sampler2D sheet, vec2 stride, inout Walk walk, vec3 form) {
    vec3 t0 = split_parts(next(sheet, stride, walk));
#if TERMS == 1
    vec3 t1 = vec3(0.0), t2 = t1, t3 = t1;
#else
    vec3 t1 = split_parts(next(sheet, stride, walk));
    vec3 t2 = split_parts(next(sheet, stride, walk));
    vec3 t3 = split_parts(next(sheet, stride, walk));
#endif
    vec4 mantissas = vec4(t0.x, t1.x, t2.x, t3.x);
    vec4 exponents = vec4(t0.y, t1.y, t2.y, t3.y);
    vec4 special = vec4(t0.z, t1.z, t2.z, t3.z);
#if SUM == SUM_FLOATS
    // The last factor overflows, which makes an infinity, or NaN of a mantissa of zero.
    return VALUES(mantissas * abs(pow2(exponents - special) * (1.0 + special)));
#else
    return Terms(mantissas, exponents, special);
#endif
}
