//! Lets any shader read and write floats as their bits in RGBA32UI, which is all that plain ES 3.0 renders them to.

/// Those of a shader's textures that hold floats as integers.
#[derive(Clone, Debug, Default)]
pub(crate) struct BitTextures {
    pub samplers: Vec<String>,
    pub targets: bool,
}

impl BitTextures {
    pub fn is_empty(&self) -> bool {
        self.samplers.is_empty() && !self.targets
    }

    /// `source` with those samplers retyped, each function of a sampler in both types, and a `main` for the targets.
    pub(super) fn rewritten(&self, source: &str, targets: u32) -> String {
        let (mut text, mut function) = (String::new(), String::new());
        for line in source.split_inclusive('\n') {
            let sampler = line.strip_prefix("uniform sampler2D ").and_then(|rest| rest.split(';').next());
            match sampler.filter(|name| self.samplers.iter().any(|own| own == name)) {
                Some(name) => text += &format!("uniform usampler2D {name};\n"),
                None => text += line,
            }
            if !function.is_empty() || line.contains("(sampler2D ") {
                function += line;
            }
            if line.starts_with('}') {
                text += &std::mem::take(&mut function).replace("(sampler2D ", "(usampler2D ");
            }
        }
        if self.targets {
            text += "#undef main\nvoid main() {\n\twrite_floats();\n";
            text.extend((0..targets).map(|at| format!("\toutput_bits[{at}] = floatBitsToUint(OUTPUT({at}));\n")));
            text += "}\n";
        }
        text
    }
}
