//! `glesium reduce`, `scan`, `compact`, `sort` and `fft`.

use crate::support::{Folder, npy};

#[test]
fn reduces_everything_or_one_axis() {
    let folder = Folder::new();
    folder.write("x.csv", "4,9,2.5\n9,0,1\n");
    assert_eq!(folder.run("reduce sum x.csv").rows(), [[25.5]]);
    assert_eq!(folder.run("reduce argmax x.csv").rows(), [[1.0]]);
    assert_eq!(folder.run("reduce min x.csv --axis -1").rows(), [[2.5], [0.0]]);
    folder.run("reduce mean x.csv --axis 0 -o mean.npy").succeeds();
    assert_eq!(folder.read_npy("mean.npy"), (vec![3], vec![6.5, 4.5, 1.75]));
    folder.run("reduce sum x.csv --axis 2").fails(1, &["no axis 2"]);
    folder.run("reduce median x.csv").fails(2, &["argmin"]);
}

#[test]
fn sorts_and_scans_along_an_axis() {
    let folder = Folder::new();
    folder.write("x.csv", "4,9,2\n1,0,3\n");
    assert_eq!(folder.run("sort x.csv --axis -1").rows(), [[2.0, 4.0, 9.0], [0.0, 1.0, 3.0]]);
    assert_eq!(folder.run("sort x.csv --axis 0 --indices --descending").rows(), [[0.0, 0.0, 1.0], [1.0, 1.0, 0.0]]);
    assert_eq!(folder.run("scan x.csv --axis 1").rows(), [[4.0, 13.0, 15.0], [1.0, 1.0, 4.0]]);
    folder.run("sort x.csv").fails(1, &["--axis"]);
    folder.run("scan x.csv --axis 2").fails(1, &["no axis 2"]);
}

#[test]
fn transforms_real_and_complex_files() {
    let folder = Folder::new();
    folder.write("x.csv", "1\n2\n3\n4\n");
    assert_eq!(folder.run("fft x.csv").rows(), [[10.0, 0.0], [-2.0, 2.0], [-2.0, 0.0], [-2.0, -2.0]]);
    folder.run("fft x.csv --real -o half.npy").succeeds();
    let file = npyz::NpyFile::new(std::fs::File::open(folder.path("half.npy")).unwrap()).unwrap();
    assert_eq!((file.dtype().descr().as_str(), file.shape()), ("'<c8'", &[3][..]));
    assert_eq!(folder.run("fft half.npy --real --inverse").rows(), [[1.0], [2.0], [3.0], [4.0]]);
    assert_eq!(folder.run("fft half.npy --real --inverse --length 1").rows(), [[10.0]]);
    folder.run("fft half.npy --real").fails(1, &["complex", "--real"]);
    folder.run("sort half.npy").fails(1, &["complex"]);

    // [[2 + 4i, 6], [8i, 2]], in columns and big-endian doubles.
    let parts = Vec::from_iter([2f64, 4.0, 0.0, 8.0, 6.0, 0.0, 2.0, 0.0].iter().flat_map(|part| part.to_be_bytes()));
    folder.write("z.npy", npy("'>c16'", true, "(2, 2)", &parts));
    let expected = serde_json::json!([[[4.0, 2.0], [-2.0, 2.0]], [[1.0, 4.0], [-1.0, 4.0]]]);
    assert_eq!(folder.run("fft z.npy --inverse --json").json()["values"], expected);
}

#[test]
fn integers_stay_exact_past_32_bits_or_are_refused() {
    let folder = Folder::new();
    let values: Vec<u8> =
        [4_000_000_001i64, 16_777_217, 4_000_000_000].iter().flat_map(|value| value.to_le_bytes()).collect();
    folder.write("x.npy", npy("'<i8'", false, "(3,)", &values));
    assert_eq!(folder.run("reduce sum x.npy --json --profile mali-400").json()["values"], 8_016_777_218i64);
    folder.run("scan x.npy").fails(1, &["does not fit", "wrapping"]);
    assert_eq!(
        folder.run("scan x.npy --exclusive --json").json()["values"],
        serde_json::json!([0, 4_000_000_001u32, 4_016_777_218u32])
    );
    folder.write("negative.csv", "-2147483648\n-2147483648\n-1\n");
    assert_eq!(folder.run("reduce sum negative.csv --json").json()["values"], -4_294_967_297i64);
}

#[test]
fn compacts_and_sorts_a_row_or_a_column() {
    let folder = Folder::new();
    folder.write("x.csv", "0.5,-1,7,-1\n");
    folder.write("mask.csv", "1e-60\n0\n-3\n0\n");
    assert_eq!(folder.run("compact x.csv mask.csv").rows(), [[0.5], [7.0]]);
    assert_eq!(folder.run("compact x.csv mask.csv --indices").rows(), [[0.0], [2.0]]);
    assert_eq!(folder.run("sort x.csv").rows(), [[-1.0], [-1.0], [0.5], [7.0]]);
    assert_eq!(folder.run("sort x.csv --descending --indices").rows(), [[2.0], [0.0], [1.0], [3.0]]);
    folder.write("short.csv", "1,0\n");
    folder.run("compact x.csv short.csv -o kept.npy").fails(1, &["[4] and [2]"]);
    assert!(!folder.path("kept.npy").exists());
}
