//! Spellings, exit statuses and messages.

use crate::support::{Folder, PRODUCT, Run};

#[test]
fn a_wrong_call_exits_with_2_and_names_what_is_wrong() {
    let folder = Folder::with_factors();
    for (words, part) in [
        ("", "Usage"),
        ("multiply", "multiply"),
        ("matmul a.csv", "<B>"),
        ("matmul a.csv b.xlsx", ".npy or .csv"),
        ("matmul a.csv b.csv --beta 2", "--add"),
        ("matmul a.csv b.csv --alpha nan", "finite"),
        ("matmul a.csv b.csv --range-a 0:9", "fixed16, unorm8 or half"),
        ("matmul a.csv b.csv --storage unorm8 --range-a 9:0", "--range-a"),
        ("matmul a.csv b.csv --output-range q8.8", "--output-storage"),
        ("matmul a.csv b.csv --decimal typo.csv=comma", "typo.csv"),
        ("linear a.csv a.csv --activation swish", "relu"),
        ("info --backend vulkan", "gles"),
        ("info --profile mali", "mali-400"),
        ("info --storage double", "rgba8"),
        ("info --memory-limit lots", "16M"),
        ("info --adapter 0 --render-node x", "--render-node"),
        ("tune --time-limit 0", "above zero"),
        ("shaders", "--output"),
    ] {
        folder.run(words).fails(2, &[part]);
    }
}

#[test]
fn any_other_failure_exits_with_1_and_one_line() {
    let folder = Folder::with_factors();
    std::fs::create_dir(folder.path("folder.csv")).unwrap();
    folder.write("nan.csv", "1,nan,3\n");
    for (words, parts) in [
        ("matmul a.csv gone.npy", &["gone.npy"][..]),
        ("matmul folder.csv b.csv", &["folder.csv"]),
        ("matmul a.csv nan.csv", &["a.csv (2x3)", "nan.csv (1x3)"]),
        ("matmul a.csv b.csv --add b.csv", &["3x2", "2x2"]),
        ("matmul nan.csv b.csv --storage fixed16", &["nan.csv", "NaN"]),
    ] {
        let run = folder.run(words);
        run.fails(1, parts);
        assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
    }
}

#[test]
fn shared_flags_go_before_or_after_the_command() {
    let folder = Folder::with_factors();
    let flags = "--backend gles --profile es2-rgba8 --storage auto --json";
    for words in [format!("{flags} matmul a.csv b.csv"), format!("matmul a.csv b.csv {flags}")] {
        let report = folder.run(&words).json();
        assert_eq!(report["device"]["profile"], "es2-rgba8");
        assert_eq!(report["values"], serde_json::json!(PRODUCT));
    }
}

#[test]
fn a_flag_overrides_the_environment() {
    let folder = Folder::new();
    let backend = |words| Run::of(folder.command(words).env("GLESIUM_BACKEND", "cpu")).json()["backend"].clone();
    assert_eq!(backend("info --json"), "cpu");
    assert_eq!(backend("info --json --backend gles"), "gles");
    Run::of(folder.command("info").env("GLESIUM_PROFILE", "voodoo")).fails(2, &["voodoo"]);
}

#[test]
fn logs_appear_only_when_asked_for_and_never_among_the_results() {
    let folder = Folder::with_factors();
    assert_eq!(folder.run("matmul a.csv b.csv --backend cpu").succeeds().stderr, "");
    let verbose = folder.run("matmul a.csv b.csv --backend cpu -v");
    assert_eq!(verbose.says(&["a.csv: numbers start on line 1"]).rows(), PRODUCT);
}
