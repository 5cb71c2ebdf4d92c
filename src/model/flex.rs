//! The options of a custom operator: a FlexBuffer map of numbers. The `flexbuffers` crate has no verifier, and panics on damaged bytes.

const INT: u8 = 1;
const UINT: u8 = 2;
const FLOAT: u8 = 3;
const MAP: u8 = 9;
const BOOL: u8 = 26;

struct Bytes<'a>(&'a [u8]);

impl Bytes<'_> {
    fn word(&self, at: usize, width: usize) -> Option<u64> {
        let bytes = self.0.get(at..at.checked_add(width)?).filter(|_| matches!(width, 1 | 2 | 4 | 8))?;
        Some(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    fn size(&self, at: usize, width: usize) -> Option<usize> {
        self.word(at, width)?.try_into().ok()
    }

    /// Offsets lead backwards.
    fn follow(&self, at: usize, width: usize) -> Option<usize> {
        at.checked_sub(self.size(at, width)?)
    }
}

/// The number or flag of this name. `None` if there is none, or the bytes are damaged.
pub(super) fn number(options: &[u8], name: &str) -> Option<f32> {
    // The root comes last, before its type and its width. A type's two low bits give the width of what it leads to.
    let (&[.., packed_type, root_width], bytes) = (options, Bytes(options)) else { return None };
    let (root, width) = ((options.len() - 2).checked_sub(root_width.into())?, 1 << (packed_type & 3));
    let values = bytes.follow(root, root_width.into()).filter(|_| packed_type >> 2 == MAP)?;
    // Before its values, a map has the offset of its keys, their width, and their number.
    let head = values.checked_sub(3 * width)?;
    let (keys, key_width) = (bytes.follow(head, width)?, bytes.size(head + width, width).filter(|&width| width <= 8)?);
    let count = bytes.size(head + 2 * width, width).filter(|&count| count <= options.len() / width)?;
    let is_wanted = |index: usize| {
        let key = options.get(bytes.follow(keys.checked_add(index.checked_mul(key_width)?)?, key_width)?..)?;
        Some(key.strip_prefix(name.as_bytes())?.first() == Some(&0))
    };
    let index = (0..count).find(|&index| is_wanted(index) == Some(true))?;
    let (word, unused_bits) = (bytes.word(values + index * width, width)?, 64 - 8 * width);
    match (options.get(values + count * width + index)? >> 2, width) {
        (INT, _) => Some(((word << unused_bits) as i64 >> unused_bits) as f32),
        (UINT | BOOL, _) => Some(word as f32),
        (FLOAT, 4) => Some(f32::from_bits(word as u32)),
        (FLOAT, 8) => Some(f64::from_bits(word) as f32),
        _ => None,
    }
}
