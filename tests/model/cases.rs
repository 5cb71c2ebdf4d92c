//! Small models that cover each operator's options. Every output is one operator away from the inputs, but in the chains.

use crate::net::{ADD, Fused, HARD_SWISH, Kind, LOGISTIC, MUL, Net, RELU, RELU6, SUB, TANH};
use crate::oracle::Window;

type Case = (&'static str, &'static [Kind], fn(&mut Net) -> Vec<usize>);

const WITH_WEIGHTS: &[Kind] = &[Kind::Float, Kind::Half, Kind::Hybrid, Kind::Int8, Kind::Uint8];
const WITHOUT: &[Kind] = &[Kind::Float, Kind::Int8, Kind::Uint8];

pub const CASES: &[Case] = &[
    ("convolution", WITH_WEIGHTS, convolution),
    ("grouped", &[Kind::Float, Kind::Int8], grouped),
    ("depthwise", WITH_WEIGHTS, depthwise),
    ("dense", WITH_WEIGHTS, dense),
    ("pooling", WITHOUT, pooling),
    ("arithmetic", &[Kind::Float, Kind::Half, Kind::Int8, Kind::Uint8], arithmetic),
    ("mean", WITHOUT, mean),
    ("moving", WITHOUT, moving),
    ("resize", WITHOUT, resize),
    ("functions", WITHOUT, functions),
    ("conversions", &[Kind::Float], conversions),
    ("long", &[Kind::Float, Kind::Int8, Kind::Uint8], long),
    ("chain", &[Kind::Float, Kind::Int8], chain),
    ("chain_of_blocks", &[Kind::Float, Kind::Int8, Kind::Uint8], blocks),
];

pub fn build(kind: Kind, add_layers: impl FnOnce(&mut Net) -> Vec<usize>) -> Net {
    let mut net = Net::new(kind);
    add_layers(&mut net).into_iter().for_each(|output| net.output(output));
    net
}

pub fn same(size: [usize; 2], stride: [usize; 2]) -> Window {
    Window { size, stride, dilation: [1, 1], same: true }
}

fn valid(size: [usize; 2], stride: [usize; 2]) -> Window {
    Window { same: false, ..same(size, stride) }
}

fn convolution(net: &mut Net) -> Vec<usize> {
    let (x, grey) = (net.input(&[2, 7, 6, 5], 3.0), net.input(&[1, 9, 4, 1], 3.0));
    vec![
        net.convolution(x, [6, 1], same([3, 3], [1, 1]), Fused::None),
        net.convolution(x, [3, 1], same([3, 3], [2, 2]), Fused::Relu6),
        net.convolution(x, [8, 1], valid([1, 1], [1, 1]), Fused::Relu),
        net.convolution(x, [1, 1], valid([2, 3], [3, 2]), Fused::Unit),
        net.convolution(x, [4, 1], Window { dilation: [2, 3], ..same([3, 2], [1, 1]) }, Fused::None),
        net.convolution(grey, [5, 1], same([4, 6], [2, 1]), Fused::None),
    ]
}

fn grouped(net: &mut Net) -> Vec<usize> {
    let x = net.input(&[1, 4, 5, 6], 3.0);
    vec![net.convolution(x, [6, 3], same([3, 3], [1, 1]), Fused::None)]
}

fn depthwise(net: &mut Net) -> Vec<usize> {
    let x = net.input(&[2, 6, 7, 5], 3.0);
    vec![
        net.depthwise(x, 1, same([3, 3], [1, 1]), Fused::Relu6),
        net.depthwise(x, 1, same([3, 3], [2, 2]), Fused::None),
        net.depthwise(x, 3, valid([2, 3], [1, 2]), Fused::Relu),
        net.depthwise(x, 2, Window { dilation: [3, 2], ..valid([2, 3], [1, 1]) }, Fused::None),
    ]
}

