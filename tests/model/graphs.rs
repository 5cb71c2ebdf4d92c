//! Small models with state, branches and layers on the host, whose results the tests work out by hand.

use crate::net::{ADD, MUL, SUB};
use crate::writer::Field::{Byte, Floats, Int, Table, Tables, Text};
use crate::writer::{BOOL, FLOAT32, File, INT32, RESOURCE, UINT8};

pub const CUSTOM: i32 = 32;
pub const CUMSUM: i32 = 128;
pub const GATHER: i32 = 36;
const LSTM: i32 = 44;
const IF: i32 = 118;
const CALL_ONCE: i32 = 129;
const VAR_HANDLE: i32 = 142;
const READ_VARIABLE: i32 = 143;
const ASSIGN_VARIABLE: i32 = 144;

pub fn floats(file: &mut File, shape: &[i32], values: &[f32]) -> i32 {
    file.tensor("constant", FLOAT32, shape, &Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes())))
}

fn handle(file: &mut File, name: &str) -> i32 {
    let handle = file.apply(VAR_HANDLE, &[], "handle", RESOURCE);
    file.last().options = Some((111, vec![(1, Text(name.into()))]));
    handle
}

/// Has the variable `sum` start as two zeros, by the next subgraph. Gives its handle.
fn zeroed_sum(file: &mut File, element: u8) -> i32 {
    let mut first = File::default();
    let arguments = [
        handle(&mut first, "sum"),
        first.tensor("zeros", element, &[2], &[0; 8][..if element == UINT8 { 2 } else { 8 }]),
    ];
    first.tensors[1].scales = if element == UINT8 { vec![1.0] } else { Vec::new() };
    first.effect(ASSIGN_VARIABLE, &arguments);
    file.subgraphs.push(first);
    file.effect(CALL_ONCE, &[]).options = Some((103, vec![(0, Int(file.subgraphs.len() as i32))]));
    handle(file, "sum")
}

/// Adds up its input over its runs.
pub fn counter(element: u8) -> File {
    let mut file = File::default();
    let (step, sum) = (file.input("step", element, &[2]), zeroed_sum(&mut file, element));
    let before = file.apply(READ_VARIABLE, &[sum], "before", element);
    let total = file.apply(ADD, &[before, step], "total", element);
    file.effect(ASSIGN_VARIABLE, &[sum, total]);
    file.outputs.push(total);
    file
}

/// The same of bytes, with metadata whose labels are in `archive`.
pub fn labelled_counter(archive: &[u8]) -> Vec<u8> {
    let unit = vec![(0, Byte(1)), (1, Table(vec![(0, Floats(vec![127.5])), (1, Floats(vec![64.0, 32.0]))]))];
    let input = vec![(1, Text("What to add".into())), (4, Tables(vec![unit]))];
    let output = vec![(6, Tables(vec![vec![(0, Text("labels.txt".into())), (2, Byte(2))]]))];
    let metadata = vec![(3, Tables(vec![vec![(2, Tables(vec![input])), (3, Tables(vec![output]))]]))];
    [&File { metadata: Some(metadata), ..counter(UINT8) }.bytes(), archive].concat()
}

/// If `flag`, adds `table[index]` to its sum and gives that. Otherwise gives the sum less 1, and keeps it.
pub fn guarded_lookup() -> File {
    let side = |is_taken: bool| {
        let mut file = File::default();
        let (index, sum) = (file.input("index", INT32, &[2]), handle(&mut file, "sum"));
        let before = file.apply(READ_VARIABLE, &[sum], "before", FLOAT32);
        let table = floats(&mut file, &[3], &[10.0, 20.0, 30.0]);
        let term = if is_taken {
            file.apply(GATHER, &[table, index], "found", FLOAT32)
        } else {
            floats(&mut file, &[], &[1.0])
        };
        let result = file.apply(if is_taken { ADD } else { SUB }, &[before, term], "result", FLOAT32);
        if is_taken {
            file.effect(ASSIGN_VARIABLE, &[sum, result]);
        }
        File { outputs: vec![result], ..file }
    };
    let mut file = File { subgraphs: vec![side(true), side(false)], ..File::default() };
    let inputs = [file.input("flag", BOOL, &[]), file.input("index", INT32, &[2])];
    zeroed_sum(&mut file, FLOAT32);
    let result = file.apply(IF, &inputs, "result", FLOAT32);
    file.last().options = Some((92, vec![(0, Int(1)), (1, Int(2))]));
    File { outputs: vec![result], ..file }
}

