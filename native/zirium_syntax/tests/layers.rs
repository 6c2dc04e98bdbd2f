//! The top-level modules of each crate in `native/layers` import only those listed before them.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

fn tokens(stream: TokenStream) -> Vec<TokenTree> {
    let is_path_separator = |it: &TokenTree| is(it, ":");
    stream
        .into_iter()
        .filter(|it| !is_path_separator(it))
        .collect()
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// The first name of a path, or of each path in braces.
fn heads(token: &TokenTree) -> Vec<String> {
    match token {
        TokenTree::Group(group) => (tokens(group.stream()).split(|it| is(it, ",")))
            .flat_map(|path| path.first().map(heads).unwrap_or_default())
            .collect(),
        _ => vec![token.to_string()],
    }
}

/// The names that code takes from the crate's root, which is `depth` modules above it.
fn imports(code: TokenStream, depth: usize) -> Vec<String> {
    let (code, mut names) = (tokens(code), Vec::new());
    for (at, token) in code.iter().enumerate() {
        let before = || code[..at].iter().rev();
        let supers = before().take_while(|it| is(it, "super")).count();
        if supers == depth || before().next().is_some_and(|it| is(it, "crate")) {
            names.extend(heads(token));
        } else if let TokenTree::Group(group) = token {
            let is_module = before().nth(1).is_some_and(|it| is(it, "mod"));
            names.extend(imports(
                group.stream(),
                depth + usize::from(is_module) - supers,
            ));
        }
    }
    names
}

/// The module that each name in a `use` of the root comes from.
fn reexports(root: &str) -> HashMap<String, String> {
    let mut origins = HashMap::new();
    for statement in root
        .split("use ")
        .skip(1)
        .filter_map(|it| it.split(';').next())
    {
        let words = statement.split(|it: char| !it.is_alphanumeric() && it != '_');
        let mut words = words.filter(|it| !["", "crate", "self"].contains(it));
        let module = words.next().unwrap_or_default();
        origins.extend(words.map(|name| (name.to_owned(), module.to_owned())));
    }
    origins
}

/// `files` has each file's path under `src`, and its text.
fn faults(order: &[&str], files: &[(PathBuf, String)]) -> Vec<String> {
    let root = files.iter().find(|it| it.0 == Path::new("lib.rs"));
    let origins = reexports(root.map_or("", |it| &it.1));
    let rank = |module: &str| order.iter().position(|it| *it == module);
    let mut faults = Vec::new();
    for (path, text) in files {
        let stem = path.with_extension("");
        let modules: Vec<_> = stem.iter().filter(|it| *it != "mod").collect();
        let (own, path) = (modules[0].to_string_lossy(), path.display());
        if own == "lib" || own == "bin" {
            continue;
        }
        let Some(own) = rank(&own) else {
            faults.push(format!("{path} is in no layer"));
            continue;
        };
        for name in imports(text.parse().unwrap(), modules.len()) {
            let found = rank(&name).or_else(|| rank(origins.get(&name)?));
            if found.is_some_and(|found| found > own) {
                faults.push(format!("{path} imports {name}, which comes later"));
            }
        }
    }
    faults
}

fn sources(root: &Path, folder: &Path) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(folder)).unwrap() {
        let path = folder.join(entry.unwrap().file_name());
        match path.extension() {
            None => files.extend(sources(root, &path)),
            Some(it) if it == "rs" => {
                files.push((path.clone(), fs::read_to_string(root.join(path)).unwrap()));
            }
            Some(_) => {}
        }
    }
    files
}

#[test]
fn modules_import_only_earlier_ones() {
    let native = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let list = fs::read_to_string(native.join("layers")).unwrap();
    for line in list.lines().filter(|line| !line.starts_with('#')) {
        let (name, order) = line.split_once(':').expect("a crate, `:` and its modules");
        let order: Vec<_> = order.split_whitespace().collect();
        let faults = faults(
            &order,
            &sources(&native.join(name).join("src"), Path::new("")),
        );
        assert!(faults.is_empty(), "in {name}:\n{}", faults.join("\n"));
    }
}

#[test]
fn each_way_of_importing_is_seen() {
    let check = |path: &str, text: &str| {
        let files = [("lib.rs", "pub use late::{deep::Thing};"), (path, text)];
        faults(
            &["early", "late"],
            &files.map(|it| (it.0.into(), it.1.into())),
        )
    };
    for (path, text) in [
        ("early.rs", "use crate::late::Thing;"),
        ("early.rs", "use crate::{early::Own, late};"),
        ("early.rs", "fn make() { crate::Thing::new(); }"),
        ("early/mod.rs", "use super::late;"),
        ("early/inner.rs", "use super::super::late;"),
        ("early/inner.rs", "use super::{super::late};"),
        ("early.rs", "mod tests { use super::super::late; }"),
        ("unlisted.rs", ""),
    ] {
        assert_eq!(check(path, text).len(), 1, "{path}: {text}");
    }
    for (path, text) in [
        ("late.rs", "use crate::early;"),
        ("early/inner.rs", "use super::late; // crate::late"),
        (
            "early.rs",
            "pub(crate) fn late() {} mod tests { use super::late; }",
        ),
    ] {
        assert_eq!(check(path, text).len(), 0, "{path}: {text}");
    }
}
