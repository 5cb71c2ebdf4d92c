//! The host's side of `glsl/codec/compact.glsl`.

/// What a count of zero stands for. An unsigned value is held with this added.
pub(crate) const LEAST_COMPACT: f32 = 1.0 / 65_536.0;

/// The counts of a bounded value of one, and the largest such value.
pub(crate) const BOUNDED_UNIT: f32 = 42.0;
pub(crate) const MOST_BOUNDED: f32 = 6.0;

pub(super) fn bounded(value: f32) -> [u8; 2] {
    let counts = if value.is_nan() { 255.0 } else { value * BOUNDED_UNIT };
    [counts as u8, (counts.fract() * 255.0).round() as u8]
}

pub(super) fn from_bounded([first, second]: [u8; 2]) -> f32 {
    if first < 255 { (f32::from(first) + f32::from(second) / 255.0) / BOUNDED_UNIT } else { f32::NAN }
}

/// The count and the second byte of a size, with so many counts in an octave.
fn split(size: f32, in_octave: f32, lost: f32) -> [f32; 2] {
    let count = ((size / LEAST_COMPACT).log2() * in_octave - 0.125).floor().clamp(0.0, lost);
    [if size.is_nan() { lost } else { count }, ((size / joined(count, 0, in_octave) - 1.0) * in_octave * 255.0).round()]
}

fn joined(count: f32, second: u8, in_octave: f32) -> f32 {
    LEAST_COMPACT * (count / in_octave).exp2() * (1.0 + f32::from(second) / 255.0 / in_octave)
}

pub(super) fn signed(value: f32) -> [u8; 2] {
    let [count, second] = split(value.abs(), 4.0, 127.0);
    [(128.0 + count.copysign(value)) as u8, second as u8]
}

pub(super) fn from_signed([first, second]: [u8; 2]) -> f32 {
    let count = f32::from(first) - 128.0;
    if count.abs() < 127.0 { joined(count.abs(), second, 4.0) * count.clamp(-1.0, 1.0) } else { f32::NAN }
}

pub(super) fn unsigned(value: f32) -> [u8; 2] {
    split(value + LEAST_COMPACT, 8.0, 255.0).map(|byte| byte as u8)
}

pub(super) fn from_unsigned([first, second]: [u8; 2]) -> f32 {
    if first < 255 { joined(first.into(), second, 8.0) - LEAST_COMPACT } else { f32::NAN }
}