fn dense(net: &mut Net) -> Vec<usize> {
    let (x, long) = (net.input(&[2, 3, 10], 3.0), net.input(&[1, 301], 3.0));
    vec![
        net.dense(x, [7, 10], true, Some(Fused::Relu)),
        net.dense(x, [5, 30], false, None),
        net.dense(long, [9, 301], false, Some(Fused::None)),
    ]
}

fn pooling(net: &mut Net) -> Vec<usize> {
    let x = net.input(&[2, 7, 6, 5], 9.0);
    let windows = [
        (same([3, 3], [2, 2]), Fused::None),
        (valid([2, 3], [2, 1]), Fused::Relu6),
        (valid([7, 6], [1, 1]), Fused::None),
    ];
    let mut outputs = vec![net.pool(x, false, same([9, 2], [1, 3]), Fused::Unit)];
    for is_max in [false, true] {
        outputs.extend(windows.map(|(window, fused)| net.pool(x, is_max, window, fused)));
    }
    outputs
}

fn arithmetic(net: &mut Net) -> Vec<usize> {
    let (x, y) = (net.input(&[2, 3, 4, 5], 3.0), net.input(&[2, 3, 4, 5], 7.0));
    let (gate, column) = (net.input(&[2, 1, 1, 5], 1.0), net.input(&[3, 4, 1], 2.0));
    let (channels, number) = (net.constant(&[5]), net.constant(&[]));
    vec![
        net.arithmetic(ADD, x, y, Fused::Relu6),
        net.arithmetic(SUB, x, y, Fused::None),
        net.arithmetic(MUL, x, gate, Fused::Unit),
        net.arithmetic(SUB, channels, x, Fused::Relu),
        net.arithmetic(MUL, x, number, Fused::None),
        net.arithmetic(ADD, column, gate, Fused::None),
    ]
}

fn mean(net: &mut Net) -> Vec<usize> {
    let (x, matrix) = (net.input(&[2, 5, 4, 6], 3.0), net.input(&[7, 3], 3.0));
    vec![
        net.mean(x, &[1, 2], true),
        net.mean(x, &[2, 1], false),
        net.mean(x, &[-1], false),
        net.mean(x, &[0, 2, -2], true),
        net.mean(matrix, &[0, 1], false),
    ]
}

fn moving(net: &mut Net) -> Vec<usize> {
    let (x, wider) = (net.input(&[2, 3, 4, 5], 3.0), net.input(&[2, 3, 4, 2], 5.0));
    let (matrix, rows) = (net.input(&[3, 7], 3.0), net.constant(&[2, 7]));
    let thin = net.input(&[1, 3, 1, 2], 3.0);
    vec![
        net.pad(x, &[[0, 0], [0, 1], [2, 1], [0, 0]], false),
        net.pad(x, &[[1, 0], [0, 0], [0, 0], [3, 2]], true),
        net.pad(matrix, &[[1, 2], [1, 0]], false),
        net.concatenate(&[x, wider, x], -1),
        net.concatenate(&[x, x], 1),
        net.concatenate(&[wider, wider], 2),
        net.concatenate(&[matrix, rows], 0),
        net.reshape(x, &[4, 30], false),
        net.reshape(matrix, &[1, 7, 1, 3], true),
        net.squeeze(thin, &[], &[3, 2]),
        net.squeeze(thin, &[-2], &[1, 3, 2]),
    ]
}

fn resize(net: &mut Net) -> Vec<usize> {
    let x = net.input(&[2, 4, 7, 3], 3.0);
    vec![
        net.resize(x, [9, 5], false, false),
        net.resize(x, [7, 10], true, false),
        net.resize(x, [1, 3], true, false),
        net.resize(x, [8, 14], false, true),
        net.resize(x, [3, 4], false, true),
    ]
}

