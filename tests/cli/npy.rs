//! `.npy` files of every real type, and damaged ones.

use serde_json::json;

use crate::support::{Folder, Run, npy};

/// Prints the file back, through a product with the identity.
fn load(file: impl AsRef<[u8]>, columns: usize, flags: &str) -> Run {
    let folder = Folder::new();
    folder.write("in.NPY", file);
    folder.write_identity("one.npy", columns);
    folder.run(&format!("matmul in.NPY one.npy --backend cpu {flags}"))
}

#[test]
fn every_real_type_loads_in_both_byte_orders() {
    let garbage = 0x7FFD_5A5A_5A5A << 80;
    let cases: [(&str, [u128; 2], [f32; 2]); 15] = [
        ("b1", [1, 0], [1.0, 0.0]),
        ("i1", [0x80, 0x7F], [-128.0, 127.0]),
        ("u1", [0x80, 0xFF], [128.0, 255.0]),
        ("i2", [0xFFFE, 0x0102], [-2.0, 258.0]),
        ("u2", [0xFFFE, 0x0102], [65534.0, 258.0]),
        ("i4", [0xFFFF_FFFD, 1 << 24], [-3.0, 16_777_216.0]),
        ("u4", [1 << 31, 5], [2_147_483_648.0, 5.0]),
        ("i8", [u64::MAX.into(), 1 << 40], [-1.0, 2f32.powi(40)]),
        ("u8", [1 << 63, 7], [2f32.powi(63), 7.0]),
        ("f2", [0x3E00, 0xC080], [1.5, -2.25]),
        ("f4", [0x3FC0_0000, 0xC010_0000], [1.5, -2.25]),
        ("f8", [0.1f64.to_bits().into(), 1e-300f64.to_bits().into()], [0.1, 0.0]),
        // x87 extended, whose six bytes of padding hold anything, then IEEE 754 quadruple.
        ("f16", [0x3FFF_C000 << 48, garbage | (0xC000_9000 << 48)], [1.5, -2.25]),
        ("f16", [0x3FFF_8000 << 96, 0xC000_2000 << 96], [1.5, -2.25]),
        ("f16", [0x3FFB_9999_9999_9999_9999_9999_9999_999A, 0], [0.1, 0.0]),
    ];
    for (name, items, expected) in cases {
        let size: usize = name[1..].parse().unwrap();
        let little = items.map(|item| item.to_le_bytes()[..size].to_vec()).concat();
        let big = items.map(|item| item.to_be_bytes()[16 - size..].to_vec()).concat();
        for (order, data) in [(if size == 1 { '|' } else { '<' }, little), ('>', big)] {
            let file = npy(&format!("'{order}{name}'"), false, "(1, 2)", &data);
            assert_eq!(load(file, 2, "").rows(), [expected], "{order}{name}");
        }
    }
}

#[test]
fn fortran_order_loads_in_three_dimensions() {
    let mut data = Vec::new();
    for column in 0..4 {
        for row in 0..3 {
            data.extend([0, 1].map(|batch| 100 * batch + 10 * row + column));
        }
    }
    let expected =
        [0, 100].map(|batch| [0, 10, 20].map(|row| [0, 1, 2, 3].map(|column| f64::from(batch + row + column))));
    let report = load(npy("'|u1'", true, "(2, 3, 4)", &data), 4, "--json").json();
    assert_eq!(report["values"], json!(expected));
}

#[test]
fn later_versions_of_the_format_load() {
    let first = npy("'|u1'", false, "(1, 2)", &[3, 4]);
    for version in [2, 3] {
        let file = [b"\x93NUMPY", &[version, 0][..], &first[8..10], &[0, 0], &first[10..]].concat();
        assert_eq!(load(file, 2, "").rows(), [[3.0, 4.0]]);
    }
}

#[test]
fn empty_and_zero_dimensional_arrays_work_as_in_numpy() {
    let folder = Folder::new();
    folder.write_npy("wide.npy", &[0, 3], &[]);
    folder.write_npy("tall.npy", &[3, 0], &[]);
    folder.write_npy("vector.npy", &[2], &[3.0, 4.0]);
    folder.write_npy("number.npy", &[], &[0.5]);
    for (operands, shape, values) in [
        ("wide.npy tall.npy", &[0, 0][..], &[][..]),
        ("tall.npy wide.npy", &[3, 3], &[0.0; 9]),
        ("vector.npy vector.npy --add number.npy", &[], &[25.5]),
    ] {
        folder.run(&format!("matmul {operands} --check -o c.npy")).succeeds();
        assert_eq!(folder.read_npy("c.npy"), (shape.to_vec(), values.to_vec()), "{operands}");
    }
    folder.run("matmul number.npy vector.npy").fails(1, &["a single number", "--alpha"]);
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
    let plain = |shape: &str| npy("'<f4'", false, shape, &[0; 8]);
    let typed = |dtype| npy(dtype, false, "(1,)", &[0; 16]);
    for (file, part) in [
        (npy("'<f8'", false, "(1,)", &1e39f64.to_le_bytes()), "1e39"),
        (plain("(1, 3)"), "cut short"),
        (plain("(16384, 16384)"), "cut short"),
        (plain("(16385, 16384)"), "over the limit"),
        (plain("(0, 1000000000000)"), "over the limit"),
        (plain("(4294967296, 4294967296, 2)"), "over the limit"),
        (plain("(1, 1, 1, 1, 1, 1, 2)"), "7 dimensions"),
        (plain("(-1, 2)"), "negative"),
        (plain(&"(".repeat(5000)), "not valid"),
        (plain("two"), "not valid"),
        (plain("(2,)")[..40].to_vec(), "ends before"),
        (b"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF".to_vec(), "4294967295 bytes"),
        (typed("'<c8'"), "complex"),
        (typed("'|O'"), "'|O'"),
        (typed("'<U4'"), "'<U4'"),
        (typed("[('x', '<f4')]"), "records"),
        (b"PK\x03\x04".to_vec(), ".npz"),
        (b"1,2\n3,4\n".to_vec(), "text"),
        (Vec::new(), "empty"),
    ] {
        load(file, 2, "").fails(1, &["in.NPY", part]);
    }
}

#[test]
fn halves_are_written_as_float16_unless_they_lie_beyond_its_range() {
    let folder = Folder::new();
    let bytes = [0x7BFFu16, 0x8400, 0x3555, 0].map(u16::to_le_bytes).concat();
    folder.write("in.npy", npy("'<f2'", false, "(2, 2)", &bytes));
    folder.write_identity("one.npy", 2);
    let call = "matmul in.npy one.npy --profile es2-half --storage half --output-storage half -o out.npy";
    folder.run(call).succeeds();
    let written = std::fs::read(folder.path("out.npy")).unwrap();
    assert!(String::from_utf8_lossy(&written).contains("'<f2'") && written.ends_with(&bytes), "{written:?}");

    folder.run(&format!("{call} --alpha 4")).succeeds().says(&["written as float32"]);
    assert_eq!(folder.read_npy("out.npy").1[0], 4.0 * 65_504.0);
}
