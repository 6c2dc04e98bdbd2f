//! Follows imports: each file once, before the file that imports it, and within limits.

use super::builder::Builder;
use super::config::Config;
use super::error::{Error, Reason, Result};
use super::presets::Catalog;
use super::table::Registry;
use std::collections::HashSet;
use std::io::{self, Read};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImportLimits {
    /// How many imports a chain may have.
    pub max_depth: usize,
    pub max_files: usize,
    /// How many imports all files together may declare.
    pub max_edges: usize,
    /// How many bytes all files together may have.
    pub max_bytes: usize,
}

impl Default for ImportLimits {
    fn default() -> Self {
        Self {
            max_depth: 64,
            max_files: 1024,
            max_edges: 4096,
            max_bytes: 16 << 20,
        }
    }
}

/// Where registry files are kept.
pub trait Store {
    /// The one name of `reference` as seen from the file `parent`, or from outside.
    fn resolve(&self, parent: Option<&str>, reference: &str) -> io::Result<String>;
    fn open(&mut self, name: &str) -> io::Result<impl Read>;
}

/// A file whose imports are being followed.
struct Open {
    name: String,
    config: Config,
    children: Vec<String>,
}

struct Loader<'a, S> {
    store: &'a mut S,
    limits: ImportLimits,
    chain: Vec<Open>,
    seen: HashSet<String>,
    edges: usize,
    bytes: usize,
}

fn load<S: Store>(
    store: &mut S,
    roots: &[String],
    limits: ImportLimits,
    catalog: &dyn Catalog,
) -> Result<Builder> {
    let mut builder = Builder::default();
    let mut loader = Loader {
        store,
        limits,
        chain: Vec::new(),
        seen: HashSet::new(),
        edges: 0,
        bytes: 0,
    };
    for root in roots {
        let loaded = loader.root(root, &mut builder, catalog);
        loaded.map_err(|error| Error {
            chain: loader.chain.iter().map(|it| it.name.clone()).collect(),
            ..error
        })?;
    }
    Ok(builder)
}

impl Registry {
    /// Combines the configurations at `roots` and all that they import.
    pub fn load<S: Store>(
        store: &mut S,
        roots: &[String],
        limits: ImportLimits,
        catalog: &dyn Catalog,
    ) -> Result<Self> {
        load(store, roots, limits, catalog)?.finish()
    }
}

fn unreadable<T>(name: &str, error: &io::Error) -> Result<T> {
    let reason = match error.kind() {
        io::ErrorKind::InvalidInput => Reason::Import,
        _ => Reason::Io,
    };
    reason.refuse(format!("cannot read the registry {name}: {error}"))
}

fn within(limit: usize, amount: usize, what: &str, option: &str) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    Reason::Limit.refuse(format!(
        "the registry exceeds the limit of {limit} {what} ({option})"
    ))
}

impl<S: Store> Loader<'_, S> {
    /// After an error, the chain ends at the file that is at fault.
    fn root(&mut self, root: &str, builder: &mut Builder, catalog: &dyn Catalog) -> Result<()> {
        let name = self.store.resolve(None, root);
        self.enter(name.or_else(|error| unreadable(root, &error))?)?;
        while let Some(file) = self.chain.last_mut() {
            if let Some(child) = file.children.pop() {
                self.enter(child)?;
            } else {
                builder.config(&file.config, catalog, Some(&file.name))?;
                self.chain.pop();
            }
        }
        Ok(())
    }

    fn enter(&mut self, name: String) -> Result<()> {
        let is_cycle = self.chain.iter().any(|file| file.name == name);
        if !self.seen.insert(name.clone()) && !is_cycle {
            return Ok(());
        }
        let depth = self.chain.len();
        self.chain.push(Open {
            name: name.clone(),
            config: Config::default(),
            children: Vec::new(),
        });
        if is_cycle {
            return Reason::Import.refuse(format!("import cycle: {name} imports itself"));
        }
        within(self.limits.max_depth, depth, "nested imports", "max_depth")?;
        within(self.limits.max_files, self.seen.len(), "files", "max_files")?;
        let config = Config::from_json(&self.read(&name)?)?;
        self.edges += config.imports.len();
        within(self.limits.max_edges, self.edges, "imports", "max_edges")?;
        let children = self.children(&name, &config)?;
        self.chain[depth] = Open {
            name,
            config,
            children,
        };
        Ok(())
    }

    fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let allowed = (self.limits.max_bytes - self.bytes) as u64;
        let mut bytes = Vec::new();
        let file = self.store.open(name);
        let read =
            file.and_then(|file| file.take(allowed.saturating_add(1)).read_to_end(&mut bytes));
        self.bytes += read.or_else(|error| unreadable(name, &error))?;
        within(self.limits.max_bytes, self.bytes, "bytes", "max_bytes")?;
        Ok(bytes)
    }

    /// Last first, so that popping takes them in order.
    fn children(&self, parent: &str, config: &Config) -> Result<Vec<String>> {
        let mut children = Vec::new();
        let mut listed = HashSet::new();
        for import in &config.imports {
            if import.is_empty() || import.starts_with('/') {
                return Reason::Import
                    .refuse(format!("the import {import:?} is not a relative path"));
            }
            let child = self.store.resolve(Some(parent), import);
            let child = child.or_else(|error| unreadable(import, &error))?;
            if !listed.insert(child.clone()) {
                return Reason::Import.refuse(format!("duplicate import: {child} is listed twice"));
            }
            children.push(child);
        }
        children.reverse();
        Ok(children)
    }
}
