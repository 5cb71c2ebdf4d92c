//! The plans of the latest plain calls. A loop that repeats a short operation would otherwise spend its time planning.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Spec, Viewed};
use crate::device::Executable;
use crate::format::{Array, Stored};
use crate::ops::Operation;
use crate::plan::Upload;

const MOST_PLANS: usize = 16;
/// A longer plan takes host memory, and its draws outlast its planning.
pub(super) const MOST_PATCHES: usize = 512;

/// The bytes of a plan's meshes. They are kept on the host and uploaded for each call, so that a plan holds no GPU memory.
pub(super) const MOST_UPLOADED: usize = 1 << 15;

type Linked = Rc<(Executable, Vec<Upload>)>;

/// All that a plan depends on, on one device with no memory limit.
#[derive(PartialEq)]
pub(super) struct PlanRequest {
    options: String,
    /// Each with whether it shares its data with the one before.
    arguments: Vec<Array<(Stored, bool)>>,
    results: Vec<Spec>,
}

impl PlanRequest {
    pub fn new(operation: &dyn Operation, arguments: &[Viewed<'_>], results: &[Spec]) -> Option<Self> {
        let repeats = |at: usize| at > 0 && Rc::ptr_eq(arguments[at - 1].data, arguments[at].data);
        let stored = (0..arguments.len()).map(|at| arguments[at].of((arguments[at].data.stored(), repeats(at))));
        Some(Self { options: operation.options()?, arguments: stored.collect(), results: results.to_vec() })
    }
}

/// The latest is at the end.
#[derive(Default)]
pub(super) struct RecentPlans(pub RefCell<Vec<(PlanRequest, Linked)>>);

impl RecentPlans {
    pub fn find(&self, request: &PlanRequest) -> Option<Linked> {
        let mut plans = self.0.borrow_mut();
        let at = plans.iter().rposition(|(known, _)| known == request)?;
        plans[at..].rotate_left(1);
        plans.last().map(|(_, executable)| Rc::clone(executable))
    }

    pub fn keep(&self, request: PlanRequest, executable: Linked) {
        let mut plans = self.0.borrow_mut();
        if plans.len() == MOST_PLANS {
            plans.remove(0);
        }
        plans.push((request, executable));
    }
}
