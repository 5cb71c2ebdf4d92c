//! The one way from an operation and its arguments to results: recorded, drawn, or computed on the CPU.

use std::rc::Rc;

use super::recent::{MOST_PATCHES, MOST_UPLOADED, PlanRequest, RecentPlans};
use super::recording::Trace;
use super::{Data, Known, Place, Tensor};
use crate::caps::{Caps, Costs};
use crate::device::{Engine, Executable, Tile};
use crate::format::{Array, Coding, HostCells, Layout, Stored, View, check_half_range, element_count};
use crate::ops::Operation;
use crate::ops::image::plan_on_any_layout;
use crate::plan::{Builder, Plan, Role, Target, Upload, UploadKind};
use crate::{Device, ElementType, Result};

/// An operation's argument.
pub(crate) type Viewed<'a> = Array<&'a Rc<Data>>;

/// All of a tensor but its values.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spec {
    pub shape: Vec<usize>,
    pub element: ElementType,
    pub stored: Stored,
}

impl Spec {
    pub fn bytes(&self) -> usize {
        self.stored.layout.len * self.stored.coding.cell.size()
    }

    /// With the layout that `lay_out` gives on a GPU.
    pub fn laid_out(mut self, device: &Device, lay_out: impl FnOnce(&[usize], &Caps) -> Layout) -> Self {
        self.stored.layout = device.caps().map_or(self.stored.layout, |caps| lay_out(&self.shape, caps));
        self
    }

    /// A tensor of zeros, or of the values nearest to them.
    #[cfg(feature = "tflite")]
    pub fn zeros(&self, device: &Device) -> Result<Tensor> {
        let mut cells = HostCells::zeroed(self.stored.layout.len, self.stored.coding)?;
        if self.element == ElementType::F32 {
            cells.fill(|_| Ok(()))?;
        }
        let zeros = self.of(device, Data::upload(device, self.stored, cells.as_slice())?.place);
        Ok(zeros.knowing(|known| Known { range_is_given: true, ..known }))
    }

    pub fn of(&self, device: &Device, place: Place) -> Tensor {
        Tensor::new(device, &self.shape, self.element, Data::new(place, self.stored))
    }
}

/// An operation, planned for some arguments and results.
pub(super) struct Planned {
    pub plan: Rc<Plan>,
    /// For the plan's input slots after those of the arguments.
    pub uploads: Vec<Upload>,
    /// The arguments that go through plain half arithmetic, and what messages call them.
    pub narrowed: Vec<(usize, String)>,
}

/// Refuses arguments that are known to lie beyond half arithmetic.
pub(super) fn check_narrowed<'a>(narrowed: &[(usize, String)], argument: impl Fn(usize) -> &'a Data) -> Result<()> {
    narrowed
        .iter()
        .try_for_each(|(index, name)| argument(*index).known_ends().map_or(Ok(()), |ends| check_half_range(name, ends)))
}

/// Neighbouring views of the same data share their slots.
fn distinct<'a, 'b>(arguments: &'a [Viewed<'b>]) -> impl Iterator<Item = &'a [Viewed<'b>]> {
    arguments.chunk_by(|one, next| Rc::ptr_eq(one.data, next.data))
}

/// The width and height of an RGBA picture.
fn picture_size(shape: &[usize], element: ElementType) -> Option<[usize; 2]> {
    match (shape, element) {
        (&[height @ 1..=usize::MAX, width @ 1..=usize::MAX, 4], ElementType::U8) => Some([width, height]),
        _ => None,
    }
}

/// Deals out the tiles of a plan's output slots.
pub(super) fn deal(tiles: Vec<Tile>, results: &[Spec]) -> Vec<Place> {
    let mut tiles = tiles.into_iter();
    results.iter().map(|spec| Place::Tiles(tiles.by_ref().take(spec.stored.layout.tile_count()).collect())).collect()
}

impl Device {
    /// A tensor of `shape` as most are laid out, if it is within the limits.
    pub(crate) fn spec(&self, shape: &[usize], element: ElementType, coding: Coding) -> Result<Spec> {
        let stored = Stored { layout: Layout::flat(element_count(shape)?), coding };
        let picture = picture_size(shape, element).and_then(|size| Layout::for_picture(size, self.caps()?));
        let lay_out = |shape: &[usize], caps: &Caps| picture.unwrap_or_else(|| Layout::for_shape(shape, caps));
        Ok(Spec { shape: shape.to_vec(), element, stored }.laid_out(self, lay_out))
    }

    /// The same for a tensor that operations on images are likely to read next. A large RGBA picture is then a surface.
    pub(crate) fn picture_spec(&self, shape: &[usize], element: ElementType, coding: Coding) -> Result<Spec> {
        let mut spec = self.spec(shape, element, coding)?;
        if let Some((size, engine)) = picture_size(shape, element).zip(self.engine()) {
            // Any other operation needs room for a flat copy.
            let has_room = engine.pool.usage().limit.is_none_or(|limit| spec.bytes() <= limit / 8);
            let fits = size[0].max(size[1]) <= engine.caps.surface_side as usize;
            if fits && has_room && Layout::for_picture(size, &engine.caps).is_none() {
                spec.stored.layout = Layout::of_surface(size);
            }
        }
        Ok(spec)
    }

