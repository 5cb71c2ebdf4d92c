//! Takes the comments out of a GLSL file at compile time, since every app would carry them and every driver skip them.

/// The first `N` bytes of `text` without its comments and with tabs for indents, and how many there are in all.
/// Every line keeps its number.
pub(crate) const fn compacted<const N: usize>(text: &str) -> ([u8; N], usize) {
    let (mut rest, mut kept, mut len, mut in_comment) = (text.as_bytes(), [0; N], 0, false);
    while let [first, after @ ..] = rest {
        in_comment = *first != b'\n' && (in_comment || matches!(rest, [b'/', b'/', ..]));
        let byte;
        (byte, rest) = match rest {
            [b' ', b' ', b' ', b' ', after @ ..] => (b'\t', after),
            _ => (*first, after),
        };
        if !in_comment {
            if len < N {
                kept[len] = byte;
            }
            len += 1;
        }
    }
    (kept, len)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_comments_and_indents_change() {
        let (bytes, len) = super::compacted::<32>("// a / b\nf() {\n    x / y; // z\n}");
        assert_eq!(&bytes[..len], b"\nf() {\n\tx / y; \n}");
    }
}
