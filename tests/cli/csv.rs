//! CSV as people save it.

use crate::support::{Folder, Run, uniform};

const TABLE: [[f32; 3]; 2] = [[1.5, -2.25, 3.0], [1234.5, 0.125, -6000.0]];
const CLEAN: &str = "1.5,-2.25,3\n1234.5,0.125,-6000\n";

/// Prints the file back, through a product with the identity.
fn load(contents: impl AsRef<[u8]>, columns: usize, flags: &str) -> Run {
    let folder = Folder::new();
    folder.write("in.csv", contents);
    folder.write_identity("one.npy", columns);
    folder.run(&format!("matmul in.csv one.npy --backend cpu {flags}"))
}

#[test]
fn each_way_of_writing_the_values_loads_like_the_clean_file() {
    for text in [
        CLEAN,
        "1,5;-2,25;3\n1234,5;0,125;-6000",
        "1.5;-2.25;3\n1234.5;0.125;-6000\n",
        "1,5;-2,25;3\n1.234,5;0,125;-6.000\n",
        "1,5;-2,25;3\n1\u{A0}234,5;0,125;-6 000\n",
        "1.5;-2.25;3\n1'234.5;0.125;-6'000\n",
        "1.5,-2.25,3\n\"1,234.5\",0.125,\"-6,000\"\n",
        "\"1,5\",\"-2,25\",\"3\"\n\"1234,5\",\"0,125\",\"-6000\"\n",
        "1.5\t-2.25\t3\n1234.5\t0.125\t-6000\n",
        "1,5\t-2,25\t3\n1234,5\t0,125\t-6000\n",
        "1.5|-2.25|3\n1234.5|0.125|-6000\n",
        "   1.5e0  -2.25E+00 +3.\n1234.5   .125 -6e3  \n",
        " 1.5 ,\t-2.25, \"3\"\t\n1234.5,\t0.125,\u{A0}-6000 \n",
        "1.5,\u{2212}2.25,3\n1234.5,0.125,\u{2212}6000\n",
        "1.5,-2.25,3,\n1234.5,0.125,-6000,\n,,,\n",
        ",,,\n,x,y,z\n,1.5,-2.25,3\n,1234.5,0.125,-6000\n",
        "\r\n1.5,-2.25,3\r\n  \r\n\r1234.5,0.125,-6000\r\n\r\n\x1A",
    ] {
        let run = load(text, 3, "");
        assert_eq!(run.rows(), TABLE, "{text:?}");
        assert_eq!(run.stderr, "", "{text:?}");
    }
}

#[test]
fn titles_headers_and_comments_are_skipped() {
    for above in [
        "x,y,z\n",
        "Weights; run 3, \"final\"\n\nx1,x2,x3\n-,-,-\n",
        "Report,,\n,,\n",
        "Exported,2024\n\n",
        "2024-01-05 12:30 export\n\n",
        "\"first\nname\",b,c\n",
        "# 3 columns, 2 rows\n",
        "sep=,\n",
        "```csv\n",
    ] {
        assert_eq!(load(format!("{above}{CLEAN}# end\n"), 3, "").rows(), TABLE, "{above:?}");
    }
}

#[test]
fn row_labels_from_pandas_and_r_are_dropped_with_a_note() {
    for text in [
        ",0,1,2\n0,1.5,-2.25,3\n1,1234.5,0.125,-6000\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2.25,3\n\"2\",1234.5,0.125,-6000\n",
        ";x;y;z\nnorth;1,5;-2,25;3\nsouth;1234,5;0,125;-6000\n",
    ] {
        assert_eq!(load(text, 3, "").says(&["row labels"]).rows(), TABLE, "{text:?}");
    }
}

