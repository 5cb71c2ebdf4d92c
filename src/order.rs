//! One sort for the planners' short lists. Each further instance of the standard one adds 5 kB to every app.

/// Sorts `items` by a whole number, keeping the order of those that share one.
pub(crate) fn sort_by_rank<T>(items: &mut Vec<T>, rank: impl Fn(&T) -> u64) {
    let mut places: Vec<_> = items.iter().map(rank).zip(0..).collect();
    sort(&mut places);
    let mut unsorted: Vec<_> = items.drain(..).map(Some).collect();
    items.extend(places.into_iter().filter_map(|(_, at)| unsorted[at].take()));
}

#[inline(never)]
fn sort(places: &mut [(u64, usize)]) {
    places.sort_unstable();
}
