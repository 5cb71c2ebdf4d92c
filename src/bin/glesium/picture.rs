//! PNG and JPEG files.

use std::fs;
use std::io::{self, Cursor};
use std::path::Path;

use glesium::{Device, MAX_ELEMENTS, Tensor};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::console;
use crate::failure::{Failure, Outcome};
use crate::whole_file::WholeFile;

const MAX_FILE_BYTES: u64 = 1 << 30;
/// Deflate gives at most 1032 bytes for one, and a pixel takes at least a bit. JPEG packs fewer.
const MOST_PIXELS_IN_A_BYTE: u64 = 1032 * 8;
const JPEG_QUALITY: u8 = 95;

pub struct Picture {
    /// Height, width and channels, once it is turned.
    pub shape: [usize; 3],
    bytes: Vec<u8>,
    /// What the file's Exif data asks for, if that is to be done.
    turn: Orientation,
}

/// Reads a command's pictures. Flatten it into the command's `Args`.
#[derive(clap::Args)]
pub struct PictureReader {
    /// Turn a photo upright first, as its Exif data says
    #[arg(long)]
    exif_turn: bool,
}

/// Whether a file is named as a picture.
pub fn is_picture(path: &Path) -> bool {
    matches!(ImageFormat::from_path(path), Ok(ImageFormat::Png | ImageFormat::Jpeg))
}

impl PictureReader {
    /// The contents give the format, whatever the extension says.
    pub fn read(&self, path: &Path) -> Outcome<Picture> {
        let contents = fs::metadata(path).and_then(|file| match file.len() {
            _ if !file.is_file() => Err(io::Error::other("it is not a regular file")),
            ..=MAX_FILE_BYTES => fs::read(path),
            _ => Err(io::Error::other("it is past the limit of 1 GiB")),
        });
        let contents = contents.map_err(|error| Failure::Other(format!("cannot read {}: {error}", path.display())))?;
        let mut picture = Picture::decode(&contents, path).map_err(|cause| Failure::in_file(path, cause))?;
        if !self.exif_turn
            && std::mem::replace(&mut picture.turn, Orientation::NoTransforms) != Orientation::NoTransforms
        {
            let path = path.display();
            console::note(format_args!(
                "{path}: the pixels are taken as stored, without the Exif turn; add --exif-turn for it"
            ));
        }
        if steps(picture.turn).0 % 2 != 0 {
            picture.shape.swap(0, 1);
        }
        Ok(picture)
    }
}

/// Quarter turns counterclockwise, and whether left and right then change places.
fn steps(turn: Orientation) -> (i32, bool) {
    match turn {
        Orientation::NoTransforms => (0, false),
        Orientation::FlipHorizontal => (0, true),
        Orientation::Rotate270 => (1, false),
        Orientation::Rotate270FlipH => (1, true),
        Orientation::Rotate180 => (2, false),
        Orientation::FlipVertical => (2, true),
        Orientation::Rotate90 => (3, false),
        Orientation::Rotate90FlipH => (3, true),
    }
}

impl Picture {
    fn decode(contents: &[u8], path: &Path) -> Result<Self, String> {
        let format = match image::guess_format(contents) {
            Ok(ImageFormat::Jpeg) if !jpeg_is_whole(contents) => {
                return Err("the JPEG data ends early; copy the file again".into());
            }
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
            _ => return Err("it is neither PNG nor JPEG; convert it to one of them".into()),
        };
        let damaged = |error: ImageError| format!("it is damaged, or too large to decode: {error}");
        let mut decoder = ImageReader::with_format(Cursor::new(contents), format).into_decoder().map_err(damaged)?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let (pixels, channels) = (u64::from(width) * u64::from(height), color.channel_count());
        if pixels.saturating_mul(channels.into()) > MAX_ELEMENTS as u64 {
            return Err(format!(
                "{width}×{height} pixels of {channels} channels are past the limit of {MAX_ELEMENTS} elements; \
                 cut the image into parts"
            ));
        }
        if pixels > contents.len() as u64 * MOST_PIXELS_IN_A_BYTE {
            return Err(format!("it is damaged: {} bytes cannot hold {width}×{height} pixels", contents.len()));
        }
        let turn = decoder.orientation().unwrap_or(Orientation::NoTransforms);

        let mut bytes = bytemuck::allocation::try_zeroed_vec(decoder.total_bytes() as usize)
            .map_err(|()| format!("there is no memory for its {width}×{height} pixels"))?;
        decoder.read_image(&mut bytes).map_err(damaged)?;
        if color.bytes_per_pixel() != channels {
            console::note(format_args!("{}: 16-bit channels are rounded to 8 bits", path.display()));
            let rounded = |pair: &[u8]| ((u32::from(u16::from_ne_bytes([pair[0], pair[1]])) + 128) / 257) as u8;
            bytes = bytes.chunks_exact(2).map(rounded).collect();
        }
        Ok(Self { shape: [height as usize, width as usize, channels.into()], bytes, turn })
    }

    pub fn has_alpha(&self) -> bool {
        self.shape[2] % 2 == 0
    }

    pub fn upload(self, device: &Device) -> Outcome<Tensor> {
        let ((turns, is_mirrored), [height, width, channels]) = (steps(self.turn), self.shape);
        let stored = if turns % 2 == 0 { self.shape } else { [width, height, channels] };
        let turned = device.tensor(stored, &self.bytes)?.quarter_turns(turns)?;
        Ok(if is_mirrored { turned.flip(1)? } else { turned })
    }
}

/// Whether an end marker follows the first scan. The decoder would make up whatever is missing.
fn jpeg_is_whole(mut rest: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    loop {
        rest = match *rest {
            [0xFF, START_OF_SCAN, ..] => return rest.windows(2).any(|marker| marker == [0xFF, 0xD9]),
            // A segment is skipped whole, as it may hold a thumbnail with markers of its own.
            [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ..] => &rest[1..],
            [] => return false,
        };
    }
}

/// A place that was found to take a picture.
pub struct PictureFile {
    file: WholeFile,
    is_jpeg: bool,
}

impl PictureFile {
    /// Refuses an unusable path or extension. Call it before the work.
    pub fn check(path: &Path) -> Outcome<Self> {
        match ImageFormat::from_path(path) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => {
                Ok(Self { file: WholeFile::check(path)?, is_jpeg: format == ImageFormat::Jpeg })
            }
            _ => Err(Failure::WrongCall(format!("{}: the name must end in .png, .jpg or .jpeg", path.display()))),
        }
    }

    /// Refuses a shape that the file cannot hold.
    pub fn check_shape(&self, shape: &[usize]) -> Outcome {
        if !matches!(shape, [_, _] | [_, _, ..=4]) || shape.contains(&0) {
            return Err(Failure::WrongCall(format!(
                "the result is {}, and a picture is height × width × 1 to 4 channels; write a .npy file",
                crate::array::Shape(shape)
            )));
        }
        if self.is_jpeg && matches!(shape, [_, _, 2 | 4]) {
            return Err(Failure::WrongCall("the image has alpha, and JPEG holds none; write a .png file".into()));
        }
        Ok(())
    }

    pub fn write(&self, tensor: &Tensor) -> Outcome {
        let image = tensor.to_image()?;
        self.file.write(|out| {
            let written = if self.is_jpeg {
                image.write_with_encoder(JpegEncoder::new_with_quality(out, JPEG_QUALITY))
            } else {
                image.write_with_encoder(PngEncoder::new(out))
            };
            written.map_err(io::Error::other)
        })
    }
}
