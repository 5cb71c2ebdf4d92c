// The first term of a group with the least key. With NOTES, it gives instead that term's place in its stream.
#if NOTES
uniform vec4 span; // the bytes of the number of elements that each term stands for
#endif

void try_term(Group group, float index, inout vec4 least, inout float winner) {
    vec4 key = key_of(word(term_at(group, index)));
    bool wins = index < group.count && compare(key, least) < 0.0;
    least = wins ? key : least;
    winner = wins ? index : winner;
}

void main() {
    Group group = locate_group();
    vec4 least = vec4(256.0);
    float winner = 0.0;
#define TRY(i) try_term(group, float(i), least, winner);
    TERMS(TRY)
#if NOTES
    vec4 place = note(term_at(group, winner)) + winner * span;
    carry(place);
    OUTPUT(0) = from_bytes(place);
#else
    OUTPUT(0) = word(term_at(group, winner));
#endif
}
