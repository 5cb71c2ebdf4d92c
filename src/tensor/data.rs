//! What clones of a tensor share: the cells, and what the host knows about their values.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::check::Check;
use super::float_copy::FloatCopy;
use super::recording::Trace;
use crate::device::Tile;
use crate::format::{Coding, Extent, HostCells, Layout, Stored};
use crate::ops::network::constant::Constant;
use crate::{Device, Result};

#[derive(Clone)]
pub(crate) enum Place {
    Host(Rc<HostCells>),
    Tiles(Vec<Tile>),
    /// The value with this number in a recording that is being made.
    Traced(Rc<Trace>, usize),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Known {
    /// Whether a fixed-point range was given, and so outlives an overwrite.
    pub range_is_given: bool,
    /// Whether these floats come from a kernel or a layer that gave up range, so that they may have overflowed.
    pub may_overflow: bool,
    /// A bound on the absolute values, as the tensor's element type reads them, if all are known to be finite.
    pub magnitude: Option<f64>,
    /// The least and greatest value, if they came from the host.
    pub extent: Option<Extent>,
}

impl Known {
    pub fn with_extent(self, extent: Extent) -> Self {
        Self {
            extent: Some(extent),
            magnitude: Some(extent.magnitude()).filter(|magnitude| magnitude.is_finite()),
            ..self
        }
    }
}

pub(crate) struct Data {
    pub place: Place,
    pub layout: Layout,
    pub coding: Coding,
    pub known: Cell<Known>,
    /// What must hold before the values may be read.
    pub checks: RefCell<Vec<Check>>,
    pub float_copies: RefCell<Vec<FloatCopy>>,
    /// Its values on the host, once a convolution has needed them there.
    pub constant: OnceCell<Rc<Constant>>,
}

impl Data {
    pub fn new(place: Place, Stored { layout, coding }: Stored) -> Self {
        let known = Known { magnitude: coding.cell.is_fixed().then(|| coding.range.magnitude()), ..Known::default() };
        Self {
            place,
            layout,
            coding,
            known: Cell::new(known),
            checks: RefCell::default(),
            float_copies: RefCell::default(),
            constant: OnceCell::new(),
        }
    }

    /// Copies `cells` to the device.
    pub fn upload(device: &Device, stored @ Stored { layout, coding }: Stored, cells: &[u8]) -> Result<Self> {
        let Some(engine) = device.engine() else {
            let mut own = HostCells::zeroed(layout.len, coding)?;
            own.as_mut_slice().copy_from_slice(cells);
            return Ok(Self::new(Place::Host(Rc::new(own)), stored));
        };
        let tiles = engine.allocate(layout, coding.cell)?;
        engine.upload(&tiles, layout, coding.cell, cells)?;
        Ok(Self::new(Place::Tiles(tiles), stored))
    }

    pub fn stored(&self) -> Stored {
        Stored { layout: self.layout, coding: self.coding }
    }

    pub fn bytes(&self) -> usize {
        let copies: usize =
            self.float_copies.borrow().iter().flat_map(|(_, sections)| sections).map(|section| section.bytes()).sum();
        match &self.place {
            Place::Tiles(tiles) => copies + tiles.iter().map(|tile| tile.allocation.bytes()).sum::<usize>(),
            Place::Host(_) | Place::Traced(..) => self.layout.len * self.coding.cell.size(),
        }
    }

    /// Empty unless it is on a GPU.
    pub fn tiles(&self) -> &[Tile] {
        if let Place::Tiles(tiles) = &self.place { tiles } else { &[] }
    }

    pub fn host_cells(&self) -> Option<&HostCells> {
        if let Place::Host(cells) = &self.place { Some(cells) } else { None }
    }

    /// Its least and greatest values, if they are known without a pass over it.
    pub fn known_ends(&self) -> Option<[f32; 2]> {
        let (Known { extent, range_is_given, .. }, range) = (self.known.get(), self.coding.range);
        let from_data = (self.coding.cell.is_fixed() && !range_is_given).then_some([range.min(), range.max()]);
        extent.map(|extent| [extent.min, extent.max]).or(from_data)
    }
}
