//! The remap's shader, uniforms and known answer.

use std::rc::Rc;

use super::{Arrangement, Conversion, Cutter};
use crate::caps::Caps;
use crate::format::{Coding, ValueRange};
use crate::ops::epilogue::uniforms_of;
use crate::plan::{Program, Trial, Uniform, uniform, with_inverse};
use crate::shader::{Real, Shader, glsl};

impl Cutter<'_> {
    pub(super) fn program(&self, whole_texels: bool) -> Rc<Program> {
        let (conversion, source) = (&self.conversion, self.source.coding);
        let (target, [block_x, block_y], converts) =
            (conversion.target, conversion.block(), conversion.converts(source));
        let lanes_written = if self.lane_by_lane { 1 } else { block_x * block_y };
        let (arrangement, from) = match conversion.source_arrangement {
            Arrangement::Rows => (0, ""),
            Arrangement::Squares => (1, "-from-squares"),
            Arrangement::FoldedRows(_) => (2, "-from-folded-rows"),
            Arrangement::FoldedColumns(_) => (3, "-from-folded-columns"),
        };
        let by_lane = if lanes_written < block_x * block_y { "-by-lane" } else { "" };
        let verb = if converts { "convert" } else { "move" };
        let mut shader = Shader::new(format!("{verb}-{:?}-{:?}{from}{by_lane}", source.cell, target.cell))
            .define("SOURCE_ARRANGEMENT", arrangement)
            .define("TARGET_BLOCK", format_args!("vec2({block_x}.0, {block_y}.0)"))
            .define("LANES_WRITTEN", lanes_written)
            .flag("CONVERTS", converts)
            .option("TARGET_IN_SQUARES", conversion.target_in_squares, "-to-squares")
            .option("WHOLE_TEXELS", whole_texels, "-whole")
            .option(
                "SCALED",
                conversion.scales() && conversion.addend.is_none() && conversion.gain.is_none(),
                "-scaled",
            )
            .option("GAIN", conversion.gain.is_some(), "-gain")
            .option("ADDEND", conversion.addend.is_some(), "-addend")
            .lanes(source.cell)
            .longer(if converts { 160 } else { 32 } * if whole_texels { 1 } else { lanes_written as u32 });
        if converts {
            let real = Real::between(source.cell, target.cell);
            shader = (shader.epilogue(real, conversion.epilogue, lanes_written))
                .codecs(real, source.cell, target.cell)
                .pieces([glsl!("ops/remap_convert.glsl")]);
        }
        let shader = shader.pieces([glsl!("lib/divide.glsl"), glsl!("ops/remap_source.glsl"), glsl!("ops/remap.glsl")]);
        Program::new(shader, Some(conversion.trial(source, self.caps)))
    }
}

impl Conversion<'_> {
    /// The uniforms that do not depend on positions.
    pub(super) fn uniforms(&self, source: Coding, caps: &Caps, for_trial: bool) -> Vec<Uniform> {
        let (real, converts) = (Real::between(source.cell, self.target.cell), self.converts(source));
        let mut all = uniforms_of(self.epilogue, for_trial);
        if let Arrangement::FoldedRows([width, rows]) | Arrangement::FoldedColumns([width, rows]) =
            self.source_arrangement
        {
            all.extend([uniform("fold_width", with_inverse(width)), uniform("fold_rows", rows)]);
        }
        if converts && source.cell.is_scaled() {
            all.extend([
                uniform("source_range", source.range_uniform()),
                uniform("source_exponent", source.exponent()),
            ]);
        }
        if converts && self.target.cell.is_scaled() {
            let scale = self.target.scale_uniform(caps.half());
            all.extend([uniform("target_range", self.target.range_uniform()), uniform("target_scale", scale)]);
        }
        all.extend(self.scales().then(|| uniform("alpha", real.uniform(self.alpha))));
        all.extend(self.gain.map(|side| uniform("gain_origin", side.origin)));
        if let Some((beta, side)) = self.addend {
            all.extend([uniform("beta", real.uniform(beta)), uniform("addend_origin", side.origin)]);
        }
        all
    }

    /// The same shader, with ranges and factors that make its answer telling.
    fn trial(&self, source: Coding, caps: &Caps) -> Trial {
        const VALUE: f32 = -1.25;
        const GAIN: f32 = 0.75;
        const ADDEND: f32 = 0.5;
        let known = Self {
            target: self.target.with_range(ValueRange::around_zero(if self.converts(source) { 3.0 } else { 2.0 })),
            alpha: if self.scales() { -0.5 } else { 1.0 },
            addend: self.addend.map(|(_, side)| (1.5, side)),
            ..*self
        };
        let source = source.with_range(ValueRange::around_zero(2.0));
        let expected = known.alpha * VALUE * known.gain.map_or(1.0, |_| GAIN)
            + known.addend.map_or(0.0, |(beta, _)| beta * ADDEND);
        Trial::expecting(known.target, expected, 0.03)
            .texture("source", source, VALUE)
            .texture("gain", source, GAIN)
            .texture("addend", source, ADDEND)
            .uniform("column_step", [1.0, 0.0])
            .uniform("row_step", [0.0, 1.0])
            .uniform("pitch", with_inverse(4))
            .uniforms(known.uniforms(source, caps, true))
    }
}
