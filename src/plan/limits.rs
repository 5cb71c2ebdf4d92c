//! Holds passes to a device's limits, which a software driver under a profile would not.

use std::fmt;

use super::{Feed, Pass};
use crate::caps::Caps;
use crate::{Error, ErrorKind, Result};

/// The vertex shader passes a position and the patch's parameters, and that of a mesh two more.
const VARYINGS: [usize; 2] = [2, 4];

/// A limit of the device that a pass goes beyond. It displays as what the pass needs.
pub(crate) struct Shortfall {
    what: &'static str,
    needed: usize,
    limit: u32,
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}, and the device has {}", self.needed, self.what, self.limit)
    }
}

impl Pass {
    pub fn check_limits(&self, caps: &Caps) -> Result<()> {
        let Some(shortfall) = self.shortfall(caps) else { return Ok(()) };
        let message =
            format!("shader {} needs {shortfall}; split the work into smaller operations", self.program.shader.name);
        Err(Error::new(ErrorKind::Shader, message))
    }
    pub fn shortfall(&self, caps: &Caps) -> Option<Shortfall> {
        let shader = &self.program.shader;
        let (host_feed, buffer_feed) = match self.feed {
            Feed::None => (0, 0),
            Feed::Host { len, .. } => (len, 0),
            Feed::Buffer { len, .. } => (0, len),
        };
        let components: usize = self.uniforms.iter().map(|uniform| uniform.len).sum();
        // Two inverse sizes pack into one vector, and the float codec adds a scalar.
        let uniform_vectors = components.div_ceil(4) + (self.textures.len() + 1).div_ceil(2) + host_feed;
        let needs = [
            ("uniform vectors", uniform_vectors, caps.uniform_vectors),
            ("uniform block vectors", buffer_feed, caps.uniform_block_vectors),
            ("samplers", self.textures.len(), caps.samplers),
            ("varyings", VARYINGS[usize::from(self.mesh.is_some())], caps.varyings),
            ("render targets", self.targets.len(), caps.draw_buffers),
            ("instructions", shader.instructions as usize, caps.instructions.unwrap_or(u32::MAX)),
            ("loop iterations", shader.loop_iterations as usize, caps.loop_iterations),
            ("blended float targets", usize::from(self.blend), u32::from(caps.float_blending)),
        ];
        let passed = needs.into_iter().find(|&(_, needed, limit)| needed as u64 > u64::from(limit));
        passed.map(|(what, needed, limit)| Shortfall { what, needed, limit })
    }
}