fn functions(net: &mut Net) -> Vec<usize> {
    let (x, logits) = (net.input(&[1, 3, 4, 5], 8.0), net.input(&[2, 70], 12.0));
    let mut outputs = Vec::from([LOGISTIC, TANH, RELU, RELU6, HARD_SWISH].map(|code| net.function(code, x)));
    outputs.extend([net.softmax(x, 0.5), net.softmax(logits, 1.0)]);
    outputs
}

fn conversions(net: &mut Net) -> Vec<usize> {
    let x = net.input(&[3, 11], 5.0);
    let quantized = net.convert(x, Kind::Int8);
    let signed = net.input(&[2, 9], 3.0);
    let (requantized, unsigned) = (net.convert(signed, Kind::Int8), net.convert(signed, Kind::Uint8));
    vec![quantized, requantized, unsigned, net.convert(signed, Kind::Float)]
}

/// Sums of hundreds of terms, which half arithmetic must take in runs.
pub fn long(net: &mut Net) -> Vec<usize> {
    let (deep, signed) = (net.positive_input(&[1, 3, 3, 960], 6.0), net.input(&[1, 5, 4, 42], 3.0));
    let wide = net.positive_input(&[1, 14, 14, 6], 6.0);
    vec![
        net.convolution(deep, [10, 1], valid([1, 1], [1, 1]), Fused::None),
        net.convolution(signed, [6, 1], same([3, 3], [1, 1]), Fused::Relu6),
        net.depthwise(wide, 1, same([7, 7], [2, 2]), Fused::None),
        net.pool(wide, false, valid([14, 14], [1, 1]), Fused::None),
        net.pool(wide, true, same([3, 3], [2, 2]), Fused::None),
    ]
}

/// An inverted residual block, as in MobileNet v2.
pub fn block(net: &mut Net, x: usize) -> usize {
    let expanded = net.convolution(x, [20, 1], valid([1, 1], [1, 1]), Fused::Relu6);
    let filtered = net.depthwise(expanded, 1, same([3, 3], [1, 1]), Fused::Relu6);
    let projected = net.convolution(filtered, [net.arrays[x].shape[3], 1], valid([1, 1], [1, 1]), Fused::None);
    net.arithmetic(ADD, x, projected, Fused::None)
}

/// Sums and functions that fuse into the layer before them, and others that cannot, as its result is read twice.
pub fn blocks(net: &mut Net) -> Vec<usize> {
    let x = net.input(&[2, 6, 5, 7], 2.0);
    let first = block(net, x);
    let widened = net.convolution(first, [7, 1], same([3, 3], [1, 1]), Fused::None);
    let swished = net.function(HARD_SWISH, widened);
    let smooth = net.pool(swished, false, same([3, 3], [1, 1]), Fused::None);
    let (sum, squashed) = (net.arithmetic(ADD, smooth, first, Fused::Relu), net.function(TANH, smooth));
    let last = net.convolution(sum, [5, 1], same([2, 2], [2, 2]), Fused::None);
    vec![net.function(RELU, last), squashed]
}

/// A block with a gate and a skip, so that results must outlive later layers, and a head.
pub fn chain(net: &mut Net) -> Vec<usize> {
    let x = net.input(&[1, 8, 8, 3], 1.0);
    let stem = net.convolution(x, [8, 1], same([3, 3], [2, 2]), Fused::Relu6);
    let filtered = net.depthwise(stem, 1, same([3, 3], [1, 1]), Fused::Relu6);
    let squeezed = net.mean(filtered, &[1, 2], true);
    let gate = net.function(LOGISTIC, squeezed);
    let gated = net.arithmetic(MUL, filtered, gate, Fused::None);
    let projected = net.convolution(gated, [8, 1], valid([1, 1], [1, 1]), Fused::None);
    let block = net.arithmetic(ADD, stem, projected, Fused::Relu);
    let pooled = net.pool(block, true, valid([2, 2], [2, 2]), Fused::None);
    let flat = net.reshape(pooled, &[1, 32], false);
    vec![net.dense(flat, [10, 32], false, Some(Fused::None)), block]
}
