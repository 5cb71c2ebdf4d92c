// Finds the neighbouring terms of one stream that a fragment combines. `ops/stream/table.rs` describes the layout.
// A patch's parameters are its first column and row.
uniform vec2 streams;   // how many lie interleaved, and the inverse
uniform vec2 band_rows; // and the inverse
uniform vec2 fan, inverse_fan; // the terms in a group along x and y, one of which is 1
uniform float full_rows, terms_in_tail, terms_in_row;
uniform float runs_across; // 1 if a group lies along a row
uniform float parent_row, has_parent; // in a scan

struct Group {
    vec2 first;
    vec2 stride;
    float count;
    vec2 parent;
};

Group locate_group() {
#if HALF
    vec2 own = patch_params().xy + patch_position();
#else
    // Both hold a half.
    vec2 own = floor(v_params.xy + v_position - 0.5);
#endif
    vec2 split = divide(own.x, streams);
    vec2 place = vec2(split.x, own.y);
    vec2 axis = vec2(runs_across, 1.0 - runs_across);
#if SCAN
    vec2 group = floor(place * inverse_fan);
    vec2 first = group * fan;
    float count = dot(place - first, axis) + float(INCLUSIVE);
#else
    vec2 group = place;
    vec2 first = group * fan;
    vec2 left = vec2(first.y < full_rows ? terms_in_row : terms_in_tail, full_rows + floor(first.y * band_rows.y) * band_rows.x) - first;
    float count = dot(min(left, fan), axis);
#endif
    vec2 scale = vec2(streams.x, 1.0);
    return Group(first * scale + vec2(split.y, 0.0), axis * scale, count, group * scale + vec2(split.y, parent_row));
}

vec2 term_at(Group group, float index) {
    return group.first + index * group.stride;
}

#if SCAN
uniform sampler2D parent;
uniform vec2 parent_texel;

// The sum of all earlier groups.
vec4 earlier(Group group) {
    vec4 texel = fetch(parent, parent_texel, group.parent);
    return has_parent > 0.5 ? texel : vec4(0.0);
}
#endif

#if NOTES
// What the level below noted beside each term. The first level has none.
uniform sampler2D notes;
uniform vec2 notes_texel;
uniform float has_notes;

vec4 note(vec2 at) {
    vec4 bytes = to_bytes(fetch(notes, notes_texel, at));
    return has_notes > 0.5 ? bytes : vec4(0.0);
}
#endif
