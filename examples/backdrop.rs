//! Blurs the background of a video. Frames come from standard input and go to standard output as NV12, and all between is one recording.
//!
//! ```sh
//! ffmpeg -f v4l2 -video_size 640x480 -i /dev/video0 -pix_fmt yuyv422 -f rawvideo - |
//!     cargo run --release --example backdrop -- selfie_segmentation_landscape.tflite yuyv 640x480 |
//!     ffplay -f rawvideo -pixel_format nv12 -video_size 640x480 -
//! ```
//!
//! The model takes one RGB image from 0 to 1, and gives each pixel's chance of showing a person, as MediaPipe's selfie segmentation does.

use std::error::Error;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use glesium::{Device, Edge, ElementType, Model, ResizeFilter, Tensor, YuvColors, YuvLayout};

/// The blur's deviation, as a share of the frame's height.
const BLUR: f32 = 0.02;

fn main() -> ExitCode {
    match filter(&Vec::from_iter(std::env::args().skip(1))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn with_blurred_background(frame: &Tensor, layout: YuvLayout, model: &Model) -> glesium::Result<Tensor> {
    let image = frame.yuv_to_rgb(layout, YuvColors::Bt601, 4)?;
    let (size, input) = ([image.shape()[0], image.shape()[1]], &model.inputs()[0].shape);
    let small = image.resize([input[1], input[2]], ResizeFilter::BilinearAliased)?;
    let chances = model.run(&[&small.normalize(&[0.0; 3], &[255.0; 3])?])?;
    let mask = chances.mul(255)?.saturating_cast(ElementType::U8)?.resize(size, ResizeFilter::BilinearAliased)?;
    let background = image.blur(BLUR * size[0] as f32, Edge::Reflect)?;
    image.composite(&background, &mask)?.rgb_to_yuv(YuvLayout::Nv12, YuvColors::Bt601)
}

fn filter(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    const USAGE: &str = "usage: backdrop MODEL.tflite yuyv|nv12 WIDTHxHEIGHT <FRAMES >FRAMES";
    let [model, layout, size] = arguments else { return Err(USAGE.into()) };
    let (layout, (width, height)): (YuvLayout, _) = (layout.parse()?, size.split_once('x').ok_or(USAGE)?);
    let gpu = Device::new()?;
    let model = Model::load(&gpu, model)?;
    if !matches!(model.inputs()[0].shape[..], [1, _, _, 3]) {
        return Err("the model must take one RGB image".into());
    }

    let mut frame = gpu.full(layout.shape([height.parse()?, width.parse()?]), 0u8)?;
    let recording = gpu.record(&[&frame], |x| Ok(vec![with_blurred_background(&x[0], layout, &model)?]))?;
    eprintln!("{} draws a frame", recording.draws());

    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        match io::stdin().take(frame.len() as u64).read_to_end(&mut bytes)? {
            0 => return Ok(io::stdout().flush()?),
            read if read < frame.len() => return Err("the last frame ends early; check the layout and the size".into()),
            _ => frame.write(&bytes)?,
        }
        io::stdout().write_all(&recording.run(&[&frame])?.to_vec::<u8>()?)?;
    }
}
