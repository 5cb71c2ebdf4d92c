//! Every operation that makes tensors from tensors, by the name of its method in Rust.

use std::ops::Bound;
use std::str::FromStr;

use super::data::{element_type, from_double, with_element};
use super::failure::{Failure, Outcome};
use super::handles::Handle;
use super::report::{Report, to_json};
use super::settings::{FormatText, Settings, Steps};
use super::tensor::using;
use super::{Call, Home, check_room};
use crate::tensor::operators::table::{BINARY, UNARY};
use crate::{Axes, ConvOptions, Error, MatmulOptions, Operand, PadMode, Placement, Tensor};

/// What an operation has not taken yet. An enum's value is a word, and an element type is the number of its code.
struct Arguments<'a> {
    name: &'a str,
    tensors: &'a [Tensor],
    numbers: &'a [f64],
    words: &'a [String],
}

fn take<'a, T>(list: &mut &'a [T], name: &str, what: &str) -> Outcome<&'a T> {
    let missing = || Failure::invalid(format!("{name} needs another {what}: docs/embedding.md lists its arguments"));
    let (first, rest) = list.split_first().ok_or_else(missing)?;
    *list = rest;
    Ok(first)
}

impl<'a> Arguments<'a> {
    fn tensor(&mut self) -> Outcome<&'a Tensor> {
        take(&mut self.tensors, self.name, "tensor")
    }

    fn number(&mut self) -> Outcome<f64> {
        take(&mut self.numbers, self.name, "number").copied()
    }

    fn size(&mut self) -> Outcome<usize> {
        match self.number()? {
            size if size >= 0.0 && size.fract() == 0.0 => Ok(size as usize),
            other => Err(Failure::invalid(format!("{} takes a whole number that is not negative: {other}", self.name))),
        }
    }

    /// All the numbers that are left.
    fn sizes(&mut self) -> Outcome<Vec<usize>> {
        (0..self.numbers.len()).map(|_| self.size()).collect()
    }

    fn pair(&mut self) -> Outcome<[usize; 2]> {
        Ok([self.size()?, self.size()?])
    }

    /// Whether they are kept, and then the axes. None stands for all.
    fn axes(&mut self) -> Outcome<Axes> {
        let (are_kept, listed) = (self.size()? != 0, self.sizes()?);
        let axes = if listed.is_empty() { Axes::from(..) } else { listed.into() };
        Ok(if are_kept { axes.keep() } else { axes })
    }

    /// A start and a stop, with NaN for an open one.
    fn range(&mut self) -> Outcome<(Bound<isize>, Bound<isize>)> {
        let mut end = |closed: fn(isize) -> Bound<isize>| match self.number()? {
            open if open.is_nan() => Ok::<_, Failure>(Bound::Unbounded),
            at => Ok(closed(from_double::<i32>(at)? as isize)),
        };
        Ok((end(Bound::Included)?, end(Bound::Excluded)?))
    }

    fn padded(&mut self, x: &Tensor) -> Outcome<Tensor> {
        let mode = match self.word()? {
            "constant" => PadMode::Constant(self.number()?),
            "edge" => PadMode::Edge,
            "reflect" => PadMode::Reflect,
            "symmetric" => PadMode::Symmetric,
            other => {
                return Err(Failure::invalid(format!(
                    "unknown padding {other:?}; choose constant, edge, reflect or symmetric"
                )));
            }
        };
        let widths = (0..self.numbers.len().div_ceil(2)).map(|_| self.pair()).collect::<Outcome<Vec<_>>>()?;
        Ok(x.pad(widths, mode)?)
    }

    /// `first`, and all the tensors that are left.
    fn parts(&mut self, first: &'a Tensor) -> Vec<&'a Tensor> {
        [first].into_iter().chain(std::mem::take(&mut self.tensors)).collect()
    }

    fn optional_tensor(&mut self) -> Option<&'a Tensor> {
        self.tensor().ok()
    }

    fn check_all_taken(&self) -> Outcome<()> {
        if self.tensors.len() + self.numbers.len() + self.words.len() == 0 {
            return Ok(());
        }
        Err(Failure::invalid(format!("{} was given too many arguments: docs/embedding.md lists them", self.name)))
    }

    fn integer(&mut self) -> Outcome<i32> {
        from_double(self.number()?)
    }

    fn word(&mut self) -> Outcome<&'a str> {
        take(&mut self.words, self.name, "word").map(String::as_str)
    }

    fn choice<T: FromStr<Err = Error>>(&mut self) -> Outcome<T> {
        Ok(self.word()?.parse()?)
    }

    /// The next `count` numbers, or as many as are left.
    fn floats(&mut self, count: usize) -> Vec<f32> {
        let (taken, rest) = self.numbers.split_at(count.min(self.numbers.len()));
        self.numbers = rest;
        taken.iter().map(|&number| number as f32).collect()
    }

    fn bytes(&mut self, count: usize) -> Outcome<Vec<u8>> {
        (0..count).map(|_| from_double(self.number()?)).collect()
    }

    fn color(&mut self) -> Outcome<[u8; 4]> {
        Ok(bytemuck::pod_read_unaligned(&self.bytes(4)?))
    }

    fn point(&mut self) -> Outcome<[f32; 2]> {
        Ok([self.number()? as f32, self.number()? as f32])
    }

    /// The pairs of numbers that are left.
    fn points(&mut self) -> Outcome<Vec<[f32; 2]>> {
        (0..self.numbers.len().div_ceil(2)).map(|_| self.point()).collect()
    }

    fn placed(&mut self, x: &Tensor) -> Outcome<(Tensor, Placement)> {
        Ok(match self.name {
            "letterbox" => x.letterbox(self.pair()?, self.color()?)?,
            "turned_crop" => {
                x.turned_crop(self.point()?, self.point()?, self.number()? as f32, self.pair()?, self.choice()?)?
            }
            name => {
                return Err(Failure::invalid(format!("{name:?} has no placement; choose letterbox or turned_crop")));
            }
        })
    }

    fn operand(&mut self) -> Outcome<Operand<'a>> {
        if self.tensors.is_empty() { self.number().map(Operand::from) } else { self.tensor().map(Operand::from) }
    }

    /// Alpha, beta and the addend, as far as they are given, and options in the words.
    fn product(&mut self) -> Outcome<MatmulOptions> {
        let mut settings = Settings::from_pairs(std::mem::take(&mut self.words).to_vec())?;
        let mut options = MatmulOptions::new().alpha(self.floats(1).pop().unwrap_or(1.0));
        options = settings.apply(options, "transpose_a", MatmulOptions::transpose_a)?;
        options = settings.apply(options, "transpose_b", MatmulOptions::transpose_b)?;
        options = settings.apply(options, "output", |options, FormatText(format)| options.output(format))?;
        settings.finish()?;
        Ok(if self.tensors.is_empty() { options } else { options.add(self.number()? as f32, self.tensor()?) })
    }

    /// The bias if there is one, and options in the words.
    fn convolution(&mut self) -> Outcome<ConvOptions> {
        let mut settings = Settings::from_pairs(std::mem::take(&mut self.words).to_vec())?;
        let mut options =
            settings.apply(ConvOptions::new(), "stride", |options, Steps(steps)| options.stride(steps))?;
        options = settings.apply(options, "dilation", |options, Steps(steps)| options.dilation(steps))?;
        options = settings.apply(options, "padding", ConvOptions::padding)?;
        options = settings.apply(options, "activation", ConvOptions::activation)?;
        settings.finish()?;
        Ok(if self.tensors.is_empty() { options } else { options.bias(self.tensor()?) })
    }
}

