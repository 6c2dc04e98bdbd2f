//! Combines configurations, and holds the rules for duplicates and conflicts.

use super::config::{Alternative, Config};
use super::entry::{Definition, Entry, Spelling, compile};
use super::error::{Reason, Result};
use super::presets::{self, BASELINE, Catalog};
use super::table::Registry;
use crate::directives;
use crate::format::{Format, Grammar, Vocabulary};
use crate::text::{Kind, is_dotted_name, sole_token};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const MAX_ALTERNATIVES: usize = 64;

/// Names that stand for a built-in operation, when that is there.
const RESERVED: [(&str, &str); 2] = [("module", "builtin.module"), ("return", "func.return")];

#[derive(Default)]
pub(super) struct Builder {
    /// Each entry with the file that it came from.
    entries: BTreeMap<String, (Entry, Option<String>)>,
    presets: BTreeSet<String>,
}

impl Builder {
    pub fn finish(self) -> Result<Registry> {
        for (short, full) in RESERVED {
            let entry = self.entries.get(full);
            if let Some((_, file)) = self.entries.get(short)
                && entry.is_some_and(|(entry, _)| entry.definition == Definition::Native)
            {
                let place = place(file.as_deref());
                let message =
                    format!("the name `{short}`{place} is reserved by the built-in `{full}`");
                return Reason::Conflict.refuse(message);
            }
        }
        let entries = self.entries.into_values().map(|(entry, _)| entry);
        Ok(Registry::new(entries.collect()))
    }

    pub fn add(&mut self, entry: Entry, file: Option<&str>) -> Result<()> {
        let Some((known, known_file)) = self.entries.get(&entry.name) else {
            let file = file.map(str::to_owned);
            self.entries.insert(entry.name.clone(), (entry, file));
            return Ok(());
        };
        if known.definition == entry.definition && known.call_target == entry.call_target {
            return Ok(());
        }
        Reason::Conflict.refuse(format!(
            "conflicting definitions of `{}`: {}{} and {}",
            entry.name,
            describe(known),
            place(known_file.as_deref()),
            describe(&entry)
        ))
    }

    pub fn native(&mut self, name: &str) -> Result<()> {
        self.add(presets::native(name), None)
    }

    pub fn preset(&mut self, name: &str, catalog: &dyn Catalog) -> Result<()> {
        if !self.presets.insert(name.to_owned()) {
            return Ok(());
        }
        let entries = presets::entries(name, catalog)?;
        entries.into_iter().try_for_each(|it| self.add(it, None))
    }

    pub fn config(
        &mut self,
        config: &Config,
        catalog: &dyn Catalog,
        file: Option<&str>,
    ) -> Result<()> {
        require_unique("preset", &config.presets)?;
        require_unique("built-in", &config.builtins)?;
        require_unique(
            "shape for",
            config.operation_shapes.iter().map(|it| &it.name),
        )?;
        require_unique(
            "format for",
            config.operation_formats.iter().map(|it| &it.name),
        )?;
        let alternatives = config.operation_alternatives.iter();
        require_unique("alternatives for", alternatives.map(|it| &it.name))?;

        for name in &config.presets {
            self.preset(name, catalog)?;
        }
        for name in &config.builtins {
            if !BASELINE.contains(&name.as_str()) {
                let known = BASELINE.join(", ");
                let message = format!("`{name}` is not in the built-in catalog, which has {known}");
                return Reason::Invalid.refuse(message);
            }
            self.native(name)?;
        }
        for it in &config.operation_shapes {
            let spellings = vec![Spelling::Shape(it.shape)];
            self.add(configured(&it.name, spellings, &it.callee_attribute)?, file)?;
        }
        for it in &config.operation_formats {
            let spellings = vec![Spelling::Format(it.format.clone())];
            self.add(configured(&it.name, spellings, &it.callee_attribute)?, file)?;
        }
        for it in &config.operation_alternatives {
            let spellings = spellings(&it.name, &it.alternatives)?;
            self.add(configured(&it.name, spellings, &it.callee_attribute)?, file)?;
        }
        Ok(())
    }
}

impl Registry {
    /// A preset, or `empty`, `core` or `baseline`.
    pub fn from_name(name: &str, catalog: &dyn Catalog) -> Result<Self> {
        let mut builder = Builder::default();
        builder.preset(name, catalog)?;
        builder.finish()
    }

