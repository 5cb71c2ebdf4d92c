//! Checks that must wait for the GPU. A plain call waits; a recording leaves them to whoever reads its results.

use std::rc::Rc;

use super::{Data, Place, Tensor};
use crate::{Error, ErrorKind, Reduction, Result};

/// Results that are fed back into a recording gather its checks. Beyond this many, those alike are merged.
const MOST_CHECKS: usize = 64;

/// Reads a witness, and fails if that shows a fault.
pub(super) type Verdict = Rc<dyn Fn(&Tensor) -> Result<()>>;

#[derive(Clone)]
pub(crate) struct Check {
    /// One number. Of two, the greater is the worse, and NaN is the worst.
    pub(super) witness: Tensor,
    pub(super) verdict: Verdict,
}

impl Tensor {
    pub(crate) fn is_traced(&self) -> bool {
        matches!(self.data.place, Place::Traced(..))
    }

    /// Refuses a tensor that has no values yet, for an `operation` that must read some back.
    pub(super) fn check_readable(&self, operation: &str) -> Result<()> {
        if !self.is_traced() {
            return Ok(());
        }
        let message = format!(
            "{operation} must read from the device, which a recording cannot; do it before, or on the recording's results"
        );
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// This tensor, if `verdict` finds no fault in the one element of `witness`.
    pub(super) fn provided<T: crate::Element>(
        self,
        witness: Self,
        verdict: impl Fn(T) -> Result<()> + 'static,
    ) -> Result<Self> {
        let verdict: Verdict = Rc::new(move |witness| verdict(witness.to_vec()?[0]));
        if !witness.is_traced() {
            return verdict(&witness).map(|()| self);
        }
        self.data.checks.borrow_mut().push(Check { witness, verdict });
        Ok(self)
    }

    pub(super) fn inherit_checks(&self, from: &Data) {
        let mut own = self.data.checks.borrow_mut();
        for check in from.checks.borrow().iter() {
            if !own.iter().any(|known| Rc::ptr_eq(&known.witness.data, &check.witness.data)) {
                own.push(check.clone());
            }
        }
    }

    /// `taken` if the one byte of this tensor is set, and otherwise `other`. Only the checks of the one that is chosen can fail.
    #[cfg(feature = "tflite")]
    pub(crate) fn choose(&self, taken: &Self, other: &Self) -> Result<Self> {
        let bare = |tensor: &Self| {
            let same = tensor.reinterpreted(tensor.element);
            same.data.checks.take();
            same.knowing(|_| tensor.known())
        };
        let (condition, mut checks) = (bare(self).reshape([])?, self.data.checks.borrow().clone());
        for (side, is_taken) in [(taken, true), (other, false)] {
            for Check { witness, verdict } in side.data.checks.borrow().iter() {
                // No verdict faults a zero.
                let witness = bare(witness);
                let witness = if is_taken { condition.select(&witness, 0) } else { condition.select(0, &witness) }?;
                checks.push(Check { witness, verdict: Rc::clone(verdict) });
            }
        }
        let chosen = condition.select(&bare(taken), &bare(other))?;
        chosen.data.checks.replace(checks);
        Ok(chosen)
    }

    /// Waits for the checks that a recording left, before `operation` hands the values out.
    pub(super) fn pass_checks(&self, operation: &str) -> Result<()> {
        self.check_readable(operation)?;
        let checks = self.data.checks.borrow().clone();
        checks.iter().try_for_each(|check| (check.verdict)(&check.witness))?;
        self.data.checks.take();
        Ok(())
    }

    /// Keeps the checks few, on the GPU.
    pub(super) fn merge_checks(&self) -> Result<()> {
        let mut checks = self.data.checks.borrow().clone();
        if checks.len() <= MOST_CHECKS {
            return Ok(());
        }
        crate::order::sort_by_rank(&mut checks, |check| Rc::as_ptr(&check.verdict).addr() as u64);
        let worst = |alike: &[Check]| {
            let witnesses = alike.iter().map(|check| check.witness.reshape([1])).collect::<Result<Vec<_>>>()?;
            let worst = || Self::concat(&Vec::from_iter(&witnesses))?.reduce(Reduction::Max);
            let witness = if alike.len() == 1 { alike[0].witness.clone() } else { self.device.quietly(worst)? };
            Ok(Check { witness, verdict: Rc::clone(&alike[0].verdict) })
        };
        self.data.checks.replace(
            checks.chunk_by(|one, next| Rc::ptr_eq(&one.verdict, &next.verdict)).map(worst).collect::<Result<_>>()?,
        );
        Ok(())
    }
}
