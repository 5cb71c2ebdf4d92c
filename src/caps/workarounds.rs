//! Named faults of drivers and chips.

/// Driver and chip faults that are steered around.
///
/// `device::probe` finds all that a draw can show; a profile can only add to what it found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Workarounds {
    /// `exp2` of a whole number is not a power of two.
    pub inexact_exp2: bool,
    /// `exp2` or `log2` is further off than the documented bounds allow.
    pub coarse_exp2: bool,
    /// So is `sin` or `cos`.
    pub coarse_sin: bool,
    /// `floor` and `fract` go through a 32-bit integer.
    pub short_floor: bool,
    /// Single arithmetic does not make NaN where it should, or does not keep it: zero times infinity is zero.
    pub no_nan: bool,
    /// A sampled byte is too far from n / 255, or arithmetic truncates, so every byte must be rounded.
    pub inexact_bytes: bool,
    /// It is off by more than a few roundings, so even the low bytes of a product's operands must be.
    pub coarse_bytes: bool,
    /// A target drops a value's low bits before it rounds that to a byte.
    pub coarse_targets: bool,
    /// Computed coordinates hit their texel only when the texture's sides are powers of two.
    pub power_of_two_textures: bool,
    /// An upload to a texture that has been a render target can be ignored.
    pub fresh_upload_textures: bool,
    /// The probe failed in GLSL ES 3.00.
    pub glsl_es_100: bool,
    /// The driver crashes if two threads use it at once, even through contexts that share nothing.
    pub one_context_at_a_time: bool,
}

impl Workarounds {
    /// The faults that no draw shows, or not every time.
    pub fn of_renderer(renderer: &str) -> Self {
        let is_any_of = |names: &[&str]| names.iter().any(|name| renderer.to_ascii_lowercase().contains(name));
        Self {
            fresh_upload_textures: is_any_of(&["tegra 3", "adreno (tm) 4"]),
            one_context_at_a_time: is_any_of(&["llvmpipe"]),
            ..Self::default()
        }
    }
    pub fn names(&self) -> Vec<String> {
        [
            (self.inexact_exp2, "inexact-exp2"),
            (self.coarse_exp2, "coarse-exp2"),
            (self.coarse_sin, "coarse-sin"),
            (self.short_floor, "short-floor"),
            (self.no_nan, "no-nan"),
            (self.inexact_bytes, "inexact-bytes"),
            (self.coarse_bytes, "coarse-bytes"),
            (self.coarse_targets, "coarse-targets"),
            (self.power_of_two_textures, "power-of-two-textures"),
            (self.fresh_upload_textures, "fresh-upload-textures"),
            (self.glsl_es_100, "glsl-es-100"),
            (self.one_context_at_a_time, "one-context-at-a-time"),
        ]
        .iter()
        .filter(|(on, _)| *on)
        .map(|(_, name)| (*name).to_owned())
        .collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_renderer_is_known_by_its_family() {
        let names = |renderer| super::Workarounds::of_renderer(renderer).names();
        assert_eq!(["NVIDIA Tegra 3", "Adreno (TM) 430"].map(names), [["fresh-upload-textures"]; 2]);
        assert!(names("Adreno (TM) 540").is_empty());
    }
}
