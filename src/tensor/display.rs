//! Printing tensors, in the manner of NumPy.

use std::fmt;

use super::Tensor;
use crate::Result;
use crate::format::{Element, ElementType};

/// A tensor with more elements than this is shown by the ends of each axis.
const SHOWN_WHOLE: usize = 1000;
const EDGE: usize = 3;

/// Reads the tensor back. A precision, as in `{:.3}`, applies to floats. If the read fails, the error is shown.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision();
        let float = |value: f32| digits.map_or_else(|| format!("{value:?}"), |digits| format!("{value:.digits$}"));
        let text = match self.element {
            ElementType::F32 => self.text(float),
            ElementType::I32 => self.text(|value: i32| value.to_string()),
            ElementType::U32 => self.text(|value: u32| value.to_string()),
            ElementType::U8 => self.text(|value: u8| value.to_string()),
        };
        f.write_str(&text.unwrap_or_else(|error| format!("<unreadable tensor: {error}>")))
    }
}

impl Tensor {
    fn text<T: Element>(&self, show: impl Fn(T) -> String) -> Result<String> {
        if self.is_empty() {
            return Ok("[]".to_owned());
        }
        let values = self.to_vec::<T>()?;
        let shortened = values.len() > SHOWN_WHOLE;
        let mut width = 0;
        nested(&values, &self.shape, 0, shortened, &mut |value| {
            width = width.max(show(value).len());
            String::new()
        });
        Ok(nested(&values, &self.shape, 0, shortened, &mut |value| format!("{:>width$}", show(value))))
    }
}

fn nested<T: Copy>(
    values: &[T],
    shape: &[usize],
    depth: usize,
    shortened: bool,
    show: &mut dyn FnMut(T) -> String,
) -> String {
    let Some((&count, inner)) = shape.split_first() else { return show(values[0]) };
    let cut = shortened && count > 2 * EDGE;
    let indices: Vec<_> = if cut { (0..EDGE).chain(count - EDGE..count).collect() } else { (0..count).collect() };
    let len = values.len() / count;
    let mut parts: Vec<_> =
        indices.iter().map(|index| nested(&values[index * len..][..len], inner, depth + 1, shortened, show)).collect();
    if cut {
        parts.insert(EDGE, "...".to_owned());
    }
    let gap = if inner.is_empty() { " ".to_owned() } else { "\n".repeat(inner.len()) + &" ".repeat(depth + 1) };
    format!("[{}]", parts.join(&format!(",{gap}")))
}

/// Shows the shape and storage, and reads nothing back.
impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Tensor");
        fields.field("shape", &self.shape).field("element_type", &self.element).field("storage", &self.storage());
        fields.field("range", &self.range()).finish()
    }
}