    /// The coding of results, unless a storage is asked for.
    pub(crate) fn coding_for(&self, element: ElementType) -> Coding {
        match element {
            ElementType::F32 => self.floating_coding(),
            ElementType::I32 | ElementType::U32 => Coding::WORD,
            ElementType::U8 => Coding::BYTES,
        }
    }

    pub(crate) fn apply(
        &self,
        operation: impl Operation + 'static,
        arguments: &[Viewed<'_>],
        result: Spec,
    ) -> Result<Tensor> {
        Ok(self.apply_all(Rc::new(operation), arguments, &[result])?.remove(0))
    }

    /// The results take over the arguments' checks, and may have overflowed if one of those may.
    pub(crate) fn apply_all(
        &self,
        operation: Rc<dyn Operation>,
        arguments: &[Viewed<'_>],
        results: &[Spec],
    ) -> Result<Vec<Tensor>> {
        let (monitor, bytes) = (self.monitor(), results.iter().map(Spec::bytes).fold(0, usize::saturating_add));
        // Before planning, which takes time for each tile.
        self.engine().map_or(Ok(()), |engine| engine.pool.reserve(bytes))?;
        monitor.check_cancelled()?;
        let places = match (Trace::among(arguments)?, self.engine()) {
            _ if bytes == 0 => {
                results.iter().map(|spec| Ok(Data::upload(self, spec.stored, &[])?.place)).collect::<Result<_>>()?
            }
            (Some(trace), _) => trace.add(operation, arguments, results),
            (None, Some(engine)) => deal(self.draw(engine, &*operation, arguments, results)?, results),
            (None, None) => self.compute(arguments, results, |arguments, results| {
                operation.compute(arguments, results, &|done| monitor.report(done))
            })?,
        };
        let may_overflow = arguments.iter().any(|argument| argument.data.known.get().may_overflow);
        let tensor = |(spec, place): (&Spec, Place)| {
            let tensor = spec.of(self, place).knowing(|known| Known { may_overflow, ..known });
            arguments.iter().for_each(|argument| tensor.inherit_checks(argument.data));
            tensor
        };
        Ok(results.iter().zip(places).map(tensor).collect())
    }

    /// Gives the tiles of all results.
    fn draw(
        &self,
        engine: &Engine,
        operation: &dyn Operation,
        arguments: &[Viewed<'_>],
        results: &[Spec],
    ) -> Result<Vec<Tile>> {
        let mut tiles: Vec<_> = distinct(arguments).flat_map(|same| same[0].data.tiles()).cloned().collect();
        let recent = self.caches().get::<RecentPlans>();
        let request = PlanRequest::new(operation, arguments, results).filter(|_| engine.pool.usage().limit.is_none());
        let mut upload = |uploads: &[Upload]| {
            tiles.extend(self.uploaded(engine, uploads)?.iter().flat_map(|data| data.tiles()).cloned());
            Result::Ok(())
        };
        if let Some(known) = request.as_ref().and_then(|request| recent.find(request)) {
            upload(&known.1)?;
            return known.0.run(engine, &engine.gl.enter()?, &tiles, self.monitor());
        }
        let Planned { plan, uploads, narrowed } = self.plan(engine, operation, arguments, results, 1)?;
        check_narrowed(&narrowed, |index| arguments[index].data)?;
        upload(&uploads)?;
        let is_short = plan.passes().map(|pass| pass.patches.len()).sum::<usize>() <= MOST_PATCHES
            && uploads.iter().all(|upload| matches!(upload.kind, UploadKind::Vertices))
            && uploads.iter().map(|upload| upload.cells.len()).sum::<usize>() <= MOST_UPLOADED;
        let gl = engine.gl.enter()?;
        let request = request.filter(|_| is_short && narrowed.is_empty());
        let linked = Rc::new((
            Executable::link(engine, &gl, plan, false)?,
            if request.is_some() { uploads } else { Vec::new() },
        ));
        request.into_iter().for_each(|request| recent.keep(request, Rc::clone(&linked)));
        linked.0.run(engine, &gl, &tiles, self.monitor())
    }

    pub(super) fn uploaded(&self, engine: &Engine, uploads: &[Upload]) -> Result<Vec<Rc<Data>>> {
        let upload = |&Upload { stored, ref cells, kind }: &Upload| {
            let tile = match kind {
                UploadKind::Tiles => return Data::upload(self, stored, cells).map(Rc::new),
                UploadKind::UniformBuffer => engine.staged(&Data::upload(self, stored, cells)?.tiles()[0])?,
                UploadKind::Vertices => engine.vertices(cells)?,
            };
            Ok(Rc::new(Data::new(Place::Tiles(vec![tile]), stored)))
        };
        uploads.iter().map(upload).collect()
    }

    /// Has `fill` compute `results` on the CPU device.
    pub(super) fn compute(
        &self,
        arguments: &[Viewed<'_>],
        results: &[Spec],
        fill: impl FnOnce(&[Array<&HostCells>], &mut [Array<HostCells>]) -> Result<()>,
    ) -> Result<Vec<Place>> {
        let arguments: Vec<_> =
            arguments.iter().filter_map(|argument| Some(argument.of(argument.data.host_cells()?))).collect();
        let blank =
            |spec: &Spec| Ok(Array::whole(HostCells::zeroed(spec.stored.layout.len, spec.stored.coding)?, &spec.shape));
        let mut results = results.iter().map(blank).collect::<Result<Vec<_>>>()?;
        self.monitor().report(0.0)?;
        fill(&arguments, &mut results)?;
        self.monitor().report(1.0)?;
        Ok(results.into_iter().map(|result| Place::Host(Rc::new(result.data))).collect())
    }

    /// Gives `plan` a builder for this GPU, whose shaders it compiles and tries.
    pub(crate) fn with_builder<T>(&self, engine: &Engine, plan: impl FnOnce(Builder<'_>) -> T) -> T {
        let (vet, tuned) =
            (&|program: &_| self.monitor().check_cancelled().and_then(|()| engine.vet(program)), &|class| {
                self.tuning().get(class)
            });
        let costs = self.tuning().costs().unwrap_or_else(|| Costs::assumed(&engine.caps));
        let target =
            Target { caps: &engine.caps, floating: self.floating_coding(), vet, tuned, costs, caches: self.caches() };
        plan(Builder::new(target, engine.pool.available()))
    }

    /// Plans for a part in `thrift` of the free memory.
    pub(super) fn plan(
        &self,
        engine: &Engine,
        operation: &dyn Operation,
        arguments: &[Viewed<'_>],
        results: &[Spec],
        thrift: usize,
    ) -> Result<Planned> {
        self.with_builder(engine, |mut builder| {
            let (caps, mut inputs) = (builder.caps, Vec::new());
            for same in distinct(arguments) {
                let grid = builder.plan.grid(caps, same[0].data.layout, same[0].data.coding, Role::Input);
                inputs.extend(same.iter().map(|argument| argument.of(grid.clone())));
            }
            let output = |Spec { shape, stored, .. }: &Spec| {
                Array::whole(builder.plan.grid(caps, stored.layout, stored.coding, Role::Output), shape)
            };
            let outputs: Vec<_> = results.iter().map(output).collect();
            builder.available = builder.available.saturating_sub(builder.plan.output_bytes()) / thrift;
            plan_on_any_layout(operation, &mut builder, &inputs, &outputs)?;
            builder.vet()?;
            let argument = |(slot, name): &(_, String)| {
                Some((inputs.iter().position(|input| input.data.tiles.first() == Some(slot))?, name.clone()))
            };
            let narrowed = builder.plan.narrowed.iter().filter_map(argument).collect();
            Ok(Planned { uploads: builder.uploads, plan: Rc::new(builder.plan), narrowed })
        })
    }

    /// Runs a small or preparatory step without reporting its progress.
    pub(super) fn quietly<T>(&self, work: impl FnOnce() -> T) -> T {
        self.monitor().part(0.0, 0.0, work)
    }
}

impl Tensor {
    pub(crate) fn whole(&self) -> Viewed<'_> {
        Array::whole(&self.data, &self.shape)
    }

    pub(crate) fn viewed(&self, view: View) -> Viewed<'_> {
        Array { data: &self.data, view }
    }

    pub(crate) fn spec(&self) -> Spec {
        Spec { shape: self.shape.clone(), element: self.element, stored: self.data.stored() }
    }

    pub(crate) fn known(&self) -> Known {
        self.data.known.get()
    }

    /// Changes what is known of the values of this tensor and its clones.
    pub(crate) fn knowing(self, change: impl FnOnce(Known) -> Known) -> Self {
        self.data.known.set(change(self.known()));
        self
    }

    pub(crate) fn at_most(self, magnitude: Option<f64>) -> Self {
        self.knowing(|known| Known { magnitude, ..known })
    }

    /// Marks the output of a kernel or an operator.
    pub(super) fn of_kernel(self) -> Self {
        let gave_up_range = self.device.caps().is_some_and(Caps::gives_up_range);
        self.unless_it_overflowed(gave_up_range)
    }

    /// Has a read warn of what looks like an overflow, if there `may` be one.
    pub(crate) fn unless_it_overflowed(self, may: bool) -> Self {
        let may = may && self.element == ElementType::F32;
        self.knowing(|known| Known { may_overflow: known.may_overflow || may, ..known })
    }
}
