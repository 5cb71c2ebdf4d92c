//! `glesium infer` and `glesium inspect`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::cases::build;
use crate::graphs::{lstm, with_mystery};
use crate::net::{Fused, Kind, SUB};

const DENSE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/fixtures/dense.tflite");

const COUNTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/fixtures/counter.tflite");

fn infer(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    glesium(folder, &[&["infer"], arguments].concat())
}

/// The exit status, standard output and standard error.
fn glesium(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_glesium"));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn report(folder: &Path, arguments: &[&str]) -> Value {
    let (status, out, error) = infer(folder, &[arguments, &["--json"]].concat());
    assert_eq!(status, 0, "{error}");
    serde_json::from_str(&out).unwrap()
}

fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

#[test]
fn one_input_or_a_batch() {
    let folder = folder_with(&[("row.csv", b"1,2,3\n"), ("column.csv", b"1\n2\n3\n"), ("two.csv", b"1,2,3\n0,0,5\n")]);
    let values = |name| report(folder.path(), &[DENSE, name, "--backend", "cpu"])["values"].clone();
    assert_eq!(values("row.csv"), json!([[14.5, 0.0]]));
    assert_eq!(values("column.csv"), json!([[14.5, 0.0]]));
    assert_eq!(values("two.csv"), json!([[14.5, 0.0], [15.5, 1.0]]));
}

#[test]
fn a_batch_is_a_stream_unless_it_is_reset() {
    let folder = folder_with(&[("x.csv", b"3,5\n1,2\n"), ("wide.csv", b"3,256\n")]);
    let values = |options: &[&str]| {
        report(folder.path(), &[&[COUNTER, "x.csv", "--backend", "cpu"], options].concat())["values"].clone()
    };
    assert_eq!(values(&["--check"]), json!([3.0, 5.0, 4.0, 7.0]));
    assert_eq!(values(&["--reset", "--raw"]), json!([3, 5, 1, 2]));
    assert_eq!(values(&["--tensor", "before"]), json!([0.0, 0.0, 3.0, 5.0]));
    let (status, _, error) = infer(folder.path(), &[COUNTER, "wide.csv", "--raw"]);
    assert!(status == 1 && error.contains("0 to 255"), "{error}");
}

#[test]
fn an_open_axis_takes_the_length_of_the_file_or_the_option() {
    let folder = folder_with(&[("m.tflite", &lstm().bytes()), ("x.csv", b"1\n2\n3\n4\n")]);
    let shape = |options: &[&str]| {
        report(folder.path(), &[&["m.tflite", "x.csv", "--backend", "cpu"], options].concat())["shape"].clone()
    };
    assert_eq!(shape(&[]), json!([1, 4, 1]));
    assert_eq!(shape(&["--shape", "x=1x1x1"]), json!([4, 1, 1]));
    assert_eq!(shape(&["--shape", "4x1x1"]), json!([4, 1, 1]));
}

#[test]
fn a_check_names_the_layer_that_drifts_and_fails() {
    let folder = folder_with(&[("m.tflite", &crate::ends::ill_conditioned()), ("x.csv", b"0.125,1\n")]);
    let check =
        |profile| infer(folder.path(), &["m.tflite", "x.csv", "--check", "--backend", "gles", "--profile", profile]);
    let (status, _, error) = check("mali-400");
    assert!(status == 1 && error.contains("drifts from the CPU device: \"difference\" of SUB"), "{error}");
    let (status, _, error) = check("es2-rgba8");
    assert!(status == 0 && error.contains("no layer drifts"), "{error}");
}

#[test]
fn inspect_needs_no_device() {
    let folder = folder_with(&[("m.tflite", &with_mystery().bytes())]);
    let inspect = |arguments: &[&str]| {
        let (status, out, error) =
            glesium(folder.path(), &[&["inspect", "--render-node", "absent"], arguments].concat());
        assert_eq!(status, 0, "{error}");
        out
    };
    let text = inspect(&[COUNTER]);
    for words in
        ["\"step\": uint8 [2]", "mean [127.5]", "2 labels: few, many", "1 ADD", "2 of state", "missing        nothing"]
    {
        assert!(text.contains(words), "{words} in {text}");
    }
    assert!(inspect(&["m.tflite", "--layers"]).lines().any(|line| line.starts_with("MUL") && line.ends_with("square")));
    let missing = |options: &[&str]| {
        serde_json::from_str::<Value>(&inspect(&[&["m.tflite", "--json"], options].concat())).unwrap()["missing"]
            .clone()
    };
    assert_eq!((missing(&[]), missing(&["--tensor", "square"])), (json!(["custom operator \"Mystery\""]), json!([])));
}

#[test]
fn times_layers_and_shaders() {
    let folder = folder_with(&[("x.csv", b"1,2,3\n")]);
    let options = ["--backend", "gles", "--layers", "--repeat", "2", "--shaders", "shaders"];
    let report = report(folder.path(), &[&[DENSE, "x.csv", "-o", "y.csv"], &options[..]].concat());
    let written = std::fs::read_to_string(folder.path().join("y.csv")).unwrap();
    assert_eq!(Vec::from_iter(written.trim().split(',').map(|y| y.parse::<f32>().unwrap())), [14.5, 0.0]);
    assert_eq!(report["layers"][1]["operator"], "FULLY_CONNECTED");
    assert!(report["resident_ms"].as_f64().unwrap() > 0.0 && report["end_to_end_ms"].as_f64().unwrap() > 0.0);
    assert!(std::fs::read_dir(folder.path().join("shaders")).unwrap().count() >= 2);
}

#[test]
fn several_inputs_and_outputs() {
    let net = build(Kind::Float, |net| {
        let (a, b) = (net.input(&[1, 2], 1.0), net.input(&[1, 2], 1.0));
        vec![net.arithmetic(SUB, a, b, Fused::None), net.arithmetic(SUB, b, a, Fused::Relu)]
    });
    let folder = folder_with(&[("m.tflite", &net.file.bytes()), ("a.csv", b"5,1\n"), ("b.csv", b"2,3\n")]);
    let call = ["m.tflite", "a.csv", "b.csv", "--backend", "cpu"];
    let outputs = &report(folder.path(), &call)["outputs"];
    assert_eq!((&outputs[0]["values"], &outputs[1]["values"]), (&json!([[3.0, -2.0]]), &json!([[0.0, 2.0]])));
    assert_eq!(infer(folder.path(), &[&call[..], &["-o", "only.npy"]].concat()).0, 2);
    assert_eq!(infer(folder.path(), &["m.tflite", "a.csv", "--backend", "cpu"]).0, 2);
}

#[test]
fn a_failure_names_its_file_and_writes_nothing() {
    let cut = &std::fs::read(DENSE).unwrap()[..100];
    let folder = folder_with(&[("cut.tflite", cut), ("x.csv", b"1,2,3\n"), ("short.csv", b"1,2\n")]);
    for (model, x, words) in [("cut.tflite", "x.csv", "cut.tflite: the model is damaged"), (DENSE, "short.csv", "1x3")]
    {
        let (status, _, error) = infer(folder.path(), &[model, x, "-o", "y.npy", "--backend", "cpu"]);
        assert!(status == 1 && error.contains(words), "{error}");
        assert!(!folder.path().join("y.npy").exists());
    }
}

#[test]
fn the_report_counts_the_multiply_adds_of_every_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("x.csv"), "1,2,3\n4,5,6\n").unwrap();
    // Two runs of a layer from three inputs to two outputs.
    assert_eq!(report(folder.path(), &[DENSE, "x.csv", "--backend", "cpu"])["multiply_adds"], 12);
}
