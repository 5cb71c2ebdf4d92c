// Ends every shader that has a `pixel`.
void main() {
#if LOOKUP
    OUTPUT(0) = looked_up(pixel(), vec4(0.0, 1.0, 2.0, 3.0));
#else
    OUTPUT(0) = pixel();
#endif
}