/// For each gate of [`lstm`]: the weight of the input, that of the last output, and the bias.
pub const GATES: [[f32; 3]; 4] = [[0.5, -0.25, 0.125], [-0.5, 0.75, 1.0], [1.0, 0.5, -0.25], [0.25, -1.0, 0.5]];

/// One unit, over a sequence whose length is open.
pub fn lstm() -> File {
    let mut file = File::default();
    let mut inputs = vec![-1; 24];
    inputs[0] = file.input("x", FLOAT32, &[1, 1, 1]);
    file.tensors[0].open_axes = vec![0, 1];
    for (gate, [weight, recurrent, bias]) in GATES.into_iter().enumerate() {
        inputs[1 + gate] = floats(&mut file, &[1, 1], &[weight]);
        inputs[5 + gate] = floats(&mut file, &[1, 1], &[recurrent]);
        inputs[12 + gate] = floats(&mut file, &[1], &[bias]);
    }
    (inputs[18], inputs[19]) =
        (file.tensor("output", FLOAT32, &[1, 1], &[]), file.tensor("cell", FLOAT32, &[1, 1], &[]));
    let y = file.apply(LSTM, &inputs, "y", FLOAT32);
    file.last().options = Some((71, vec![(0, Byte(4))]));
    file.tensors[y as usize].open_axes = vec![0, 1];
    File { outputs: vec![y], ..file }
}

/// `Mystery(x * x, 3) + x`, where the custom operator has the options `[7]`.
pub fn with_mystery() -> File {
    let mut file = File::default();
    let (x, three) = (file.input("x", FLOAT32, &[4]), floats(&mut file, &[], &[3.0]));
    let square = file.apply(MUL, &[x, x], "square", FLOAT32);
    let mystery = file.apply(CUSTOM, &[square, three], "mystery", FLOAT32);
    (file.last().custom_name, file.last().custom_options) = (Some("Mystery"), vec![7]);
    file.tensors[mystery as usize].shape = vec![4];
    let y = file.apply(ADD, &[mystery, x], "y", FLOAT32);
    File { outputs: vec![y], ..file }
}

/// Three anchors, of which the first two overlap by three fifths, and two classes after the background.
pub fn detector(is_regular: bool) -> File {
    let mut options = flexbuffers::Builder::default();
    let mut map = options.start_map();
    for (name, value) in [("max_detections", 3), ("max_classes_per_detection", 1), ("num_classes", 2)] {
        map.push(name, value);
    }
    for name in ["y_scale", "x_scale", "h_scale", "w_scale"] {
        map.push(name, 2f32);
    }
    map.push("nms_score_threshold", 0.25f32);
    map.push("nms_iou_threshold", 0.5f32);
    map.push("use_regular_nms", is_regular);
    map.end_map();

    let mut file = File::default();
    let (boxes, scores) = (file.input("boxes", FLOAT32, &[1, 3, 4]), file.input("scores", FLOAT32, &[1, 3, 3]));
    let anchors = floats(&mut file, &[3, 4], &[1.0, 1.0, 2.0, 2.0, 1.0, 1.5, 2.0, 2.0, 5.0, 5.0, 2.0, 4.0]);
    let outputs = Vec::from(["corners", "classes", "best", "count"].map(|name| file.tensor(name, FLOAT32, &[], &[])));
    let operator = file.effect(CUSTOM, &[boxes, scores, anchors]);
    (operator.custom_name, operator.custom_options) = (Some("TFLite_Detection_PostProcess"), options.take_buffer());
    operator.outputs.clone_from(&outputs);
    File { outputs, ..file }
}

/// Seeds for damaged files.
pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    let fixture = include_bytes!("fixtures/counter.tflite").to_vec();
    let files =
        [("lookup", guarded_lookup()), ("lstm", lstm()), ("fast", detector(false)), ("regular", detector(true))];
    files.into_iter().map(|(name, file)| (name, file.bytes())).chain([("counter", fixture)]).collect()
}
