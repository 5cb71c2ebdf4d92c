//! Plans a graph's nodes in order, and keeps track of where their values lie: flat, in planes, or both.

use std::collections::{HashMap, HashSet};

use super::fuse::{Fusion, fuse};
use super::ids;
use crate::Result;
use crate::format::{Array, Coding};
use crate::ops::image::plan_on_any_layout;
use crate::ops::network::Layer;
use crate::ops::network::planes::Atlas;
use crate::ops::{Node, Pattern, Value};
use crate::plan::{Builder, Grid, Step};

/// Each is by the id of a value.
#[derive(Default)]
pub(super) struct Places {
    grids: HashMap<usize, Grid>,
    atlases: HashMap<usize, Atlas>,
    /// The widest that a reader needs.
    borders: HashMap<usize, [usize; 2]>,
    outputs: HashSet<usize>,
}

impl Places {
    /// `ends` has the grids of the graph's inputs and `outputs`.
    pub fn plan(
        builder: &mut Builder<'_>,
        nodes: &[Node],
        ends: HashMap<usize, Grid>,
        outputs: HashSet<usize>,
    ) -> Result<()> {
        let mut places = Self { grids: ends, outputs: outputs.clone(), ..Self::default() };
        for node in nodes {
            if let Pattern::Layer(layer) = node.operation.pattern() {
                let border = places.borders.entry(node.arguments[0].data.id).or_default();
                *border = [0, 1].map(|axis| border[axis].max(layer.border()[axis]));
            }
        }
        places.plan_nodes(builder, &Vec::from_iter(nodes), &outputs)
    }

