//! Choosing a device, and the commands that report on one.

use std::process::Command;

use crate::support::{Folder, PRODUCT, Run};

#[test]
fn info_shows_the_device_and_adapters_that_can_be_chosen() {
    let folder = Folder::new();
    let report = folder.run("info --profile es2-rgba8 --json").json();
    assert_eq!(report["storage"], "rgba8");
    let text = folder.run("info --profile es2-rgba8");
    for fact in [&report["renderer"], &report["storage_reason"], &report["adapters"][0]["name"]] {
        assert!(text.succeeds().stdout.contains(fact.as_str().unwrap()), "{fact} in {text:?}");
    }
    assert_eq!(folder.run("info --adapter 0 --json").json()["renderer"], report["renderer"]);

    for (flags, part) in [("--adapter 99", "99"), ("--render-node no-such-node", "no-such-node")] {
        let run = folder.run(&format!("info {flags}"));
        assert!(run.says(&[part]).status != Some(0), "{run:?}");
    }
}

#[test]
fn half_precision_is_refused_on_request_and_the_fallback_is_reported() {
    let folder = Folder::with_factors();
    let call = "matmul a.csv b.csv --profile mali-400 --require-single";
    folder.run(call).fails(1, &["precision"]);
    let run = folder.run(&format!("{call} --cpu-fallback"));
    assert_eq!(run.says(&["computing on the CPU"]).rows(), PRODUCT);
    let unlogged = Run::of(folder.command(&format!("{call} --cpu-fallback")).env("RUST_LOG", "off"));
    unlogged.succeeds().says(&["computing on the CPU"]);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_driver_the_message_says_what_to_install() {
    let folder = Folder::with_factors();
    let without_driver = |words| {
        let mut command = folder.command(words);
        Run::of(command.env("__EGL_VENDOR_LIBRARY_FILENAMES", folder.path("none.json")))
    };
    without_driver("matmul a.csv b.csv").fails(1, &["install"]);
    assert_eq!(without_driver("info --backend cpu --json").json()["backend"], "cpu");
    let run = without_driver("matmul a.csv b.csv --cpu-fallback --json");
    assert!(run.says(&["computing on the CPU"]).json()["device"]["cpu_fallback"].is_string());
}

#[test]
fn selftest_reports_its_verdict_in_the_exit_status() {
    let folder = Folder::new();
    let report = folder.run("selftest --json").json();
    assert!(!report["checks"].as_array().unwrap().is_empty());

    // With no room for a tensor, no check can pass.
    let run = folder.run("selftest --memory-limit 1");
    assert_eq!(run.says(&["self-test failed"]).status, Some(1));
    assert!(run.stdout.contains("memory"), "{run:?}");
}

#[test]
fn tune_writes_the_cache_and_a_damaged_one_is_ignored_with_a_warning() {
    let folder = Folder::with_factors();
    let report = folder.run("tune --time-limit 200ms --tuning-cache mine.json --json").json();
    assert!(report["saved_to"].as_str().unwrap().ends_with("mine.json"));
    let call = "matmul a.csv b.csv --tuning-cache mine.json";
    assert!(!folder.run(call).succeeds().stderr.contains("tuning cache"));

    folder.write("mine.json", &folder.text("mine.json")[..10]);
    assert_eq!(folder.run(call).says(&["warning", "mine.json"]).rows(), PRODUCT);
    folder.run("tune --tuning-cache a.csv/mine.json").fails(1, &["a.csv"]);
}

#[test]
fn the_hand_written_baseline_of_a_kernel_runs_on_both_storages() {
    for profile in ["native", "es2-rgba8"] {
        let report =
            Folder::new().run(&format!("bench kernel --size 1024 --backend gles --profile {profile} --json")).json();
        assert!(report["kernel_ms"].as_f64().unwrap() > 0.0, "{report}");
    }
}

#[test]
#[ignore = "slow without optimisation"]
fn the_board_report_has_the_costs_and_four_jobs_on_both_devices() {
    let report = Folder::new().run("bench board --backend gles --profile videocore-iv --json").json();
    assert!(report["costs"]["draw_ns"].as_f64().unwrap() > 0.0, "{report}");
    let jobs = report["jobs"].as_array().unwrap();
    let names = jobs.iter().map(|job| &job["name"]).chain(report["skipped"].as_array().unwrap());
    assert_eq!(Vec::from_iter(names), ["product", "blur", "network", "sum"]);
    for job in jobs {
        assert_eq!(job["agrees"], true, "{job}");
        for way in ["gpu", "gpu_with_transfers", "cpu"] {
            assert!(job[way]["ms"].as_f64().unwrap() > 0.0 && job[way]["cpu_ms"].as_f64().unwrap() > 0.0, "{job}");
        }
    }
}

#[test]
fn shaders_come_in_pairs_that_link() {
    let folder = Folder::new();
    let report = folder.run("shaders -o new/glsl --profile es2-rgba8 --json").json();
    let names = report["programs"].as_array().unwrap();
    assert_eq!(std::fs::read_dir(folder.path("new/glsl")).unwrap().count(), 2 * names.len());
    for name in [names.first().unwrap(), names.last().unwrap()] {
        let file = |stage| folder.path(&format!("new/glsl/{}.{stage}", name.as_str().unwrap()));
        Run::of(Command::new("glslangValidator").arg("-l").args(["vert", "frag"].map(file))).succeeds();
    }
    folder.run("shaders -o none --backend cpu").fails(1, &["no shaders"]);
    folder.write("file", "");
    folder.run("shaders -o file").fails(1, &["file", "folder"]);
}
