//! The source keeps to the layers of `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Each module, and those right below it. It may import them, and whatever they may.
const LAYERS: &[(&str, &[&str])] = &[
    ("error", &[]),
    ("order", &[]),
    ("names", &["error", "order"]),
    ("caps", &["names"]),
    ("format", &["caps"]),
    ("shader", &["format"]),
    ("plan", &["shader"]),
    ("signature", &["format"]),
    ("expr", &["plan", "signature"]),
    ("lang", &["expr"]),
    ("ops", &["expr"]),
    ("graph", &["ops"]),
    ("export", &["ops"]),
    ("context", &["names"]),
    ("gl", &["plan", "context"]),
    ("device", &["gl"]),
    ("tensor", &["graph", "lang", "export", "device"]),
    ("worker", &["device"]),
    ("model", &["tensor"]),
    ("selftest", &["tensor"]),
    ("bench", &["selftest"]),
    ("soak", &["model", "selftest", "worker"]),
    ("ffi", &["model", "selftest", "worker"]),
];

fn may_import(module: &str, other: &str) -> bool {
    let (_, below) = LAYERS.iter().find(|(name, _)| *name == module).unwrap_or_else(|| panic!("{module} has no layer"));
    module == other || below.iter().any(|lower| may_import(lower, other))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// A file without its comments and unit tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join(" ")
}

/// The paths in the `use` tree that `rest` starts with, which is moved past it.
fn paths<'a>(rest: &mut &'a str) -> Vec<Vec<&'a str>> {
    let skip = |rest: &mut &'a str, text| rest.trim_start().strip_prefix(text).map(|after| *rest = after.trim_start());
    *rest = rest.trim_start();
    if skip(rest, "{").is_some() {
        let mut all = Vec::new();
        while skip(rest, "}").is_none() {
            all.extend(paths(rest));
            *rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return all;
    }
    let first;
    (first, *rest) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    let tails = if skip(rest, "::").is_some() { paths(rest) } else { vec![Vec::new()] };
    tails.into_iter().map(|tail| [vec![first], tail].concat()).collect()
}

fn paths_after<'a>(code: &'a str, prefix: &str) -> Vec<Vec<&'a str>> {
    code.match_indices(prefix).flat_map(|(at, _)| paths(&mut &code[at + prefix.len()..])).collect()
}

#[test]
fn every_embedding_test_waits_for_its_turn() {
    for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/embed")) {
        let text = fs::read_to_string(&file).unwrap();
        let [tests, turns] = ["#[test]", "let _turn = crate::one_at_a_time();"].map(|line| text.matches(line).count());
        assert_eq!(tests, turns, "{}", file.display());
    }
}

#[test]
fn imports_run_one_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = code(&source.join("lib.rs"));
    let homes: BTreeMap<_, _> =
        paths_after(&root, "pub use ").into_iter().map(|path| (path[path.len() - 1], path[0])).collect();
    assert_eq!([homes["Tensor"], homes["Export"]], ["tensor", "export"]);
    let mut wrong = Vec::new();
    for file in files(&source) {
        let name = file.strip_prefix(&source).unwrap();
        let module = name.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "bin"].contains(&module) || name.extension().unwrap() != "rs" || name.ends_with("tests.rs") {
            continue;
        }
        let code = code(&file);
        let up_to_the_root = "super::".repeat(name.iter().count() - usize::from(name.ends_with("mod.rs")));
        for path in [paths_after(&code, "crate::"), paths_after(&code, &format!("use {up_to_the_root}"))].concat() {
            let other = homes.get(path[0]).unwrap_or(&path[0]);
            if !may_import(module, other) {
                wrong.push(format!("{} imports {}", name.display(), path.join("::")));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
