//! When each slot of a plan is in use, and the memory that follows from that.

use std::collections::{BTreeMap, HashMap};

use super::{Allocation, Mark, Plan, Role, Slot, SlotInfo, Step};
use crate::caps::Caps;
use crate::order::sort_by_rank;

/// A tiling GPU stores all of a target at each pass, so there a texture is at most this many times what a slot asks for.
const MOST_WASTE: usize = 4;

/// The events of some steps, in order.
pub(crate) struct Liveness(pub Vec<Event>);

/// A slot that is not an input comes into use, or a scratch slot goes out of it.
#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub step: usize,
    pub slot: Slot,
    pub ends: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    /// The most that is in use at once, which is all that the plan needs.
    pub at_once: usize,
    /// What it takes when nothing is freed, and a texture is reused only at the same size.
    pub pooled: usize,
}

/// Textures of one size that are used together, as the targets of one pass must be.
struct Bundle {
    allocation: Allocation,
    /// Where they are in the list of all.
    textures: std::ops::Range<usize>,
    /// The last step of each use, by its first.
    uses: BTreeMap<usize, usize>,
    /// Whether one of those needs this very size.
    is_exact: bool,
}

/// The least texture that serves for both.
fn covering(one: Allocation, other: Allocation) -> Option<Allocation> {
    match (one, other) {
        (Allocation::Texture { texel, size }, Allocation::Texture { texel: same, size: more }) if texel == same => {
            Some(Allocation::Texture { texel, size: [0, 1].map(|axis| size[axis].max(more[axis])) })
        }
        _ => (one == other).then_some(one),
    }
}

impl Liveness {
    /// Of the steps since `mark`, and the slots that were added since.
    pub fn new(plan: &Plan, mark: Mark) -> Self {
        let (mut last_uses, mut events) = (vec![None; plan.slots.len() - mark.slots], Vec::new());
        for (step, slots) in (mark.steps..).zip(plan.steps[mark.steps..].iter().map(Step::slots)) {
            for slot in slots.filter(|slot| slot.0 >= mark.slots && plan.slots[slot.0].role != Role::Input) {
                if last_uses[slot.0 - mark.slots].replace(step).is_none() {
                    events.push(Event { step, slot, ends: false });
                }
            }
        }
        let scratch = (mark.slots..).zip(last_uses).filter(|&(slot, _)| plan.slots[slot].role == Role::Scratch);
        events.extend(scratch.filter_map(|(slot, last)| Some(Event { step: last?, slot: Slot(slot), ends: true })));
        sort_by_rank(&mut events, |event| 2 * event.step as u64 + u64::from(event.ends));
        Self(events)
    }

    pub fn footprint(&self, plan: &Plan) -> Footprint {
        let mut idle: HashMap<Allocation, usize> = HashMap::new();
        let (mut live, mut bytes) = (0usize, Footprint::default());
        for &Event { slot, ends, .. } in &self.0 {
            let allocation = plan.slots[slot.0].allocation;
            match (ends, idle.entry(allocation).or_default()) {
                (true, count) => *count += 1,
                (false, 0) => bytes.pooled = bytes.pooled.saturating_add(allocation.bytes()),
                (false, count) => *count -= 1,
            }
            live = if ends { live.saturating_sub(allocation.bytes()) } else { live.saturating_add(allocation.bytes()) };
            bytes.at_once = bytes.at_once.max(live);
        }
        bytes
    }

    /// Shares textures between scratch slots of any sizes. Gives the textures, and the one of each slot.
    ///
    /// The largest slots are placed first, each in the texture that is free for its steps and must grow least.
    pub fn share(&self, plan: &Plan, caps: &Caps) -> (Vec<Allocation>, Vec<Option<usize>>) {
        let mut spans = vec![[0; 2]; plan.slots.len()];
        self.0.iter().for_each(|event| spans[event.slot.0][usize::from(event.ends)] = event.step);
        let several = plan.passes().map(|pass| &pass.targets[..]).filter(|targets| targets.len() > 1);
        let together: HashMap<_, _> = several.flat_map(|all| all.iter().map(move |&slot| (slot, all))).collect();
        let mut slots = Vec::from_iter(self.0.iter().filter(|event| event.ends).map(|event| &event.slot));
        // The largest first.
        sort_by_rank(&mut slots, |slot| !(plan.slots[slot.0].allocation.bytes() as u64));
        let (mut bundles, mut homes) = (Vec::<Bundle>::new(), vec![None; plan.slots.len()]);
        for slot in slots.into_iter().filter(|slot| together.get(slot).is_none_or(|all| all[0] == **slot)) {
            let members = together.get(slot).copied().unwrap_or(std::slice::from_ref(slot));
            let ends = members.iter().flat_map(|member| spans[member.0]);
            let (first, last) = (ends.clone().min().unwrap_or(0), ends.max().unwrap_or(0));
            let SlotInfo { allocation: wanted, is_exact: is_particular, .. } = plan.slots[slot.0];
            let offer = |(index, Bundle { allocation, textures, uses, is_exact }): (usize, &Bundle)| {
                let is_free = uses.range(..=last).next_back().is_none_or(|(_, &end)| end < first);
                let grown = covering(*allocation, wanted).filter(|_| is_free && textures.len() == members.len())?;
                let growth = grown.bytes() - allocation.bytes();
                let wastes = caps.tiles() && grown.bytes() > MOST_WASTE * wanted.bytes();
                let misfits = (*is_exact && growth > 0) || (is_particular && grown != wanted);
                (growth < wanted.bytes() && !wastes && !misfits).then_some((growth, grown.bytes(), index, grown))
            };
            let (.., index, allocation) = bundles.iter().enumerate().filter_map(offer).min().unwrap_or_else(|| {
                let start = bundles.last().map_or(0, |last| last.textures.end);
                bundles.push(Bundle {
                    allocation: wanted,
                    textures: start..start + members.len(),
                    uses: BTreeMap::new(),
                    is_exact: false,
                });
                (0, 0, bundles.len() - 1, wanted)
            });
            bundles[index].allocation = allocation;
            bundles[index].is_exact |= is_particular;
            bundles[index].uses.insert(first, last);
            members.iter().zip(bundles[index].textures.clone()).for_each(|(member, home)| homes[member.0] = Some(home));
        }
        (bundles.iter().flat_map(|bundle| bundle.textures.clone().map(|_| bundle.allocation)).collect(), homes)
    }
}
