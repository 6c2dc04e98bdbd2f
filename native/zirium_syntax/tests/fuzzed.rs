//! Replays the fuzzers' seeds and findings, and every prefix of each.

mod properties;

use std::fs;

fn replay(target: &str, property: fn(&[u8])) {
    let folder = format!("{}/tests/inputs/{target}", env!("CARGO_MANIFEST_DIR"));
    let files: Vec<_> = fs::read_dir(folder).unwrap().flatten().collect();
    assert!(!files.is_empty());
    for file in files {
        println!("{}", file.path().display());
        let bytes = fs::read(file.path()).unwrap();
        (0..=bytes.len()).for_each(|length| property(&bytes[..length]));
    }
}

#[test]
fn lexer() {
    replay("lexer", properties::lexer);
}

#[test]
fn format() {
    replay("format", properties::format);
}

#[test]
fn registry() {
    replay("registry", properties::registry);
}

#[test]
fn query() {
    replay("query", properties::query);
}
