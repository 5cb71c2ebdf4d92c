//! `glesium blur`, `resize`, `warp`, `erode` and `dilate`.

use std::path::PathBuf;

use glesium::{DeviceInfo, Edge, ResizeFilter, Tensor};
use serde::Serialize;

use crate::failure::Outcome;
use crate::globals::Globals;
use crate::picture::{PictureFile, PictureReader};
use crate::{console, parse, progress};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Blur an image, as SciPy's gaussian_filter does
    Blur(Blur),
    /// Resize an image, as Pillow does
    Resize(Resize),
    /// Move an image's pixels by an affine or a perspective matrix, as OpenCV does
    Warp(Warp),
    /// Take the least of each channel in a window around each pixel
    Erode(Window),
    /// Take the largest of each channel in a window around each pixel
    Dilate(Window),
}

#[derive(clap::Args)]
pub struct Warp {
    #[command(flatten)]
    files: Files,

    /// 6 or 9 numbers by rows, which lead from the source to the result
    #[arg(long, value_name = "A,B,C,...", value_parser = matrix, allow_hyphen_values = true)]
    // The full path keeps clap from reading this as a repeated flag.
    matrix: std::vec::Vec<f64>,

    /// The result's size, width first, as in 640x480
    #[arg(long, value_name = "WxH", value_parser = parse::image_size)]
    size: [usize; 2],

    /// What lies beyond the edges
    #[arg(long, value_name = "NAME", default_value_t = Edge::Zero, value_parser = parse::one_of(Edge::ALL))]
    edge: Edge,

    /// What alpha does to the colours
    #[arg(long, value_name = "NAME", value_enum, default_value_t = Alpha::Separate)]
    alpha: Alpha,
}

fn matrix(text: &str) -> Result<Vec<f64>, &'static str> {
    let numbers = text.split(',').map(|number| number.trim().parse().ok().filter(|number: &f64| number.is_finite()));
    let numbers = numbers.collect::<Option<Vec<_>>>().filter(|numbers| matches!(numbers.len(), 6 | 9));
    numbers.ok_or("expected 6 or 9 finite numbers with commas between them, such as 1,0,5,0,1,0")
}

#[derive(clap::Args)]
pub struct Window {
    #[command(flatten)]
    files: Files,

    /// The window, width first, as in 5x3
    #[arg(long, value_name = "WxH", value_parser = parse::image_size)]
    size: [usize; 2],
}

#[derive(clap::Args)]
pub struct Blur {
    #[command(flatten)]
    files: Files,

    /// The Gaussian's standard deviation, in pixels
    #[arg(long, value_name = "PIXELS", value_parser = parse::not_negative, allow_hyphen_values = true)]
    sigma: f32,

    /// What lies beyond the edges
    #[arg(long, value_name = "NAME", default_value_t, value_parser = parse::one_of(Edge::ALL))]
    edge: Edge,

    /// What alpha does to the colours
    #[arg(long, value_name = "NAME", value_enum, default_value_t = Alpha::Separate)]
    alpha: Alpha,
}

#[derive(clap::Args)]
pub struct Resize {
    #[command(flatten)]
    files: Files,

    /// The new size, width first, as in 640x480
    #[arg(long, value_name = "WxH", value_parser = parse::image_size)]
    size: [usize; 2],

    /// How pixels are weighed. Nearest, bilinear, bicubic and box are Pillow's
    #[arg(long, value_name = "NAME", default_value_t, value_parser = parse::one_of(ResizeFilter::ALL))]
    filter: ResizeFilter,

    /// What alpha does to the colours
    #[arg(long, value_name = "NAME", value_enum, default_value_t = Alpha::Weighted)]
    alpha: Alpha,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Alpha {
    /// Nothing: each channel is filtered alone
    Separate,
    /// A pixel counts as much as it is visible
    Weighted,
}

#[derive(clap::Args)]
struct Files {
    /// A PNG or JPEG file
    input: PathBuf,

    /// The .png or .jpg file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    reader: PictureReader,
}

#[derive(Serialize)]
struct Report<'a> {
    shape: &'a [usize],
    device: &'a DeviceInfo,
    output: String,
}

impl Command {
    pub fn run(self, globals: &Globals) -> Outcome {
        match self {
            Self::Blur(Blur { files, sigma, edge, alpha }) => {
                let weighs = |_: &[usize]| alpha == Alpha::Weighted && sigma > 0.0;
                files.filter(globals, "blurring", weighs, |image| image.blur(sigma, edge))
            }
            Self::Resize(Resize { files, size, filter, alpha }) => {
                let weighs = |old: &[usize]| alpha == Alpha::Weighted && filter != ResizeFilter::Nearest && old != size;
                files.filter(globals, "resizing", weighs, |image| image.resize(size, filter))
            }
            Self::Warp(Warp { files, matrix, size, edge, alpha }) => {
                files.filter(globals, "warping", |_| alpha == Alpha::Weighted, |image| image.warp(&matrix, size, edge))
            }
            Self::Erode(Window { files, size }) => {
                files.filter(globals, "eroding", |_| false, |image| image.erode(size))
            }
            Self::Dilate(Window { files, size }) => {
                files.filter(globals, "dilating", |_| false, |image| image.dilate(size))
            }
        }
    }
}

impl Files {
    /// `weighs` gets the height and width. Where no pixels are mixed, weighing them would only lose bits.
    fn filter(
        &self,
        globals: &Globals,
        label: &'static str,
        weighs: impl Fn(&[usize]) -> bool,
        filter: impl Fn(&Tensor) -> glesium::Result<Tensor>,
    ) -> Outcome {
        let output = PictureFile::check(&self.output)?;
        let picture = self.reader.read(&self.input)?;
        output.check_shape(&picture.shape)?;
        let weighted = picture.has_alpha() && weighs(&picture.shape[..2]);

        let device = globals.open_device()?;
        let mut image = picture.upload(&device)?;
        if weighted {
            image = image.premultiply_alpha()?;
        }
        image = progress::show(&device, label, || filter(&image))?;
        if weighted {
            image = image.unpremultiply_alpha()?;
        }
        output.write(&image)?;
        let report = Report { shape: image.shape(), device: device.info(), output: self.output.display().to_string() };
        if globals.json { console::print_json(&report) } else { Ok(()) }
    }
}
