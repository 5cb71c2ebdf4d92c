// Copies pixels between a tensor and the host. The vertices carry the texture coordinates, which reach
// the sampler untouched: that is the one path on which a half-precision GPU keeps all their bits.
#if EXTERNAL
uniform mediump samplerExternalOES source;
#else
uniform sampler2D source;
#endif

void main() {
    OUTPUT(0) = texture2D(source, v_position);
}
