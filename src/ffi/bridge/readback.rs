//! Reads that are started now and collected later.

use super::call;
use super::data::{Output, check_type, with_element};
use super::failure::{Failure, Outcome, Status};
use super::handles::{Handle, Object};
use super::tensor::using;
use crate::{Element, Kept, Readback};

pub struct ReadbackObject(Kept<Box<dyn AnyReadback>>);

impl Object for ReadbackObject {
    const KIND: &str = "readback";
}

trait AnyReadback {
    fn is_ready(&mut self) -> Outcome<bool>;
    fn read_into(&mut self, out: Output) -> Outcome<()>;
}

/// Keeps its outcome, because a handle can be read again and a [`Readback`] cannot.
struct Repeatable<T: Element> {
    pending: Option<Readback<T>>,
    outcome: Outcome<Vec<T>>,
}

impl<T: Element> AnyReadback for Repeatable<T> {
    fn is_ready(&mut self) -> Outcome<bool> {
        Ok(self.pending.as_ref().map_or(Ok(true), Readback::is_ready)?)
    }

    fn read_into(&mut self, out: Output) -> Outcome<()> {
        check_type(out.element_type, T::TYPE)?;
        if let Some(pending) = self.pending.take() {
            self.outcome = pending.wait().map_err(Failure::from);
        }
        let values = self.outcome.as_ref().map_err(Failure::clone)?;
        (out.first(values.len())?.bytes).copy_from_slice(bytemuck::cast_slice(values));
        Ok(())
    }
}

pub fn start(tensor: Handle) -> Outcome<Handle> {
    using(tensor, |gpu, tensor| {
        let outcome = Failure::new(Status::Internal, "the read stopped halfway: start another");
        let readback: Box<dyn AnyReadback> = with_element!(tensor.element_type(), T => {
            let pending = Some(tensor.start_read::<T>()?);
            Box::new(Repeatable { pending, outcome: Err(outcome) })
        });
        gpu.add(ReadbackObject(gpu.keep(readback)))
    })
}

pub fn is_ready(readback: Handle) -> Outcome<bool> {
    call(readback, |gpu, ReadbackObject(kept)| gpu.lend(kept, |readback| readback.is_ready()))
}

pub fn read_into(readback: Handle, out: Output) -> Outcome<()> {
    call(readback, |gpu, ReadbackObject(kept)| gpu.lend(kept, |readback| readback.read_into(out)))
}