    /// Combines configurations that import nothing.
    pub fn from_configs(configs: &[Config], catalog: &dyn Catalog) -> Result<Self> {
        let mut builder = Builder::default();
        for config in configs {
            if let Some(import) = config.imports.first() {
                return Reason::Import.refuse(format!(
                    "the import `{import}` is unresolved: load the registry from a file or a package"
                ));
            }
            builder.config(config, catalog, None)?;
        }
        builder.finish()
    }

    /// Both registries together. They may share operations that they define alike.
    pub fn merged(&self, other: &Self) -> Result<Self> {
        let mut builder = Builder::default();
        for entry in self.entries.iter().chain(&other.entries) {
            builder.add(entry.clone(), None)?;
        }
        builder.finish()
    }

    /// Leaves these operations to MLIR, whose context must know their syntax.
    pub fn native(names: &[String]) -> Result<Self> {
        let mut builder = Builder::default();
        names.iter().try_for_each(|name| builder.native(name))?;
        builder.finish()
    }
}

fn place(file: Option<&str>) -> String {
    file.map(|file| format!(" in {file}")).unwrap_or_default()
}

fn describe(entry: &Entry) -> String {
    let spell = |spelling: &Spelling| match spelling {
        Spelling::Shape(shape) => format!("the shape {}", shape.name()),
        Spelling::Format(format) => format!("the format {format:?}"),
    };
    let Definition::Configured(spellings) = &entry.definition else {
        return match &entry.definition {
            Definition::Preset(name) => format!("the preset {name}"),
            _ => "the built-in syntax".to_owned(),
        };
    };
    let spellings: Vec<_> = spellings.iter().map(spell).collect();
    let target = entry.call_target.iter();
    target.fold(spellings.join(" or "), |all, name| {
        format!("{all} with the callee in `{name}`")
    })
}

fn require_unique<'a>(kind: &str, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = BTreeSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => {
            Reason::Conflict.refuse(format!("duplicate {kind} `{name}` in one configuration"))
        }
        None => Ok(()),
    }
}

fn spellings(name: &str, alternatives: &[Alternative]) -> Result<Vec<Spelling>> {
    if !(2..=MAX_ALTERNATIVES).contains(&alternatives.len()) {
        let message =
            format!("`{name}` needs at least two alternatives, and at most {MAX_ALTERNATIVES}");
        return Reason::Invalid.refuse(message);
    }
    let spelling = |alternative: &Alternative| match (alternative.shape, &alternative.format) {
        (Some(shape), None) => Ok(Spelling::Shape(shape)),
        (None, Some(format)) => Ok(Spelling::Format(format.clone())),
        _ => Reason::Invalid.refuse(format!(
            "each alternative of `{name}` has either a shape or a format"
        )),
    };
    alternatives.iter().map(spelling).collect()
}

pub(super) fn configured(
    name: &str,
    spellings: Vec<Spelling>,
    callee: &Option<String>,
) -> Result<Entry> {
    if sole_token(name) != Some(Kind::Word) {
        return Reason::Invalid.refuse(format!("{name:?} cannot be the name of an operation"));
    }
    let target = callee.as_deref().unwrap_or("callee");
    if !is_dotted_name(target) {
        let message =
            format!("the callee_attribute {target:?} of `{name}` is not a dotted ASCII identifier");
        return Reason::Invalid.refuse(message);
    }
    let compile = |spelling: &Spelling| match spelling {
        Spelling::Shape(shape) => compile(name, shape.format(), directives::VOCABULARY, target),
        Spelling::Format(format) => compile(name, format, Vocabulary::Registry, target),
    };
    let formats = spellings.iter().map(compile).collect::<Result<Vec<_>>>()?;
    if callee.is_some() && !formats.iter().all(Format::has_callee) {
        return Reason::Invalid.refuse(format!(
            "`{name}` has a callee_attribute, which needs the shape call_like or a format with $callee"
        ));
    }
    Ok(Entry {
        name: name.to_owned(),
        definition: Definition::Configured(spellings),
        call_target: formats
            .iter()
            .all(Format::has_callee)
            .then(|| target.to_owned()),
        grammar: Some(Arc::new(Grammar::new(formats))),
    })
}