#[test]
fn every_usual_encoding_loads() {
    let text = "\u{FEFF}Größe;b;c\r\n1,5;-2,25;3\r\n1234,5;0,125;-6000\r\n";
    for bytes in [
        text.as_bytes().to_vec(),
        format!("\u{FEFF}{CLEAN}").into_bytes(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.chars().skip(1).map(|latin1| latin1 as u8).collect(),
    ] {
        assert_eq!(load(&bytes, 3, "").rows(), TABLE, "{bytes:?}");
    }
}

#[test]
fn a_damaged_file_is_refused_with_the_line_and_the_cause() {
    for (text, parts) in [
        ("1,2\n\n\r3\n", &["line 4 has 1 value", "line 1 has 2"][..]),
        ("a,b\r\n1,2\r\n3,4,5\r\n", &["line 3 has 3", "line 2 has 2"]),
        (",2\n3,4\n", &["line 1, column 1", "empty"]),
        ("1,,3\n", &["line 1, column 2", "empty"]),
        ("1,2\n3,\n", &["line 2, column 2", "empty"]),
        ("x,y,z\n1,2,\n3,4,\n", &["line 2, column 3", "empty"]),
        ("1,2\n3,4 kg\n", &["line 2, column 2", "\"4 kg\""]),
        ("1,2\nTotal,6\n", &["line 2, column 1", "\"Total\""]),
        ("1,2\n(3),4\n", &["line 2, column 1", "minus sign"]),
        ("1,2\n#N/A,4\n", &["line 2, column 1", "missing"]),
        ("#DIV/0!,2\n3,4\n", &["line 1, column 1", "#DIV/0!"]),
        ("n/a\n3\n", &["line 1, column 1", "n/a"]),
        ("oops,2\n3,4\n", &["line 1, column 1", "--header-rows"]),
        ("1,2x\n3,4,5\n", &["line 1, column 2"]),
        ("about 1.5\n2.5\n", &["line 1, column 1"]),
        ("1.5;2\n3,5;4\n", &["line 2, column 1", "decimal point"]),
        ("1,2;\n3,4;\n", &["line 1, column 1", "semicolon"]),
        ("1,1e39\n", &["line 1, column 2", "f32"]),
        ("\"Title\n1,2\n\"\n3,4\n", &["line 1", "quote"]),
        ("", &["no numbers"]),
        ("x,y\n", &["no numbers"]),
        ("1\0,\0", &["UTF-8"]),
        ("PK\x03\x04", &["export"]),
    ] {
        load(text, 2, "").says(&["in.csv"]).fails(1, parts);
    }
}

#[test]
fn an_ambiguous_file_is_refused_and_each_flag_it_names_settles_it() {
    type Reading<'a> = (&'a str, &'a [&'a [f32]]);
    let cases: [(&str, &str, [Reading; 2]); 6] = [
        (
            "2;1.250\n",
            "line 1, column 2",
            [("--decimal point", &[&[2.0, 1.25]]), ("--decimal comma", &[&[2.0, 1250.0]])],
        ),
        (
            "2\t1,250\n",
            "line 1, column 2",
            [("--decimal point", &[&[2.0, 1250.0]]), ("--decimal comma", &[&[2.0, 1.25]])],
        ),
        ("mass\n1,5\n", "line 2", [("--delimiter comma", &[&[1.0, 5.0]]), ("--decimal comma", &[&[1.5]])]),
        (
            "1,5\n2,05\n",
            "line 2",
            [("--delimiter comma", &[&[1.0, 5.0], &[2.0, 5.0]]), ("--decimal comma", &[&[1.5], &[2.05]])],
        ),
        (
            "0,1,2\n0.5,1.5,2.5\n",
            "line 1",
            [("--header-rows 1", &[&[0.5, 1.5, 2.5]]), ("--header-rows 0", &[&[0.0, 1.0, 2.0], &[0.5, 1.5, 2.5]])],
        ),
        (",y\n7,8\n", "line 1", [("--label-columns 1", &[&[8.0]]), ("--label-columns 0", &[&[7.0, 8.0]])]),
    ];
    for (text, place, readings) in cases {
        for (flag, rows) in readings {
            load(text, rows[0].len(), "").fails(1, &[place, flag]);
            assert_eq!(load(text, rows[0].len(), flag).rows(), rows, "{text:?} {flag}");
        }
    }
}

#[test]
fn three_decimals_follow_the_habit_of_the_delimiter() {
    for text in ["1.125,2.250\n", "1.125\t2.250\n", "1,125;2,250\n"] {
        assert_eq!(load(text, 2, "").rows(), [[1.125, 2.25]], "{text:?}");
    }
}

#[test]
fn a_gap_in_a_single_column_is_skipped_with_a_note() {
    for (text, line) in [("1\n\n2\n\n", "line 2"), ("\"\"\n1\n2\n", "line 1")] {
        assert_eq!(load(text, 1, "").says(&[line, "missing"]).rows(), [[1.0], [2.0]]);
    }
}

#[test]
fn spaces_between_thousands_are_not_taken_for_delimiters() {
    let column = "1 234,5\n2 500\n";
    load(column, 1, "").fails(1, &["line 1"]);
    load(column, 1, "--decimal comma").fails(1, &["line 1", "--delimiter tab"]);
    assert_eq!(load(column, 1, "--decimal comma --delimiter tab").rows(), [[1234.5], [2500.0]]);
}

#[test]
fn a_flag_can_name_one_file() {
    let folder = Folder::new();
    folder.write("A.CSV", "2020;2021\nnorth;0,5;2\n");
    folder.write("x.Csv", "2,5\n4,5\n");
    let call = "matmul A.CSV x.Csv --backend cpu --header-rows A.CSV=1 --label-columns ./A.CSV=1";
    assert_eq!(folder.run(call).says(&["x.Csv is read as two columns"]).rows(), [[9.0, 12.5]]);
    assert_eq!(folder.run(&format!("{call} --decimal x.Csv=comma")).rows(), [[10.25]]);
}

#[test]
fn written_files_read_back_bit_for_bit() {
    let scale = |(index, value): (usize, &f32)| value * 2f32.powi(index as i32 - 126);
    let mut values: Vec<f32> = uniform(250, 1).iter().enumerate().map(scale).collect();
    values.extend([0.0, 1.125, f32::MAX, f32::from_bits(1), f32::INFINITY, f32::NEG_INFINITY, f32::NAN]);
    let folder = Folder::new();
    folder.write_npy("in.npy", &[values.len(), 1], &values);
    folder.write_identity("one.npy", 1);
    folder.run("matmul in.npy one.npy --backend cpu -o out.csv").succeeds();
    folder.run("matmul out.csv one.npy --backend cpu -o out.npy").succeeds();

    let bits = |values: &[f32]| -> Vec<_> { values.iter().map(|v| (!v.is_nan()).then(|| v.to_bits())).collect() };
    assert_eq!(bits(&folder.read_npy("out.npy").1), bits(&values));
}
