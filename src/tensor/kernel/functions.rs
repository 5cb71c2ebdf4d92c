//! Reduction and compaction by a function that the user wrote as a kernel.

use super::{Derived, Kernel};
use crate::signature::listed;
use crate::{Argument, Error, ErrorKind, Result, Tensor};

impl Tensor {
    /// Combines all elements into one, with a kernel of the form `T kernel(T a, T b)`.
    ///
    /// The function must be associative, and need not be commutative: `a` always comes from before `b`.
    /// If `T` is a vector, the last axis holds its components. `arguments` are for any further parameters.
    ///
    /// ```
    /// use glesium::{Device, Kernel};
    ///
    /// let gpu = Device::new()?;
    /// // An element (m, c) is the map x → m·x + c, and this applies one map after the other.
    /// let then = Kernel::new(&gpu, "ivec2 kernel(ivec2 f, ivec2 g) { return ivec2(f.x * g.x, f.y * g.x + g.y); }")?;
    /// let maps = gpu.tensor([3, 2], &[2, 1, 3, 0, 1, 5])?;
    /// assert_eq!(maps.reduce_by(&then, &[])?.to_vec::<i32>()?, [6, 8]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the kernel has another form, if there is no element, and as for [`KernelCall::run`](crate::KernelCall::run).
    pub fn reduce_by(&self, combine: &Kernel, arguments: &[Argument<'_>]) -> Result<Self> {
        let step = combine.derived(Derived::Pairs)?;
        let (axes, components) = self.axes_and_components(&step)?;
        let flat = self.reshape([&[axes.iter().product()], components].concat())?;
        flat.reduce_axis_by(combine, arguments, 0)
    }

    /// As [`reduce_by`](Self::reduce_by), along one axis, which the result lacks.
    ///
    /// # Errors
    /// As for `reduce_by`, and if the axis is missing or holds the components.
    pub fn reduce_axis_by(&self, combine: &Kernel, arguments: &[Argument<'_>], axis: usize) -> Result<Self> {
        let step = combine.derived(Derived::Pairs)?;
        let (axes, components) = self.axes_and_components(&step)?;
        let Some((before, [length, after @ ..])) = axes.split_at_checked(axis) else {
            return Err(Error::invalid(format!(
                "the elements have shape {axes:?}, which has no axis {axis}; axes count from 0"
            )));
        };
        if *length == 0 {
            return Err(Error::invalid("there is no element to combine, and the function has no first value; add one"));
        }
        let [outer, inner] = [before, after].map(|axes| axes.iter().product());
        let (mut level, mut done) = (self.reshape([&[outer, *length, inner], components].concat())?, 0.0);
        loop {
            let half = level.shape[1].div_ceil(2);
            let share = if half == 1 { 1.0 - done } else { (1.0 - done) / 2.0 };
            let halve = || level.through(&step, &[outer, half, inner], arguments);
            (level, done) = (self.device.monitor().part(done, share, halve)?, done + share);
            if half == 1 {
                return level.reshape([before, after, components].concat());
            }
        }
    }

    /// Keeps, in order, the elements for which a kernel of the form `bool kernel(T x)` is true.
    ///
    /// If `T` is a vector, the last axis holds its components, and the other axes are taken as one.
    /// `thread.x` is the element's index, and `arguments` are for any further parameters.
    ///
    /// ```
    /// use glesium::{Device, Kernel};
    ///
    /// let gpu = Device::new()?;
    /// let above = Kernel::new(&gpu, "bool kernel(float x, float limit) { return x > limit; }")?;
    /// let readings = gpu.tensor([4], &[0.5, 3.0, -1.0, 2.5])?;
    /// assert_eq!(readings.compact_by(&above, &[2.0.into()])?.to_vec::<f32>()?, [3.0, 2.5]);
    /// # Ok::<(), glesium::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the kernel has another form, and as for [`KernelCall::run`](crate::KernelCall::run).
    pub fn compact_by(&self, predicate: &Kernel, arguments: &[Argument<'_>]) -> Result<Self> {
        self.judged(predicate, arguments, Self::compact)
    }

    /// As [`compact_by`](Self::compact_by), and also gives the index of each element that was kept.
    ///
    /// # Errors
    /// As for `compact_by`.
    pub fn compact_by_with_indices(&self, predicate: &Kernel, arguments: &[Argument<'_>]) -> Result<(Self, Self)> {
        self.judged(predicate, arguments, Self::compact_with_indices)
    }

    /// Gives `compact` the elements along one axis, and their mask.
    fn judged<T>(
        &self,
        predicate: &Kernel,
        arguments: &[Argument<'_>],
        compact: fn(&Self, &Self) -> Result<T>,
    ) -> Result<T> {
        self.check_readable("compact_by")?;
        let (judge, monitor) = (predicate.derived(Derived::Mask)?, self.device.monitor());
        let (axes, components) = self.axes_and_components(&judge)?;
        let length = [axes.iter().product()];
        let elements = self.reshape([&length, components].concat())?;
        let mask = monitor.part(0.0, 0.25, || elements.through(&judge, &length, arguments))?;
        monitor.part(0.25, 0.75, || compact(&elements, &mask))
    }

    /// Its shape, cut before the axis that holds the components of the wrapper's first parameter, if it has any.
    fn axes_and_components(&self, wrapper: &Kernel) -> Result<(&[usize], &[usize])> {
        let width = wrapper.parameters()[0].components;
        if width > 1 && self.shape.last() != Some(&width) {
            let message = format!(
                "the kernel's elements have {width} components, and shape {:?} does not end in that; reshape the tensor",
                self.shape
            );
            return Err(Error::new(ErrorKind::ShapeMismatch, message));
        }
        Ok(self.shape.split_at(self.shape.len() - usize::from(width > 1)))
    }

    /// Runs `wrapper` with this tensor before the user's own arguments.
    fn through(&self, wrapper: &Kernel, shape: &[usize], arguments: &[Argument<'_>]) -> Result<Self> {
        let further = &wrapper.parameters()[1..];
        if arguments.len() != further.len() {
            return Err(Error::invalid(format!(
                "after its elements the kernel takes ({}), and was given {} arguments; give one for each",
                listed(further),
                arguments.len()
            )));
        }
        wrapper.run(shape, &[&[self.into()], arguments].concat())
    }
}
