//! A recording's operations in order: fused and planned as one for a GPU, or run one by one on the CPU.

mod fuse;
mod places;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use self::places::Places;
use crate::Result;
use crate::format::{Array, HostCells, Stored};
use crate::ops::{Node, Operation, Progress, Value};
use crate::plan::{Builder, Grid};

/// Its arguments are its `inputs`, and its results its `outputs`, each of which one node gives.
#[derive(Default)]
pub(crate) struct Graph {
    pub inputs: Vec<Value>,
    pub nodes: Vec<Node>,
    pub outputs: Vec<Value>,
    values: usize,
}

fn ids(arrays: &[Array<Value>]) -> impl Iterator<Item = usize> {
    arrays.iter().map(|array| array.data.id)
}

impl Graph {
    pub fn value(&mut self, stored: Stored) -> Value {
        self.values += 1;
        Value { id: self.values - 1, stored }
    }

    /// Drops the nodes that no output depends on, and gives the values that are still read.
    pub fn prune(&mut self) -> HashSet<usize> {
        let mut needed: HashSet<_> = self.outputs.iter().map(|output| output.id).collect();
        self.nodes.reverse();
        self.nodes.retain(|node| {
            let is_needed = ids(&node.results).any(|id| needed.contains(&id));
            needed.extend(ids(&node.arguments).filter(|_| is_needed));
            is_needed
        });
        self.nodes.reverse();
        needed
    }

    /// As `compute`. `passed` hears the label of each node that is done.
    pub fn run(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
        passed: &dyn Fn(usize) -> Result<()>,
    ) -> Result<()> {
        let given: HashMap<_, _> =
            self.inputs.iter().zip(arguments).map(|(input, cells)| (input.id, cells.data)).collect();
        let reads =
            self.nodes.iter().enumerate().flat_map(|(index, node)| ids(&node.arguments).map(move |id| (id, index)));
        let last_uses: HashMap<_, _> = reads.chain(self.outputs.iter().map(|output| (output.id, usize::MAX))).collect();
        let mut computed: HashMap<usize, HostCells> = HashMap::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let report = |fraction: f64| report((index as f64 + fraction) / self.nodes.len() as f64);
            let cells = |argument: &Array<Value>| {
                argument.of(computed.get(&argument.data.id).unwrap_or_else(|| given[&argument.data.id]))
            };
            let blank = |result: &Array<Value>| {
                HostCells::zeroed(result.view.len(), result.data.stored.coding).map(|cells| result.of(cells))
            };
            let mut filled = node.results.iter().map(blank).collect::<Result<Vec<_>>>()?;
            node.operation.compute(&Vec::from_iter(node.arguments.iter().map(cells)), &mut filled, &report)?;
            computed.extend(ids(&node.results).zip(filled.into_iter().map(|result| result.data)));
            computed.retain(|id, _| last_uses.get(id).is_some_and(|&last| last > index));
            node.label.map_or(Ok(()), passed).and_then(|()| report(1.0))?;
        }
        for (output, result) in self.outputs.iter().zip(results) {
            result.data = computed.remove(&output.id).expect("a node gives each output");
        }
        Ok(())
    }
}

impl Operation for Graph {
    fn plan(&self, builder: &mut Builder<'_>, arguments: &[Array<Grid>], results: &[Array<Grid>]) -> Result<()> {
        let ends = self.inputs.iter().chain(&self.outputs).zip(arguments.iter().chain(results));
        let ends = ends.map(|(value, array)| (value.id, array.data.clone())).collect();
        Places::plan(builder, &self.nodes, ends, self.outputs.iter().map(|output| output.id).collect())
    }

    fn compute(
        &self,
        arguments: &[Array<&HostCells>],
        results: &mut [Array<HostCells>],
        report: Progress<'_>,
    ) -> Result<()> {
        self.run(arguments, results, report, &|_| Ok(()))
    }

    fn takes_surfaces(&self) -> bool {
        true
    }

    fn held_bytes(&self) -> usize {
        self.nodes.iter().map(|node| node.operation.held_bytes()).sum()
    }
}
