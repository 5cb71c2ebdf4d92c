// In place of glClear, which some drivers skip.
uniform vec4 colour;

void main() {
    OUTPUT(0) = colour;
}