    /// The ladder of fallbacks, where a rung that fails leaves no place behind.
    fn first_of<R>(
        &mut self,
        builder: &mut Builder<'_>,
        rungs: impl IntoIterator<Item = R>,
        add: impl Fn(&mut Self, &mut Builder<'_>, R) -> Result<()>,
    ) -> Result<()> {
        let (slots, mut has_failed) = (builder.plan.slots.len(), false);
        builder.first_of(rungs, |builder, rung| {
            if std::mem::replace(&mut has_failed, true) {
                self.grids.retain(|_, grid| grid.tiles.iter().all(|tile| tile.0 < slots));
                self.atlases.retain(|_, atlas| atlas.slot.0 < slots);
            }
            add(self, builder, rung)
        })
    }

    /// `kept` are the values that must be there afterwards.
    fn plan_nodes(&mut self, builder: &mut Builder<'_>, nodes: &[&Node], kept: &HashSet<usize>) -> Result<()> {
        for Fusion { node, parts } in fuse(nodes, kept) {
            // What the device refuses as one shader is cut in two, and each half fused again.
            self.first_of(builder, [false, true].into_iter().take(parts.len()), |places, builder, splits| {
                if !splits {
                    return places.plan_node(builder, &node);
                }
                let parts: Vec<_> = parts.iter().map(|&part| nodes[part]).collect();
                let (first, second) = parts.split_at(parts.len() / 2);
                places.plan_nodes(builder, first, &second.iter().flat_map(|node| ids(&node.arguments)).collect())?;
                places.plan_nodes(builder, second, &ids(&node.results).collect())
            })?;
        }
        Ok(())
    }

    fn plan_node(&mut self, builder: &mut Builder<'_>, node: &Node) -> Result<()> {
        builder.start = builder.plan.steps.len();
        let on_planes = self.as_layer(builder, node).and_then(|(layer, arrays)| {
            let stored = Vec::from_iter(arrays.iter().map(|array| array.data.stored.coding));
            Some((layer.plane_codings(&stored, &arrays[arrays.len() - 1].view.shape, builder.caps)?, layer, arrays))
        });
        self.first_of(builder, on_planes.map(Some).into_iter().chain([None]), |places, builder, on_planes| {
            match on_planes {
                Some((codings, layer, arrays)) => places.plan_on_planes(builder, &layer, &arrays, &codings),
                None => places.plan_flat(builder, node),
            }
        })?;
        builder.plan.steps.extend(node.label.map(Step::Label));
        Ok(())
    }

    /// A node as a layer, with its arguments and its result. An elementwise one counts if it reads planes.
    fn as_layer(&self, builder: &Builder<'_>, node: &Node) -> Option<(Layer, Vec<Array<Value>>)> {
        if let Pattern::Layer(layer) = node.operation.pattern() {
            return Some((layer.clone(), [&node.arguments[..], &node.results].concat()));
        }
        let in_planes =
            |argument: &Array<Value>| Some(Array::whole(argument.data, &self.atlases.get(&argument.data.id)?.shape));
        let source = node.arguments.iter().find_map(in_planes)?;
        let (layer, skip) = Layer::identity(builder.caps.gives_up_bits()).followed_by(&source, node)?;
        let result = source.of(node.results[0].data);
        Some((layer, [source].into_iter().chain(skip).chain([result]).collect()))
    }

    fn plan_on_planes(
        &mut self,
        builder: &mut Builder<'_>,
        layer: &Layer,
        arrays: &[Array<Value>],
        codings: &[Coding],
    ) -> Result<()> {
        let (result, arguments) = arrays.split_last().expect("a layer has a result");
        let sources = arguments.iter().zip(codings).zip([layer.border(), [0; 2]]);
        let sources = sources.map(|((argument, &coding), border)| self.atlas(builder, argument, coding, border));
        let (sources, id) = (sources.collect::<Result<Vec<_>>>()?, result.data.id);
        let border = self.borders.get(&id).copied().unwrap_or_default();
        let atlas = layer.plan_on_planes(builder, &sources, (&result.view.shape, codings[sources.len()], border))?;
        if self.outputs.contains(&id) {
            atlas.unpack(builder, &result.of(self.grids[&id].clone()))?;
        }
        self.atlases.insert(id, atlas);
        Ok(())
    }

    fn plan_flat(&mut self, builder: &mut Builder<'_>, node: &Node) -> Result<()> {
        let arguments = node.arguments.iter().map(|argument| Ok(argument.of(self.grid(builder, argument.data)?)));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let results = node.results.iter().map(|result| Ok(result.of(self.grid(builder, result.data)?)));
        let results = results.collect::<Result<Vec<_>>>()?;
        plan_on_any_layout(&*node.operation, builder, &arguments, &results)
    }

    /// Where a value lies flat, or is to. One that is only in planes is copied there now.
    fn grid(&mut self, builder: &mut Builder<'_>, Value { id, stored }: Value) -> Result<Grid> {
        if let Some(grid) = self.grids.get(&id) {
            return Ok(grid.clone());
        }
        builder.check_room(stored.layout.tile_count())?;
        let grid = builder.scratch(stored.layout, stored.coding);
        self.atlases
            .get(&id)
            .map_or(Ok(()), |atlas| atlas.unpack(builder, &Array::whole(grid.clone(), &atlas.shape)))?;
        Ok(self.grids.entry(id).or_insert(grid).clone())
    }

    fn atlas(
        &mut self,
        builder: &mut Builder<'_>,
        image: &Array<Value>,
        coding: Coding,
        border: [usize; 2],
    ) -> Result<Atlas> {
        let (id, is_whole) = (image.data.id, image.view.is_whole(image.data.stored.layout.len));
        if let Some(atlas) =
            self.atlases.get(&id).filter(|atlas| is_whole && atlas.serves(&image.view.shape, coding, border))
        {
            return Ok(atlas.clone());
        }
        let (flat, widest) = (self.grid(builder, image.data)?, self.borders.get(&id).copied().unwrap_or_default());
        let atlas = Atlas::packed(builder, &image.of(flat), coding, [0, 1].map(|axis| widest[axis].max(border[axis])))?;
        if is_whole {
            self.atlases.entry(id).or_insert_with(|| atlas.clone());
        }
        Ok(atlas)
    }
}
