//! Registries: which operations have custom syntax, and what it is.

mod builder;
mod config;
mod imports;
mod presets;
mod shape;
mod snapshot;
mod stores;

pub use config::Config;
pub use imports::{ImportLimits, Store};
pub use presets::{Catalog, preset_names};
pub use shape::Shape;
pub use stores::{Archive, Directory, Files};

use crate::format::{FormatError, Grammar};
use builder::Builder;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What kind of mistake a registry has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A file or resource could not be read.
    Io,
    Invalid,
    Format {
        operation: String,
        error: FormatError,
    },
    Conflict,
    Import,
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", describe_chain(.chain))]
pub struct Error {
    pub reason: Reason,
    pub message: String,
    /// The files from the root down to the one at fault.
    pub chain: Vec<String>,
}

fn describe_chain(chain: &[String]) -> String {
    match chain {
        [] => String::new(),
        [file] => format!(" (in {file})"),
        _ => format!(" (import chain: {})", chain.join(" -> ")),
    }
}

pub type Result<T> = std::result::Result<T, Error>;

impl Reason {
    fn refuse<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Error {
            reason: self,
            message: message.into(),
            chain: Vec::new(),
        })
    }
}

/// One way of writing an operation, as it was configured.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Spelling {
    Shape(Shape),
    Format(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Definition {
    /// MLIR parses and prints it.
    Native,
    /// It comes with this bundled preset.
    Preset(String),
    /// One spelling, or alternatives.
    Configured(Vec<Spelling>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub definition: Definition,
    /// The attribute that names the callee, if it is a direct call.
    pub call_target: Option<String>,
    pub(crate) grammar: Option<Arc<Grammar>>,
}

#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// Sorted by name.
    entries: Vec<Entry>,
    by_name: FxHashMap<String, u32>,
    /// Operations that need no dialect before their name, anywhere.
    shorthands: FxHashMap<String, u32>,
}

impl Registry {
    fn new(entries: Vec<Entry>) -> Self {
        let named = || entries.iter().zip(0..);
        let shorthands = named().filter_map(|(entry, index)| {
            let (dialect, name) = entry.name.split_once('.')?;
            let is_short =
                entry.definition == Definition::Native && ["builtin", "func"].contains(&dialect);
            is_short.then(|| (name.to_owned(), index))
        });
        Self {
            by_name: named()
                .map(|(entry, index)| (entry.name.clone(), index))
                .collect(),
            shorthands: shorthands.collect(),
            entries,
        }
    }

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

    /// Combines the configurations at `roots` and all that they import.
    pub fn load<S: Store>(
        store: &mut S,
        roots: &[String],
        limits: ImportLimits,
        catalog: &dyn Catalog,
    ) -> Result<Self> {
        imports::load(store, roots, limits, catalog)?.finish()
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

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.find(name).map(|index| self.entry(index))
    }

    pub fn is_native(&self, name: &str) -> bool {
        self.get(name).is_some_and(|entry| entry.grammar.is_none())
    }

    pub(crate) fn entry(&self, index: u32) -> &Entry {
        &self.entries[index as usize]
    }

    pub(crate) fn find(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
    }

    /// Resolves a name without a dialect, first in the dialect of the enclosing operation.
    pub(crate) fn find_shorthand(&self, name: &str, enclosing: Option<u32>) -> Option<u32> {
        if name.contains('.') {
            return None;
        }
        let dialect = enclosing.and_then(|index| self.entry(index).name.split_once('.'));
        let own = dialect.and_then(|(dialect, _)| self.find(&format!("{dialect}.{name}")));
        let own = own.filter(|&index| self.entry(index).grammar.is_none());
        own.or_else(|| self.shorthands.get(name).copied())
    }
}