fn apply<'a>(x: &'a Tensor, with: &mut Arguments<'a>) -> Outcome<Vec<Tensor>> {
    const ALL: usize = usize::MAX;
    let pair = |made: crate::Result<(Tensor, Tensor)>| Ok(<[Tensor; 2]>::from(made?).into());
    Ok(vec![match with.name {
        "clone" => x.clone(),
        "reshape" => x.reshape(with.sizes()?)?,
        "permute" => x.permute(with.sizes()?)?,
        "broadcast_to" => x.broadcast_to(with.sizes()?)?,
        "squeeze" => x.squeeze(with.size()?)?,
        "unsqueeze" => x.unsqueeze(with.size()?)?,
        "flip" => x.flip(with.size()?)?,
        "pad" => with.padded(x)?,
        "slice_step" => x.slice_step(with.size()?, with.range()?, with.integer()? as isize)?,
        "split" => return Ok(x.split(with.size()?, with.sizes()?)?),
        "stack" => Tensor::stack(&with.parts(x), with.size()?)?,
        "concat_axis" => Tensor::concat_axis(&with.parts(x), with.size()?)?,
        "gather_axis" => x.gather_axis(with.tensor()?, with.size()?)?,
        "transpose" => x.transpose()?,
        "to_storage" => x.to_storage(FormatText::parse(with.word()?)?)?,
        "matmul" => x.matmul_with(with.tensor()?, &with.product()?)?,
        "conv2d" => x.conv2d(with.tensor()?, &with.convolution()?)?,
        "depthwise_conv2d" => x.depthwise_conv2d(with.tensor()?, &with.convolution()?)?,
        "conv_transpose2d" => x.conv_transpose2d(with.tensor()?, &with.convolution()?)?,
        "max_pool2d" => x.max_pool2d(with.pair()?, with.pair()?, with.choice()?)?,
        "avg_pool2d" => x.avg_pool2d(with.pair()?, with.pair()?, with.choice()?)?,
        "softmax" => x.softmax(with.size()?)?,
        "log_softmax" => x.log_softmax(with.size()?)?,
        "layer_norm" => x.layer_norm(with.optional_tensor(), with.optional_tensor(), with.number()? as f32)?,
        "dot" => x.dot(with.tensor()?)?,
        "clamp" => x.clamp(with.operand()?, with.operand()?)?,
        "saturating_cast" => x.saturating_cast(element_type(with.integer()?)?)?,
        "fft" => x.fft()?,
        "ifft" => x.ifft()?,
        "fft2" => x.fft2()?,
        "ifft2" => x.ifft2()?,
        "rfft" => x.rfft()?,
        "rfft2" => x.rfft2()?,
        "irfft" => x.irfft(with.size()?)?,
        "irfft2" => x.irfft2(with.size()?)?,
        "stft" => x.stft(with.tensor()?, with.size()?)?,
        "spectrogram" => x.spectrogram(with.tensor()?, with.size()?)?,
        "select" => x.select(with.tensor()?, with.tensor()?)?,
        "cast" => x.cast(element_type(with.integer()?)?)?,
        "bit_cast" => x.bit_cast(element_type(with.integer()?)?)?,
        "reduce" => x.reduce(with.choice()?)?,
        "reduce_axis" => x.reduce_axis(with.choice()?, with.size()?)?,
        "reduce_axes" => x.reduce_axes(with.choice()?, with.axes()?)?,
        "prod" => x.prod(with.axes()?)?,
        "var" | "std" => {
            let (ddof, axes) = (with.size()?, with.axes()?);
            if with.name == "var" { x.var(axes, ddof) } else { x.std(axes, ddof) }?
        }
        "scan" => x.scan(with.choice()?)?,
        "scan_axis" => x.scan_axis(with.choice()?, with.size()?)?,
        "sort_axis" => x.sort_axis(with.choice()?, with.size()?)?,
        "argsort_axis" => x.argsort_axis(with.choice()?, with.size()?)?,
        "top_k_axis" => return pair(x.top_k_axis(with.size()?, with.size()?)),
        "channel_histograms" => x.channel_histograms(with.size()?, with.number()?..=with.number()?)?,
        "gather" => x.gather(with.tensor()?)?,
        "slice" => x.slice(with.size()?, with.size()?..with.size()?)?,
        "concat" => Tensor::concat(&with.parts(x))?,
        "compact" => x.compact(with.tensor()?)?,
        "compact_with_indices" => return pair(x.compact_with_indices(with.tensor()?)),
        "sort" => x.sort(with.choice()?)?,
        "argsort" => x.argsort(with.choice()?)?,
        "sort_with_values" => return pair(x.sort_with_values(with.tensor()?, with.choice()?)),
        "top_k" => return pair(x.top_k(with.size()?)),
        "histogram" => x.histogram(with.size()?, with.number()?..=with.number()?)?,
        "blur" => x.blur(with.number()? as f32, with.choice()?)?,
        "resize" => x.resize([with.size()?, with.size()?], with.choice()?)?,
        "convolve" => {
            let (size, offset) = ([with.size()?, with.size()?], with.number()? as f32);
            x.convolve(size, &with.floats(ALL), offset, with.choice()?)?
        }
        "color_matrix" => x.color_matrix(&with.floats(ALL))?,
        "crop" => x.crop(with.size()?..with.size()?, with.size()?..with.size()?)?,
        "quarter_turns" => x.quarter_turns(with.integer()?)?,
        "premultiply_alpha" => x.premultiply_alpha()?,
        "unpremultiply_alpha" => x.unpremultiply_alpha()?,
        "normalize" => {
            let means = with.size()?;
            x.normalize(&with.floats(means), &with.floats(ALL))?
        }
        "warp" => {
            let size = with.pair()?;
            x.warp(std::mem::take(&mut with.numbers), size, with.choice()?)?
        }
        "remap" => x.remap(with.tensor()?, with.choice()?)?,
        "letterbox" | "turned_crop" => with.placed(x)?.0,
        "blend" => x.blend(with.tensor()?, with.choice()?)?,
        "composite" => x.composite(with.tensor()?, with.tensor()?)?,
        "lookup" => x.lookup(&with.bytes(with.numbers.len())?)?,
        "lookup_3d" => {
            let sides = [with.size()?, with.size()?, with.size()?];
            x.lookup_3d(&with.bytes(with.numbers.len())?, sides)?
        }
        "threshold" => x.threshold(from_double(with.number()?)?)?,
        "dot_histogram" => x.dot_histogram(&with.floats(ALL))?,
        "erode" => x.erode(with.pair()?)?,
        "dilate" => x.dilate(with.pair()?)?,
        "median_3x3" => x.median_3x3()?,
        "sobel" => x.sobel(with.choice()?)?,
        "draw_boxes" => {
            let (color, thickness, corners) = (with.color()?, with.size()?, with.points()?);
            let half = |_| Failure::invalid("draw_boxes takes four numbers for each box");
            x.draw_boxes(bytemuck::try_cast_slice(&corners).map_err(half)?, color, thickness)?
        }
        "draw_points" => {
            let (color, side) = (with.color()?, with.size()?);
            x.draw_points(&with.points()?, color, side)?
        }
        "non_max_suppression" => {
            x.non_max_suppression(with.tensor()?, with.number()? as f32, with.number()? as f32, with.size()?)?
        }
        "yuv_to_rgb" => x.yuv_to_rgb(with.choice()?, with.choice()?, with.size()?)?,
        "rgb_to_yuv" => x.rgb_to_yuv(with.choice()?, with.choice()?)?,
        name => match [UNARY, BINARY].map(|table| table.iter().find(|operator| operator.name == name)) {
            [Some(unary), _] => unary.apply(x, None)?,
            [_, Some(binary)] => binary.apply(x, Some(with.operand()?))?,
            _ => return Err(Failure::invalid(format!("there is no operation {name:?}: docs/embedding.md lists them"))),
        },
    }])
}

