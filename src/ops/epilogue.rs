//! What a product or a convolution does to each of its sums before it stores it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::routine::MOST_CACHED;

use super::{Activation, Map, Node, Pattern};
use crate::Result;
use crate::expr::GlslFunction;
use crate::plan::{Builder, Uniform};
use crate::shader::{Real, Shader, WORD_CODEC, glsl};

#[derive(Clone, Debug, Default)]
pub(crate) struct Epilogue {
    pub activation: Activation,
    /// Elementwise operations that a recording has fused in after it. Only plans see one.
    pub fused: Option<Map>,
}

#[derive(Default)]
struct Functions(RefCell<HashMap<(Map, Real), Rc<GlslFunction>>>);

impl From<Activation> for Epilogue {
    fn from(activation: Activation) -> Self {
        Self { activation, fused: None }
    }
}

impl Epilogue {
    pub fn is_none(&self) -> bool {
        self.activation == Activation::None && self.fused.is_none()
    }

    /// Its limits, if it is at most a clamp.
    pub fn limits(&self) -> Option<[f32; 2]> {
        let unlimited = self.is_none().then_some([f32::NEG_INFINITY, f32::INFINITY]);
        self.activation.limits().filter(|_| self.fused.is_none()).or(unlimited)
    }

    /// With `map`, a function of one real, after it.
    pub fn then(&self, map: &Map) -> Self {
        Self {
            activation: self.activation,
            fused: Some(self.fused.as_ref().map_or_else(|| map.clone(), |own| own.then(map))),
        }
    }

    /// The same for `next`, if that is such a function of the result of `own`, and neither rounds to fixed point.
    pub fn with_node(&self, own: &Node, next: &Node) -> Option<Self> {
        let map = real_map(own, next).filter(|_| matches!(&next.arguments[..], [only] if own.gives(only)))?;
        Some(self.then(map))
    }

    pub fn as_map(&self) -> Map {
        let activation = self.activation.as_map();
        self.fused.as_ref().map_or_else(|| activation.clone(), |fused| activation.then(fused))
    }

    /// Its GLSL, unless it does nothing.
    pub fn function(&self, builder: &Builder<'_>, real: Real) -> Result<Option<Rc<GlslFunction>>> {
        if self.is_none() {
            return Ok(None);
        }
        let (key, known) = ((self.as_map(), real), builder.target.caches.get::<Functions>());
        let mut known = known.0.borrow_mut();
        if !known.contains_key(&key) {
            if known.len() == MOST_CACHED {
                known.clear();
            }
            known.insert(key.clone(), Rc::new(key.0.function(builder.caps, real)?));
        }
        Ok(known.get(&key).cloned())
    }
}

/// The map of `next`, if it takes and gives reals, and neither node rounds to fixed point.
pub(super) fn real_map<'a>(own: &Node, next: &'a Node) -> Option<&'a Map> {
    let is_real = |node: &Node| !node.results[0].data.stored.coding.cell.is_scaled();
    match next.operation.pattern() {
        Pattern::Map(map) if map.is_between_floats() && is_real(own) && is_real(next) => Some(map),
        _ => None,
    }
}

/// In a trial, an epilogue leaves the known answer alone.
pub(super) fn uniforms_of(epilogue: Option<&GlslFunction>, for_trial: bool) -> Vec<Uniform> {
    epilogue.map(|function| function.uniforms[usize::from(for_trial)].clone()).unwrap_or_default()
}

impl Shader {
    /// Adds `glsl/lib/finished.glsl`, with `epilogue` for each of so many results.
    pub(super) fn epilogue(self, real: Real, epilogue: Option<&GlslFunction>, results: usize) -> Self {
        self.flag("FLOAT_SUMS", real == Real::Float)
            .option("EPILOGUE", epilogue.is_some(), "-epilogue")
            .pieces(WORD_CODEC.into_iter().filter(|_| real == Real::Wide))
            .pieces(epilogue.into_iter().flat_map(|function| function.pieces.clone()))
            .pieces([glsl!("lib/finished.glsl")])
            .longer(epilogue.map_or(0, |function| function.instructions.saturating_mul(results as u32)))
    }
}
