//! Packs small uniforms into vectors, so that each value has a name and costs no more than a component.
//!
//! A Mali-400 loads one vector for each instruction, and some drivers give each uniform a whole one.

use std::collections::HashMap;

/// A uniform that stays zero, which the compiler cannot know.
pub(crate) const OPAQUE_ZERO: &str = "opaque_zero";

/// For each packed uniform, its vector and its components there.
#[derive(Debug, Default)]
pub(crate) struct UniformPacking(pub HashMap<String, (String, std::ops::Range<usize>)>);

/// The width and the names that a line declares, if they are to be packed.
fn declared(line: &str) -> Option<(usize, &str)> {
    let (kind, names) = line.strip_prefix("uniform ")?.split_once(';')?.0.split_once(' ')?;
    let width = 1 + ["float", "vec2", "vec3"].iter().position(|&known| known == kind)?;
    (names != OPAQUE_ZERO).then_some((width, names))
}

impl UniformPacking {
    /// Adds `file` to `source`. Declarations on neighbouring lines share a vector until it is full.
    pub(super) fn rewrite(&mut self, file: &str, source: &mut String) {
        let (mut vector, mut used) = (String::new(), 4);
        for line in file.lines() {
            let Some((width, names)) = declared(line) else {
                source.extend([line, "\n"]);
                used = 4;
                continue;
            };
            for name in names.split(", ") {
                // A texture's size is set with the texture, which is known only in a run.
                if name.ends_with("_texel") || name.ends_with("_rightward") {
                    *source += &format!("uniform vec2 {name};\n");
                    used = 4;
                    continue;
                }
                if used + width > 4 {
                    (vector, used) = (format!("{name}_etc"), 0);
                    *source += &format!("uniform vec4 {vector};\n");
                }
                *source += &format!("#define {name} {vector}.{}\n", &"xyzw"[used..used + width]);
                self.0.insert(name.to_owned(), (vector.clone(), used..used + width));
                used += width;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn neighbours_share_a_vector_until_it_is_full_or_another_line_comes() {
        let file =
            "uniform vec2 a; // first\nuniform float b, c, d;\n#if E\nuniform float e;\nuniform vec2 f_texel, g;\n";
        let (mut packing, mut source) = (super::UniformPacking::default(), String::new());
        packing.rewrite(file, &mut source);
        let expected = "uniform vec4 a_etc;\n#define a a_etc.xy\n#define b a_etc.z\n#define c a_etc.w\n\
            uniform vec4 d_etc;\n#define d d_etc.x\n#if E\nuniform vec4 e_etc;\n#define e e_etc.x\n\
            uniform vec2 f_texel;\nuniform vec4 g_etc;\n#define g g_etc.xy\n";
        assert_eq!(source, expected);
        assert_eq!(packing.0["c"], ("a_etc".to_owned(), 3..4));
    }
}