/// Gives `body` the first tensor and the other arguments, on their device's thread.
fn with_arguments<R: Send>(
    name: &str,
    tensors: &[Handle],
    numbers: &[f64],
    words: &[String],
    body: impl for<'a> FnOnce(&Call, &'a Tensor, &mut Arguments<'a>) -> Outcome<R> + Send,
) -> Outcome<R> {
    let (&first, others) = (tensors.split_first())
        .ok_or_else(|| Failure::invalid(format!("there is nothing to {name}: give a tensor")))?;
    using(first, |gpu, x| body(gpu, &x, &mut Arguments { name, tensors: &gpu.operands(others)?, numbers, words }))
}

/// Applies `name` to the first tensor, with the other arguments in the order that its method takes them.
pub fn call(
    name: &str,
    tensors: &[Handle],
    numbers: &[f64],
    words: &[String],
    room: Option<usize>,
) -> Outcome<Vec<Handle>> {
    with_arguments(name, tensors, numbers, words, |gpu, x, with| {
        let made = apply(x, with)?;
        with.check_all_taken()?;
        check_room(made.len(), room)?;
        gpu.add_tensors(made)
    })
}

/// As [`call`], for an operation that also gives the matrix of a [`Placement`].
pub fn place(name: &str, image: Handle, numbers: &[f64], words: &[String]) -> Outcome<(Handle, [[f64; 3]; 2])> {
    with_arguments(name, &[image], numbers, words, |gpu, x, with| {
        let (made, placement) = with.placed(x)?;
        with.check_all_taken()?;
        Ok((gpu.add_tensor(made)?, placement.matrix()))
    })
}

