// Turns finished sums into their texel, through the generated `epilogue` if there is one.
// That takes a float and gives one, or takes a wide number and gives its Rgba8 texel.
#if !EPILOGUE
#define epilogue(value) value
#endif

vec4 finished(vec4 sums) {
#if FLOAT_SUMS
    return vec4(epilogue(sums.x), epilogue(sums.y), epilogue(sums.z), epilogue(sums.w));
#elif EPILOGUE
    return epilogue(sums);
#else
    return word_from_wide(sums);
#endif
}
