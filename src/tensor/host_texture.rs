//! Pictures from and to the textures and framebuffers of the host's context.

use std::num::NonZeroU32;
use std::rc::Rc;

use super::{Data, Known, Place, Tensor};
use crate::caps::Caps;
use crate::device::{Engine, Tile};
use crate::format::{Cell, Coding, Layout, Stored, TexelType, View, element_count};
use crate::gl::{Current, Object, Origin};
use crate::ops::host_texture::{RGBA, Spread, pieces, resample_program};
use crate::plan::{Allocation, Area, Quad};
use crate::{Device, ElementType, Error, ErrorKind, Result, Storage, ValueRange};

/// Describes a texture of the host's context, for [`Device::wrap_texture`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct HostTexture {
    name: u32,
    size: [u32; 2],
    origin: Origin,
    transform: Option<[f32; 16]>,
}

impl HostTexture {
    /// A `GL_TEXTURE_2D` of 8-bit RGBA. Unless it gets a transform, `size` must be its own width and height.
    pub fn new(name: u32, size: [u32; 2]) -> Self {
        Self { name, size, origin: Origin::HostTexture, transform: None }
    }

    /// A `GL_TEXTURE_EXTERNAL_OES`, such as a camera's frame, to be sampled at any width and height.
    pub fn external(name: u32, size: [u32; 2]) -> Self {
        Self { origin: Origin::HostExternalTexture, ..Self::new(name, size) }
    }

    /// Samples where `matrix` takes `(s, t, 0, 1)`. Its columns come first, as Android's
    /// `SurfaceTexture.getTransformMatrix` gives them.
    pub fn transform(self, matrix: [f32; 16]) -> Self {
        Self { transform: Some(matrix), ..self }
    }

    fn is_plain(&self) -> bool {
        self.origin == Origin::HostTexture && self.transform.is_none()
    }

    /// Checks it against GL, and tells whether its texels can serve as a tensor's as they are.
    fn inspect(&self, gl: &Current<'_>, source: &Object) -> Result<bool> {
        match gl.describe_texture(source)?.filter(|_| self.is_plain()) {
            Some(found) if found.size != self.size => Err(Error::invalid(format!(
                "texture {} measures {:?}, not {:?}; give its own size",
                self.name, found.size, self.size
            ))),
            Some(found) => Ok(found.is_rgba8),
            None => Ok(self.is_plain()),
        }
    }
}

/// Whether shaders address a texture of this size exactly, with four elements in each texel.
fn is_addressable([width, height]: [u32; 2], caps: &Caps) -> bool {
    let row = width as usize * RGBA;
    let side = caps.side as usize;
    caps.texture_size([width, height]) == [width, height]
        && height <= caps.side
        && row <= if caps.half() { side } else { RGBA * side }
        && row * height as usize <= side * side
}

fn pixel_coding(element: ElementType) -> Result<Coding> {
    match element {
        ElementType::U8 => Ok(Coding::BYTES),
        ElementType::F32 => Ok(Coding::new(Cell::Unorm8, ValueRange::new(0.0, 1.0)?)),
        _ => Err(Error::new(ErrorKind::TypeMismatch, format!("a picture cannot hold {element}; use u8 or f32"))),
    }
}

fn byte_texture(size: [u32; 2]) -> Allocation {
    Allocation::Texture { texel: TexelType::Bytes, size }
}

fn resample(
    engine: &Engine,
    gl: &Current<'_>,
    [source, target]: [&Object; 2],
    viewport: ([i32; 2], [u32; 2]),
    quads: &[Quad],
) -> Result<()> {
    let program = resample_program(source.origin.is_external());
    engine.draw_quads(gl, &program, [source, target], viewport, quads)
}

