// A wide number is x * 2^y with y a whole number, which gives fp16 the range of a single.
// z flags +Inf and w flags -Inf. NaN sets both and has x = 0. So nothing here needs the chip
// to have infinities or NaN, or the compiler to respect them.
#define WIDE_ZERO_EXPONENT (-600.0)
#define WIDE_ZERO vec4(0.0, WIDE_ZERO_EXPONENT, 0.0, 0.0)
#if HALF
#define LARGEST_SHIFT 14.0
#else
#define LARGEST_SHIFT 126.0
#endif

float wide_is_special(vec4 value) {
    return max(value.z, value.w);
}

bool wide_is_nan(vec4 value) {
    return value.z * value.w > 0.5;
}

// Orders normalized numbers by exponent first; infinities lie beyond all others.
float wide_rank(vec4 value) {
    return sign(value.x) * (wide_is_special(value) > 0.5 ? 1500.0 : value.y - WIDE_ZERO_EXPONENT);
}

// Has the sign of a - b, for normalized numbers. It is positive if either is NaN.
float wide_gap(vec4 a, vec4 b) {
    float gap = wide_rank(a) - wide_rank(b);
    return max(a.z * a.w, b.z * b.w) > 0.5 ? 1.0 : (gap == 0.0 ? a.x - b.x : gap);
}

// The flags of a value that is infinite if `special` is 1, and NaN if its mantissa is also zero.
vec2 wide_flags(float mantissa, float special) {
    return special * step(0.0, vec2(mantissa, -mantissa));
}

// Brings the mantissa into [1, 2). log2 only gives an estimate, which is then corrected.
vec4 wide_normalize(vec4 value) {
    float mantissa = wide_is_special(value) > 0.5 ? value.z - value.w : value.x;
    float size = abs(mantissa);
    float shift = clamp(floor(log2(size > 0.0 ? size : 1.0)), -LARGEST_SHIFT, LARGEST_SHIFT);
    mantissa *= pow2(-shift);
    size = abs(mantissa);
    float over = step(2.0, size);
    float under = 1.0 - step(1.0, size);
    mantissa *= 1.0 - 0.5 * over + under;
    vec2 number = abs(mantissa) < 1.0 ? WIDE_ZERO.xy : vec2(mantissa, value.y + shift + over - under);
    return vec4(number, value.zw);
}

// Special operands of `times` and `plus` must be normalized, and so must the finite ones of `plus`.
vec4 times(vec4 a, vec4 b) {
    float mantissa = a.x * b.x;
    float special = max(wide_is_special(a), wide_is_special(b));
    return vec4(mantissa, a.y + b.y, wide_flags(mantissa, special));
}

vec4 plus(vec4 a, vec4 b) {
    vec2 ordered = a.y < b.y ? vec2(a.x, b.x) : vec2(b.x, a.x);
    return vec4(ordered.x * pow2(-abs(a.y - b.y)) + ordered.y, max(a.y, b.y), max(a.zw, b.zw));
}

// Adds four terms to a sum, which is kept scaled by the largest term so far.
vec4 wide_accumulate(vec4 sum, vec4 mantissas, vec4 exponents, vec4 special) {
    exponents += WIDE_ZERO_EXPONENT * step(abs(mantissas), vec4(0.0));
    vec2 pairs = max(exponents.xy, exponents.zw);
    float top = max(sum.y, max(pairs.x, pairs.y));
    float total = sum.x * pow2(sum.y - top) + dot(mantissas, pow2(exponents - top));
    vec2 flags = vec2(dot(special, step(0.0, mantissas)), dot(special, step(0.0, -mantissas)));
    return vec4(total, top, min(sum.zw + flags, 1.0));
}
