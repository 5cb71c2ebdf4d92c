//! Holds plans to a device's limits, which a software driver under a profile would not.

use super::{Feed, Pass, Plan, Role};
use crate::caps::Caps;
use crate::{Error, ErrorKind, Result};

/// The vertex shader passes a position and the patch's parameters.
const VARYINGS: usize = 2;

impl Plan {
    pub fn check_limits(&self, caps: &Caps) -> Result<()> {
        let own = self.slots.iter().filter(|info| info.role != Role::Input);
        let longest = own.flat_map(|info| info.allocation.size()).max().unwrap_or(0);
        if longest > caps.side {
            return Err(Error::new(
                ErrorKind::LimitExceeded,
                format!(
                    "the operation needs a texture side of {longest}, and the device has {}; use smaller tensors",
                    caps.side
                ),
            ));
        }
        self.passes().try_for_each(|pass| check_pass(pass, caps))
    }
}

fn check_pass(pass: &Pass, caps: &Caps) -> Result<()> {
    let shader = &pass.program.shader;
    let (host_feed, buffer_feed) = match pass.feed {
        Feed::None => (0, 0),
        Feed::Host { len, .. } => (len, 0),
        Feed::Buffer { len, .. } => (0, len),
    };
    // Two inverse sizes pack into one vector, and the float codec adds a scalar.
    let uniform_vectors = pass.uniforms.len() + (pass.textures.len() + 1).div_ceil(2) + host_feed;
    let needs = [
        ("uniform vectors", uniform_vectors, caps.uniform_vectors),
        ("uniform block vectors", buffer_feed, caps.uniform_block_vectors),
        ("samplers", pass.textures.len(), caps.samplers),
        ("varyings", VARYINGS, caps.varyings),
        ("render targets", pass.targets.len(), caps.draw_buffers),
        ("instructions", shader.instructions as usize, caps.instructions.unwrap_or(u32::MAX)),
        ("loop iterations", shader.loop_iterations as usize, caps.loop_iterations),
        ("blended float targets", usize::from(pass.blend), u32::from(caps.float_blending)),
    ];
    match needs.iter().find(|(_, needed, limit)| *needed as u64 > u64::from(*limit)) {
        None => Ok(()),
        Some((what, needed, limit)) => Err(Error::new(
            ErrorKind::Shader,
            format!(
                "shader {} needs {needed} {what}, and the device has {limit}; split the work into smaller operations",
                shader.name()
            ),
        )),
    }
}