impl Device {
    fn attached_engine(&self) -> Result<&Engine> {
        self.engine().filter(|engine| engine.gl.is_borrowed()).ok_or_else(|| {
            let message = "this device is not in the host's context, so it shares no textures; open one with `attach`";
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// The host's texture as a tensor of `[height, width, 4]`, with GL's row 0 first: `U8` from 0 to 255,
    /// or `F32` from 0 to 1.
    ///
    /// A plain texture is read where it lies, so leave it alone until the tensor and its clones are
    /// dropped. Writing to the tensor never changes it. An external or transformed texture, or one that the
    /// device cannot address, is first sampled by one pass on the GPU.
    ///
    /// # Errors
    /// If the device is not [attached](crate::DeviceBuilder::attach), or `texture` does not describe one of its context.
    pub fn wrap_texture(&self, texture: HostTexture, element: ElementType) -> Result<Tensor> {
        let engine = self.attached_engine()?;
        let len = pixel_coding(element)
            .and_then(|_| element_count(&[texture.size[1] as usize, texture.size[0] as usize, RGBA]))?;
        let name = NonZeroU32::new(texture.name).filter(|_| len > 0);
        let name =
            name.ok_or_else(|| Error::invalid("a texture's name and sides cannot be zero; create and fill it first"))?;
        if texture.transform.is_some_and(|matrix| matrix.iter().any(|entry| !entry.is_finite())) {
            return Err(Error::invalid("the transform holds NaN or an infinity; give 16 finite numbers"));
        }
        let source = Object::of_host(texture.origin, name, byte_texture(texture.size));
        let lies_plainly = texture.inspect(&engine.gl.enter()?, &source)?;
        self.tensor_of_texture(&engine.pool.borrow_from_host(source), lies_plainly, texture.transform.as_ref(), element)
    }

    /// A texture as a tensor: in place if it `lies_plainly` and can be addressed, and otherwise sampled through `transform`.
    pub(super) fn tensor_of_texture(
        &self,
        source: &Tile,
        lies_plainly: bool,
        transform: Option<&[f32; 16]>,
        element: ElementType,
    ) -> Result<Tensor> {
        let (engine, coding, picture) =
            (self.engine().expect("only a GPU has textures"), pixel_coding(element)?, source.allocation.size());
        let shape = [picture[1] as usize, picture[0] as usize, RGBA];
        let layout = self.picture_spec(&shape, element, coding)?.stored.layout;
        let (tiles, layout) = if lies_plainly && is_addressable(picture, &engine.caps) {
            (
                vec![Rc::clone(source)],
                Layout { len: layout.len, pitch: shape[1] * RGBA, tile_rows: engine.caps.side as usize },
            )
        } else if lies_plainly && element == ElementType::U8 && picture[0].max(picture[1]) <= engine.caps.surface_side {
            (vec![Rc::clone(source)], Layout::of_surface([shape[1], shape[0]]))
        } else {
            let tiles = engine.allocate(layout, coding.cell)?;
            let gl = engine.gl.enter()?;
            for (index, tile) in tiles.iter().enumerate() {
                let size = tile.allocation.size();
                let quad = |[in_tile, in_picture]: [Area; 2]| Quad::new(in_tile, in_picture, transform);
                let quads: Vec<_> = pieces(layout, index, size, picture).into_iter().map(quad).collect();
                resample(engine, &gl, [source, tile], ([0, 0], size), &quads)?;
            }
            (tiles, layout)
        };
        let tensor = Tensor::new(self, &shape, element, Data::new(Place::Tiles(tiles), Stored { layout, coding }));
        Ok(tensor.knowing(|known| Known { range_is_given: element == ElementType::F32, ..known }))
    }
}

/// RGBA bytes in the tiles of any layout.
struct Picture {
    data: Rc<Data>,
    size: [u32; 2],
}

impl Picture {
    fn pieces(&self, tile: usize) -> Vec<[Area; 2]> {
        pieces(self.data.layout, tile, self.data.tiles()[tile].allocation.size(), self.size)
    }

    /// Fills a texture of the picture's size.
    fn assemble(&self, engine: &Engine, gl: &Current<'_>, target: &Object) -> Result<()> {
        self.data.tiles().iter().enumerate().try_for_each(|(index, tile)| {
            let quad = |[in_tile, in_picture]: [Area; 2]| Quad::new(in_picture, in_tile, None);
            let quads: Vec<_> = self.pieces(index).into_iter().map(quad).collect();
            resample(engine, gl, [tile, target], ([0, 0], self.size), &quads)
        })
    }
}

impl Tensor {
    /// Returns the name of a new `GL_TEXTURE_2D` of 8-bit RGBA that holds this picture. It is the host's to delete.
    ///
    /// A picture is `[height, width]` or `[height, width, channels]` with 1 (grey), 3 or 4 channels, of `u8`,
    /// or of `f32` that is clamped to 0 to 1. Alpha is opaque unless given.
    ///
    /// # Errors
    /// If the device is not [attached](crate::DeviceBuilder::attach), or this is not a picture that fits one texture, or it holds NaN.
    pub fn to_texture(&self) -> Result<u32> {
        let engine = self.device.attached_engine()?;
        let picture = self.picture()?;
        let gl = engine.gl.enter()?;
        gl.check_picture_size(picture.size)?;
        let texture = gl.create(byte_texture(picture.size))?;
        match picture.assemble(engine, &gl, &texture) {
            Ok(()) => Ok(gl.hand_over(texture)),
            Err(error) => {
                gl.delete(texture);
                Err(error)
            }
        }
    }

    /// Stretches this [picture](Self::to_texture) over `size` pixels of the host's framebuffer, from `at` on.
    /// Framebuffer 0 is the window's. It takes the nearest pixel, and does not blend.
    ///
    /// # Errors
    /// As for `to_texture`, and if `framebuffer` is not a complete one of the context.
    pub fn draw(&self, framebuffer: u32, at: [i32; 2], size: [u32; 2]) -> Result<()> {
        let engine = self.device.attached_engine()?;
        let picture = self.picture()?;
        let gl = engine.gl.enter()?;
        gl.check_picture_size(size)?;
        let (name, tiles) = (NonZeroU32::new(framebuffer), picture.data.tiles());
        if let Some(name) = name {
            gl.check_framebuffer(name, tiles.iter().map(|tile| &***tile))?;
        }
        // Pieces stretched one by one could round differently at their seams.
        let (source, area) = match (tiles, &picture.pieces(0)[..]) {
            ([tile], &[[in_tile, _]]) => (Rc::clone(tile), in_tile),
            _ => {
                gl.check_picture_size(picture.size)?;
                let whole = engine.pool.lease(&gl, byte_texture(picture.size))?;
                picture.assemble(engine, &gl, &whole)?;
                (whole, Area::WHOLE)
            }
        };
        let target = Object::of_host(Origin::HostFramebuffer(name), NonZeroU32::MAX, byte_texture(size));
        resample(engine, &gl, [&source, &target], (at, size), &[Quad::new(Area::WHOLE, area, None)])
    }

    /// Fills a texture of this picture's size.
    pub(super) fn draw_into(&self, target: &Tile) -> Result<()> {
        let (engine, picture, size) =
            (self.device.engine().expect("only a GPU has textures"), self.picture()?, target.allocation.size());
        if picture.size != size {
            return Err(Error::shapes(
                "writing a shared image",
                &self.shape,
                &[size[1] as usize, size[0] as usize],
                "give it the second's sides",
            ));
        }
        if picture.data.tiles().iter().any(|tile| Rc::ptr_eq(tile, target)) {
            return Ok(());
        }
        picture.assemble(engine, &engine.gl.enter()?, target)
    }

    fn picture(&self) -> Result<Picture> {
        self.pass_checks("to_texture, or draw,")?;
        let coding = pixel_coding(self.element)?;
        let (height, width, channels) = match self.shape()[usize::from(self.shape.len() == 4 && self.shape[0] == 1)..] {
            [height @ (1..), width @ (1..)] => (height, width, 1),
            [height @ (1..), width @ (1..), channels @ (1 | 3 | 4)] => (height, width, channels),
            _ => {
                let message = format!(
                    "shape {:?} is not a picture; reshape it to [height, width] or [height, width, 1, 3 or 4]",
                    self.shape
                );
                return Err(Error::new(ErrorKind::ShapeMismatch, message));
            }
        };
        let bytes = if self.data.coding == coding {
            self.clone()
        } else {
            self.to_storage(Storage::Unorm8.with_range(coding.range))?
        };
        let (pixels, spread) = (
            bytes.viewed(View::whole(&[height, width, channels])),
            self.device.spec(&[height, width, RGBA], self.element, coding),
        );
        let data =
            if channels == RGBA { Rc::clone(&bytes.data) } else { self.device.apply(Spread, &[pixels], spread?)?.data };
        Ok(Picture { data, size: [width as u32, height as u32] })
    }
}