/// Makes a tensor by the device's method `name`. Only noise reads `seed`.
pub fn make(device: Handle, name: &str, numbers: &[f64], seed: u64) -> Outcome<Handle> {
    super::call(device, |gpu, _: &Home| {
        let with = &mut Arguments { name, tensors: &[], numbers, words: &[] };
        let made = match name {
            "zeros" => gpu.zeros(with.sizes()?),
            "ones" => gpu.ones(with.sizes()?),
            "eye" => gpu.eye(with.size()?),
            "hann" => gpu.hann(with.size()?),
            "linspace" => gpu.linspace(with.number()?, with.number()?, with.size()?),
            "uniform" => gpu.uniform(with.sizes()?, seed),
            "normal" => gpu.normal(with.sizes()?, seed),
            "arange" => {
                let (of, [start, stop, step]) =
                    (element_type(with.integer()?)?, [with.number()?, with.number()?, with.number()?]);
                with_element!(of, T => gpu.arange(from_double::<T>(start)?, from_double(stop)?, from_double(step)?))
            }
            _ => {
                return Err(Failure::invalid(format!(
                    "a device makes no {name:?}: docs/embedding.md lists what it does"
                )));
            }
        }?;
        with.check_all_taken()?;
        gpu.add_tensor(made)
    })
}

/// The error bound of the same [`call`].
pub fn error_bound(name: &str, tensors: &[Handle], numbers: &[f64], words: &[String]) -> Outcome<Report> {
    with_arguments(name, tensors, numbers, words, |_, x, with| {
        Ok(Report::listing(&to_json(&match name {
            "matmul" => x.matmul_error_bound(with.tensor()?, &with.product()?)?,
            "conv2d" => x.conv2d_error_bound(with.tensor()?, &with.convolution()?)?,
            "depthwise_conv2d" => x.depthwise_conv2d_error_bound(with.tensor()?, &with.convolution()?)?,
            _ => return Err(Failure::invalid(format!("{name} has no report of its error bound"))),
        })?))
    })
}

/// Refuses a name that is not that of an operator with this many operands.
#[cfg(feature = "capi")]
pub fn check_operator(name: &str, operands: usize) -> Outcome<()> {
    let names = Vec::from_iter([UNARY, BINARY][operands - 1].iter().map(|operator| operator.name));
    let unknown = || Failure::invalid(format!("there is no operator {name:?} here: choose from {}", names.join(", ")));
    names.contains(&name).then_some(()).ok_or_else(unknown)
}
