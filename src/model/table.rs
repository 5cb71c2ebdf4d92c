//! FlatBuffers tables. Each access goes through the crate's verifier, so no read needs `unsafe`.

use flatbuffers::{InvalidFlatbuffer, Verifier, VerifierOptions, field_index_to_field_offset};

use crate::{Error, Result};

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the model is damaged: {cause}; copy or convert it again"))
}

/// A little-endian number.
pub(super) trait Scalar: Sized {
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! scalar {
    ($($type:ty),+) => {$(
        impl Scalar for $type {
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(std::array::from_fn(|index| bytes[index]))
            }
        }
    )+};
}

scalar!(u8, i8, u16, i16, u32, i32, u64, i64, f32);

pub(super) fn scalars<T: Scalar>(bytes: &[u8]) -> impl ExactSizeIterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(T::read)
}

fn verified<T>(
    file: &[u8],
    check: impl FnOnce(&mut Verifier) -> std::result::Result<T, InvalidFlatbuffer>,
) -> Result<T> {
    check(&mut Verifier::new(&VerifierOptions::default(), file)).map_err(|fault| match fault {
        InvalidFlatbuffer::RangeOutOfBounds { range, .. } => {
            damaged(format_args!("it refers to byte {} and has only {}, so it may be cut short", range.end, file.len()))
        }
        _ => damaged("an offset in it is misaligned, or leads outside it"),
    })
}

/// Where the offset at `position` leads.
fn follow(file: &[u8], position: usize) -> Result<usize> {
    verified(file, |verifier| Ok(position.saturating_add(verifier.get_uoffset(position)? as usize)))
}

/// A table that is left out has the default in every field. `schema` names the fields.
#[derive(Clone, Copy, Default)]
pub(super) struct Table<'a> {
    file: &'a [u8],
    position: Option<usize>,
}

impl<'a> Table<'a> {
    pub fn root(file: &'a [u8]) -> Result<Self> {
        Ok(Self { file, position: Some(follow(file, 0)?) })
    }

    pub fn has(&self, field: u16) -> Result<bool> {
        Ok(self.find(field)?.is_some())
    }

    pub fn scalar<T: Scalar>(&self, field: u16, default: T) -> Result<T> {
        let Some(position) = self.find(field)? else { return Ok(default) };
        self.bytes(position, size_of::<T>()).map(T::read)
    }

    pub fn flag(&self, field: u16) -> Result<bool> {
        Ok(self.scalar(field, 0u8)? != 0)
    }

    pub fn table(&self, field: u16) -> Result<Self> {
        Ok(Self { file: self.file, position: self.target(field)? })
    }

    /// The bytes of a string, or of a vector whose elements have this size.
    pub fn vector(&self, field: u16, element_size: usize) -> Result<&'a [u8]> {
        let Some(position) = self.target(field)? else { return Ok(&[]) };
        let len = verified(self.file, |verifier| verifier.get_uoffset(position))? as usize;
        self.bytes(position + 4, len.saturating_mul(element_size))
    }

    pub fn numbers<T: Scalar>(&self, field: u16) -> Result<impl ExactSizeIterator<Item = T> + use<'a, T>> {
        self.vector(field, size_of::<T>()).map(scalars)
    }

    pub fn tables(&self, field: u16) -> Result<Tables<'a>> {
        let len = self.vector(field, 4)?.len() / 4;
        Ok(Tables { file: self.file, first: self.target(field)?.map_or(0, |position| position + 4), len })
    }

    /// Any bytes of the file.
    pub fn bytes(&self, start: usize, len: usize) -> Result<&'a [u8]> {
        verified(self.file, |verifier| verifier.range_in_buffer(start, len))?;
        Ok(&self.file[start..][..len])
    }

    fn find(&self, field: u16) -> Result<Option<usize>> {
        let Some(position) = self.position else { return Ok(None) };
        verified(self.file, |verifier| verifier.visit_table(position)?.deref(field_index_to_field_offset(field)))
    }

    fn target(&self, field: u16) -> Result<Option<usize>> {
        self.find(field)?.map(|position| follow(self.file, position)).transpose()
    }
}

/// A vector of tables.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    file: &'a [u8],
    first: usize,
    pub len: usize,
}

impl<'a> Tables<'a> {
    pub fn iter(self, what: &'static str) -> impl Iterator<Item = Result<Table<'a>>> {
        (0..self.len).map(move |index| self.get(index, what))
    }

    /// `what` names an element, for the message.
    pub fn get(&self, index: usize, what: &str) -> Result<Table<'a>> {
        if index >= self.len {
            return Err(damaged(format_args!("it refers to {what} {index} and has only {}", self.len)));
        }
        Ok(Table { file: self.file, position: Some(follow(self.file, self.first + 4 * index)?) })
    }
}
