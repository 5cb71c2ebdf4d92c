//! Where results go.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Folder, PRODUCT, rows};

#[test]
fn a_result_goes_to_the_file_alone() {
    let folder = Folder::with_factors();
    for name in ["c.CSV", "c.npy"] {
        let run = folder.run(&format!("matmul a.csv b.csv -o {name}"));
        assert_eq!(run.succeeds().stdout, "");
    }
    assert_eq!(rows(&folder.text("c.CSV")), PRODUCT);
    assert_eq!(folder.read_npy("c.npy"), (vec![2, 2], PRODUCT.concat()));
    assert_eq!(folder.names(), ["a.csv", "b.csv", "c.CSV", "c.npy"]);
}

#[test]
fn an_unusable_path_is_refused_before_the_inputs_are_read() {
    let folder = Folder::new();
    fs::create_dir(folder.path("folder.npy")).unwrap();
    for (path, status, part) in [
        ("c.txt", 2, ".npy or .csv"),
        ("c", 2, ".npy or .csv"),
        ("nowhere/c.npy", 1, "does not exist"),
        ("folder.npy", 1, "folder"),
        ("c.npy/", 1, "folder"),
    ] {
        let run = folder.run(&format!("matmul gone.csv gone.csv -o {path}"));
        run.fails(status, &[path, part]);
    }
    assert_eq!(folder.names(), ["folder.npy"]);
}

#[test]
fn a_failure_leaves_the_old_result_and_nothing_else() {
    let folder = Folder::with_factors();
    folder.write("c.csv", "old");
    folder.write_npy("batch.npy", &[1, 1, 3], &[1.0, 2.0, 3.0]);
    folder.run("matmul a.csv a.csv -o c.csv").fails(1, &["2x3"]);
    folder.run("matmul batch.npy b.csv -o c.csv").fails(2, &["1x1x2", ".npy"]);
    assert_eq!(folder.text("c.csv"), "old");
    assert_eq!(folder.names(), ["a.csv", "b.csv", "batch.npy", "c.csv"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_as_a_plain_write_leaves_them() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with_factors();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    folder.write("private.csv", "old");
    fs::set_permissions(folder.path("private.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("private.csv", folder.path("link.csv")).unwrap();
    for name in ["link.csv", "new.csv"] {
        folder.run(&format!("matmul a.csv b.csv --backend cpu -o {name}")).succeeds();
    }
    assert_eq!(rows(&folder.text("private.csv")), PRODUCT);
    assert_eq!((mode("private.csv"), mode("new.csv")), (0o640, mode("a.csv")));
}

#[test]
fn a_reader_that_leaves_early_is_no_failure() {
    let folder = Folder::new();
    // The result is far larger than a pipe's buffer, so the write cannot finish before the close.
    folder.write_npy("a.npy", &[300, 1], &[0.123; 300]);
    for flags in ["", "--json"] {
        let mut command = folder.command(&format!("matmul a.npy a.npy --transpose-b --backend cpu {flags}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
    }
}

#[test]
fn json_spells_out_the_values_that_it_has_no_numbers_for() {
    let folder = Folder::new();
    folder.write("a.csv", "inf\n-inf\nNaN\n0.1\n");
    folder.write_npy("one.npy", &[1], &[1.0]);
    let report = folder.run("matmul a.csv one.npy --backend cpu --json").json();
    assert_eq!(report["values"], json!(["Infinity", "-Infinity", "NaN", 0.1]));

    let report = folder.run("matmul a.csv one.npy --backend cpu --json -o c.npy").json();
    assert_eq!((&report["output"], &report["shape"]), (&json!("c.npy"), &json!([4])));
    assert_eq!(report.get("values"), None);
}
