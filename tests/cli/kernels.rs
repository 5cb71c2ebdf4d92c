//! `glesium run`, and `glesium replay` of what it exports.

use std::process::Command;

use serde_json::json;

use crate::support::{Folder, Run};

fn folder() -> Folder {
    let folder = Folder::with_factors();
    folder.write("scale.glsl", "float kernel(float m[][], float k) { return k * m[thread.y][thread.x]; }");
    folder.write(
        "two.glsl",
        "void kernel(uint w[], uint mask, ivec2 line, bool negate, out uint masked, out int value) {
            masked = w[thread.x] & mask;
            value = (line.x * thread.x + line.y) * (negate ? -1 : 1);
        }",
    );
    folder.write("w.csv", "4294967295,16777217,0\n");
    folder
}

const TWO: &str = "w=w.csv mask=0xFF0000FF line=-2,7 negate=true";

#[test]
fn run_prints_or_writes_on_the_gpu_and_the_cpu() {
    let folder = folder();
    for backend in ["auto", "cpu"] {
        let run = folder.run(&format!("run scale.glsl k=-0.5 m=a.csv --backend {backend}"));
        assert_eq!(run.rows(), [[-0.5, -1.0, -1.5], [-2.0, -2.5, -3.0]]);
    }
    folder.run("run scale.glsl m=a.csv k=2 --shape 1x4 -o k=2.npy").succeeds();
    assert_eq!(folder.read_npy("k=2.npy"), (vec![1, 4], vec![2.0, 4.0, 6.0, 0.0]));
}

#[test]
fn several_outputs_go_by_name_and_integers_stay_exact() {
    let folder = folder();
    let run = folder.run(&format!("run two.glsl {TWO}"));
    assert_eq!(run.succeeds().stdout, "# masked\n4278190335\n16777217\n0\n# value\n-7\n-5\n-3\n");
    let report = folder.run(&format!("run two.glsl {TWO} -o value=v.csv --json")).json();
    assert_eq!(report["outputs"]["masked"]["values"], json!([4_278_190_335u32, 16_777_217, 0]));
    assert_eq!((&report["outputs"]["value"]["type"], folder.text("v.csv").as_str()), (&json!("i32"), "-7\n-5\n-3\n"));
}

#[test]
fn another_process_replays_with_new_inputs_or_says_why_not() {
    let folder = folder();
    folder.run("run scale.glsl m=a.csv k=1 --shape 2x3 --profile es2-rgba8 --export scale.json").succeeds();
    folder.write("new.csv", "6,5,4\n3,2,1\n");
    folder.run("replay scale.json m=new.csv k=3 -o out.npy").succeeds();
    assert_eq!(folder.read_npy("out.npy"), (vec![2, 3], vec![18.0, 15.0, 12.0, 9.0, 6.0, 3.0]));

    folder.run("replay scale.json m=b.csv k=3").fails(1, &["[2, 3]", "[3, 2]"]);
    folder.run("replay scale.json m=a.csv k=3 --profile mali-400").fails(1, &["scale.json", "single precision"]);
    folder.run("replay scale.json m=a.csv").fails(2, &["k=NUMBER"]);
    folder.write("cut.json", &folder.text("scale.json")[..900]);
    folder.run("replay cut.json m=a.csv k=3").fails(1, &["cut.json", "damaged"]);
}

#[test]
fn a_name_that_ends_in_c_exports_c() {
    let folder = folder();
    folder.run("run scale.glsl m=a.csv k=1 --export 2d-scale.c").succeeds();
    assert!(folder.text("2d-scale.c").contains("const char *kernel_2d_scale_run("));
    Run::of(Command::new("cc").args(["-fsyntax-only", "-Wall", "-Werror"]).arg(folder.path("2d-scale.c"))).succeeds();
}

#[test]
fn mistakes_are_named_and_nothing_is_written() {
    let folder = folder();
    folder.write("bad.glsl", "float kernel() {\n    return nothing;\n}");
    folder.write("one.glsl", "int kernel() { return 1; }");
    let before = folder.names();
    for (words, status, part) in [
        ("bad.glsl --shape 2", 1, "bad.glsl:2:12"),
        ("absent.glsl --shape 2", 1, "absent.glsl"),
        ("one.glsl", 2, "--shape"),
        ("one.glsl --shape 2xq", 2, "480x640"),
        ("one.glsl --shape 99999x99999", 2, "limit"),
        ("one.glsl --shape 2x2x2 -o out.csv", 2, "two dimensions"),
        ("one.glsl --shape 2 --backend cpu", 1, "GL backend"),
        ("scale.glsl m=a.csv k", 2, "NAME=NUMBER"),
        ("scale.glsl m=a.csv k=1 j=2", 2, "no parameter `j`"),
        ("scale.glsl m=a.csv k=1 k=2", 2, "twice"),
        ("scale.glsl m=3 k=1", 2, "`float m[][]`"),
        ("scale.glsl m=a.csv k=a.csv", 2, "`float k`"),
        ("two.glsl w=w.csv mask=-1 line=1,2 negate=0", 2, "whole number"),
        ("two.glsl w=w.csv mask=1 line=1 negate=0", 2, "2 numbers"),
        (&format!("two.glsl {TWO} -o out.csv"), 2, "NAME=out.csv"),
        (&format!("two.glsl {TWO} -o masked=out.csv -o value=out.csv"), 2, "two outputs"),
    ] {
        folder.run(&format!("run {words} --export out.json")).fails(status, &[part]);
    }
    assert_eq!(folder.names(), before);
}

#[test]
fn a_result_that_overflows_half_precision_is_warned_of_under_fast_accuracy() {
    let folder = folder();
    let run = |arguments: &str| folder.run(&format!("run scale.glsl m=a.csv {arguments} --backend gles"));
    run("k=30000 --profile mali-400 --accuracy fast").says(&["warning", "half precision overflows"]);
    for quiet in [
        "k=30000 --profile mali-400",
        "k=3000 --profile mali-400 --accuracy fast",
        "k=30000 --profile es2-rgba8 --accuracy fast",
    ] {
        assert_eq!(run(quiet).succeeds().stderr, "");
    }
}
