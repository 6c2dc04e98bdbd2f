//! The bundled registries.

use super::entry::{Definition, Entry, compile};
use super::error::{Reason, Result};
use crate::format::{Grammar, Vocabulary};
use crate::stablehlo;
use serde::Deserialize;
use std::sync::Arc;

/// The first four are the core.
pub(super) const BASELINE: [&str; 8] = [
    "builtin.module",
    "func.func",
    "func.call",
    "func.return",
    "arith.constant",
    "arith.addi",
    "cf.br",
    "cf.cond_br",
];

/// The dialects whose syntax MLIR itself knows.
pub trait Catalog {
    fn dialects(&self) -> Vec<String>;
    /// The full names of a dialect's operations.
    fn operations(&self, dialect: &str) -> Option<Vec<String>>;
}

/// A catalog with nothing in it, for use without MLIR.
impl Catalog for () {
    fn dialects(&self) -> Vec<String> {
        Vec::new()
    }

    fn operations(&self, _: &str) -> Option<Vec<String>> {
        None
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    operations: Vec<String>,
    formats: Vec<String>,
    /// Inherent attributes that are written in the dictionary.
    #[serde(default)]
    properties: Vec<String>,
    call_target: Option<String>,
}

pub fn preset_names(catalog: &dyn Catalog) -> Vec<String> {
    let mut names = catalog.dialects();
    names.extend(["baseline", "core", "empty", "stablehlo"].map(String::from));
    names.sort();
    names
}

pub(super) fn native(name: &str) -> Entry {
    let is_call = name.ends_with(".call") || name == "llvm.invoke" || name == "spirv.FunctionCall";
    Entry {
        name: name.to_owned(),
        definition: Definition::Native,
        call_target: is_call.then(|| "callee".to_owned()),
        grammar: None,
    }
}

/// Every dialect's preset includes the core, since its operations come in modules and functions.
pub(super) fn entries(name: &str, catalog: &dyn Catalog) -> Result<Vec<Entry>> {
    let mut entries: Vec<_> = BASELINE[..4].iter().map(|name| native(name)).collect();
    match name {
        "empty" => entries.clear(),
        "core" => {}
        "baseline" => entries.extend(BASELINE[4..].iter().map(|name| native(name))),
        "stablehlo" => entries.extend(bundled(name, stablehlo::PRESET, stablehlo::VOCABULARY)?),
        _ => match catalog.operations(name) {
            Some(operations) => entries.extend(operations.iter().map(|name| native(name))),
            None => {
                let known = preset_names(catalog).join(", ");
                return Reason::Invalid
                    .refuse(format!("unknown preset `{name}`: use one of {known}"));
            }
        },
    }
    Ok(entries)
}

fn bundled(preset: &str, json: &str, vocabulary: Vocabulary) -> Result<Vec<Entry>> {
    let groups: Vec<Group> = serde_json::from_str(json)
        .or_else(|error| Reason::Invalid.refuse(format!("the preset {preset}: {error}")))?;
    let mut entries = Vec::new();
    for group in groups {
        let compile = |text: &String| compile(&group.operations[0], text, vocabulary, "callee");
        let grammar = Arc::new(Grammar {
            formats: group.formats.iter().map(compile).collect::<Result<_>>()?,
            properties: Some(group.properties),
        });
        entries.extend(group.operations.into_iter().map(|name| Entry {
            name,
            definition: Definition::Preset(preset.to_owned()),
            call_target: group.call_target.clone(),
            grammar: Some(Arc::clone(&grammar)),
        }));
    }
    Ok(entries)
}
