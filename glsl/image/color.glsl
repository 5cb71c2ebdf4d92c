// A colour matrix. With CHROMA, Y comes from the source, and U and V from one or two smaller textures.
uniform sampler2D source;
#if CHROMA > 0
uniform sampler2D second;
#endif
#if CHROMA > 1
uniform sampler2D third;
#endif
uniform vec4 row0;
uniform vec4 row1;
uniform vec4 row2;
uniform vec4 row3;
uniform vec4 middle; // the result for a pixel of 128s

vec4 pixel() {
    vec4 texel = texture2D(source, v_position);
#if CHROMA == 1
    texel.xyz = vec3(texel.LUMA, texture2D(second, v_position).U_AND_V);
#elif CHROMA == 2
    texel.yz = vec2(texture2D(second, v_position).x, texture2D(third, v_position).x);
#endif
    vec4 bytes = to_centred(texel);
    return from_levels(vec4(dot(row0, bytes), dot(row1, bytes), dot(row2, bytes), dot(row3, bytes)) + middle);
}
