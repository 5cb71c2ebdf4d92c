//! Joins nodes with their readers. Each operation says what it can take in; this only offers it.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::ids;
use crate::ops::{Node, Pattern};

/// One node that does the work of several.
pub(super) struct Fusion {
    pub node: Node,
    /// Their positions.
    pub parts: BTreeSet<usize>,
}

/// `reader` with the view that `copy` takes in place of its result.
fn reading_through(copy: &Node, reader: &Node) -> Option<Node> {
    let (source, result, mut reader) = (&copy.arguments[0], copy.results[0].data, reader.clone());
    for (index, argument) in reader.arguments.iter_mut().enumerate().filter(|(_, argument)| argument.data == result) {
        let view =
            argument.view.after(&source.view).filter(|view| view.len() > 0 && reader.operation.reads(index, view))?;
        (argument.data, argument.view) = (source.data, view);
    }
    Some(reader)
}

/// Groups for `nodes`, in an order in which they can run. The `kept` values stay results of their own.
pub(super) fn fuse(nodes: &[&Node], kept: &HashSet<usize>) -> Vec<Fusion> {
    // From the last node back, so that all readers of a value are settled before it is.
    let (mut groups, mut readers): (Vec<Fusion>, HashMap<usize, BTreeSet<usize>>) = Default::default();
    for (position, &node) in nodes.iter().enumerate().rev() {
        let result = node.results[0].data;
        let mut takers = readers
            .remove(&result.id)
            .filter(|_| node.results.len() == 1 && !kept.contains(&result.id))
            .unwrap_or_default();
        let is_view = matches!(node.operation.pattern(), Pattern::Copy)
            && node.arguments[0].data.stored.coding == result.stored.coding;
        let take_in = |&group: &usize| match (is_view, takers.len()) {
            (true, _) => reading_through(node, &groups[group].node),
            (false, 1) => node.operation.join(node, &groups[group].node),
            (false, _) => None,
        };
        match takers.iter().map(take_in).collect::<Option<Vec<_>>>().filter(|joined| !joined.is_empty()) {
            Some(joined) => {
                for (&group, node) in takers.iter().zip(joined) {
                    groups[group].node = node;
                    groups[group].parts.insert(position);
                }
            }
            None => {
                takers = [groups.len()].into();
                groups.push(Fusion { node: node.clone(), parts: [position].into() });
            }
        }
        ids(&node.arguments).for_each(|id| readers.entry(id).or_default().extend(&takers));
    }
    groups.reverse();
    groups
}
