//! Every operation that makes tensors from tensors, by the name of its method in Rust.

use std::str::FromStr;

use super::data::{element_type, from_double};
use super::failure::{Failure, Outcome};
use super::handles::Handle;
use super::report::{Report, to_json};
use super::settings::{FormatText, Settings, Steps};
use super::tensor::using;
use super::{Call, check_room};
use crate::tensor::operators::table::{BINARY, UNARY};
use crate::{ConvOptions, Error, MatmulOptions, Operand, Tensor};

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

fn apply(x: &Tensor, with: &mut Arguments) -> Outcome<Vec<Tensor>> {
    const ALL: usize = usize::MAX;
    let pair = |made: crate::Result<(Tensor, Tensor)>| Ok(<[Tensor; 2]>::from(made?).into());
    Ok(vec![match with.name {
        "clone" => x.clone(),
        "reshape" => x.reshape((0..with.numbers.len()).map(|_| with.size()).collect::<Outcome<Vec<_>>>()?)?,
        "transpose" => x.transpose()?,
        "to_storage" => x.to_storage(FormatText::parse(with.word()?)?)?,
        "matmul" => x.matmul_with(with.tensor()?, &with.product()?)?,
        "conv2d" => x.conv2d(with.tensor()?, &with.convolution()?)?,
        "depthwise_conv2d" => x.depthwise_conv2d(with.tensor()?, &with.convolution()?)?,
        "select" => x.select(with.tensor()?, with.tensor()?)?,
        "cast" => x.cast(element_type(with.integer()?)?)?,
        "bit_cast" => x.bit_cast(element_type(with.integer()?)?)?,
        "reduce" => x.reduce(with.choice()?)?,
        "reduce_axis" => x.reduce_axis(with.choice()?, with.size()?)?,
        "scan" => x.scan(with.choice()?)?,
        "gather" => x.gather(with.tensor()?)?,
        "slice" => x.slice(with.size()?, with.size()?..with.size()?)?,
        "concat" => Tensor::concat(&Vec::from_iter([x].into_iter().chain(std::mem::take(&mut with.tensors))))?,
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
    body: impl FnOnce(&Call, &Tensor, &mut Arguments) -> Outcome<R> + Send,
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
        if with.tensors.len() + with.numbers.len() + with.words.len() > 0 {
            return Err(Failure::invalid(format!("{name} was given too many arguments: docs/embedding.md lists them")));
        }
        check_room(made.len(), room)?;
        gpu.add_tensors(made)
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
