//! Draws the boxes that an SSD detector finds in a photo. The photo is resized on the GPU, and its bytes go straight into the model.
//!
//! ```sh
//! cargo run --release --example detect -- ssd_mobilenet_v1.tflite PHOTO.jpg BOXES.png
//! ```
//!
//! The model takes one RGB image of uint8, and ends in `TFLite_Detection_PostProcess`. Its metadata names the classes.

use std::error::Error;
use std::process::ExitCode;

use glesium::{Device, Model, ResizeFilter};

const LEAST_SCORE: f32 = 0.5;
const LINE_WIDTH: usize = 3;
const COLORS: [[u8; 4]; 4] = [[255, 64, 64, 255], [64, 255, 64, 255], [64, 160, 255, 255], [255, 224, 0, 255]];

fn main() -> ExitCode {
    match detect(&Vec::from_iter(std::env::args().skip(1))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn detect(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let [model, photo, result] = arguments else { return Err("usage: detect MODEL.tflite PHOTO RESULT.png".into()) };
    let gpu = Device::new()?;
    let model = Model::load(&gpu, model)?;
    let (&[1, height, width, 3], "uint8") = (&model.inputs()[0].shape[..], &model.inputs()[0].file_type[..]) else {
        return Err("the model must take one RGB image of uint8".into());
    };
    let photo = image::open(photo).map_err(|error| format!("{photo}: {error}"))?.into_rgb8();

    let mut pixels = gpu.tensor([photo.height() as usize, photo.width() as usize, 3], &photo)?;
    let outputs = model.run_all(&[&pixels.resize([height, width], ResizeFilter::Bilinear)?])?;
    let [boxes, classes, scores, count] = &outputs[..] else {
        return Err("the model must give boxes, classes, scores and their number".into());
    };

    let (boxes, classes, scores) = (boxes.to_vec::<f32>()?, classes.to_vec::<f32>()?, scores.to_vec::<f32>()?);
    let found = boxes.chunks_exact(4).zip(classes).zip(scores).take(count.to_scalar::<f32>()? as usize);
    for ((corners, class), score) in found.filter(|(_, score)| *score >= LEAST_SCORE) {
        // Corners are shares of the height and the width, and may lie outside the photo.
        let pixel = |share: f32, side: u32| ((share * side as f32) as u32).min(side - 1);
        let [top, bottom] = [corners[0], corners[2]].map(|share| pixel(share, photo.height()));
        let [left, right] = [corners[1], corners[3]].map(|share| pixel(share, photo.width()));
        let label = model.outputs()[1].labels.get(class as usize).cloned().unwrap_or_else(|| format!("class {class}"));
        println!("{label}: {score:.2}, from {left},{top} to {right},{bottom}");
        let (corners, color) =
            ([left, top, right, bottom].map(|edge| edge as f32), COLORS[class as usize % COLORS.len()]);
        pixels = pixels.draw_boxes(&[corners], color, LINE_WIDTH)?;
    }
    Ok(pixels.to_image()?.save(result).map_err(|error| format!("{result}: {error}"))?)
}
