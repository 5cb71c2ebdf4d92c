// Always zero, but the compiler cannot know, so it cannot fold or reassociate what is made from it.
uniform float opaque_zero;
