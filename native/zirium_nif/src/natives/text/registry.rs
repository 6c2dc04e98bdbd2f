//! A registry is a snapshot in Elixir, and is compiled here when it is used.

use crate::session::{Bytes, Call, FromTerm, IntoTerm, Plain};
use crate::terms::{Error, OwnedTerm, Result};
use parking_lot::Mutex;
use rustler::{Binary, NifException, NifMap, NifTaggedEnum, NifUnitEnum, Term};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use zirium_mlir::text::Upstream;
use zirium_syntax::registry::{
    self as syntax, Archive, Config, Definition, Directory, Files, ImportLimits, Reason, Registry,
    Spelling,
};

natives!(job: [
    registry_named / 1,
    registry_from_configs / 1,
    registry_load / 3,
    registry_merge / 2,
    registry_native / 1,
    registry_names / 1,
    registry_entry / 2,
    registry_presets / 0,
    registry_json_schema / 0,
]);

const CACHE_SIZE: usize = 32;

/// The registries that were used last, the latest at the end.
static CACHE: Mutex<Vec<(Vec<u8>, Arc<Registry>)>> = Mutex::new(Vec::new());

fn remember(snapshot: Vec<u8>, registry: Arc<Registry>) {
    let mut cache = CACHE.lock();
    cache.retain(|(known, _)| *known != snapshot);
    if cache.len() == CACHE_SIZE {
        cache.remove(0);
    }
    cache.push((snapshot, registry));
}

fn recall(snapshot: &[u8]) -> Option<Arc<Registry>> {
    let mut cache = CACHE.lock();
    let index = cache.iter().rposition(|(known, _)| known == snapshot)?;
    cache[index..].rotate_left(1);
    cache.last().map(|(_, registry)| Arc::clone(registry))
}

/// The last snapshot that was read, kept so that no other can come to have its address. Comparing
/// its bytes took 50 µs for each question to a registry of 20,000 ops.
static LAST: Mutex<Option<Kept>> = Mutex::new(None);

type Kept = (Range<usize>, OwnedTerm, Arc<Registry>);

fn place_of(bytes: &[u8]) -> Range<usize> {
    bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len()
}

/// Read from a snapshot.
pub struct Compiled(pub Arc<Registry>);

impl<'a> FromTerm<'a> for Compiled {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let snapshot: &[u8] = call.decode(term)?;
        if let Some((place, _, registry)) = &*LAST.lock()
            && *place == place_of(snapshot)
        {
            return Ok(Self(Arc::clone(registry)));
        }
        let registry = recall(snapshot).map_or_else(|| restore(snapshot), Ok)?;
        // A small binary is copied, so the address must be that of the one which is kept.
        let kept = OwnedTerm::new(term);
        let place = (kept.env).run(|env| {
            Some(place_of(
                Binary::from_term(kept.saved.load(env)).ok()?.as_slice(),
            ))
        });
        *LAST.lock() = place.map(|place| (place, kept, Arc::clone(&registry)));
        Ok(Self(registry))
    }
}

fn restore(snapshot: &[u8]) -> Result<Arc<Registry>> {
    let registry = Registry::from_snapshot(snapshot).map_err(|_| Error::expected("a registry"))?;
    let registry = Arc::new(registry);
    remember(snapshot.to_vec(), Arc::clone(&registry));
    Ok(registry)
}

#[derive(NifUnitEnum)]
enum Fault {
    Io,
    Invalid,
    Format,
    Conflict,
    Import,
    Limit,
}

#[derive(NifException)]
#[module = "Zirium.DialectRegistry.Error"]
struct Refusal {
    reason: Fault,
    message: String,
    chain: Vec<String>,
    operation: Option<String>,
    column: Option<usize>,
}

/// `{:ok, snapshot}` or `{:error, exception}`.
struct Built(syntax::Result<Registry>);

impl<'a> IntoTerm<'a> for Built {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let saved = self.0.map(|registry| {
            let snapshot = registry.snapshot();
            remember(snapshot.clone(), Arc::new(registry));
            Bytes(snapshot)
        });
        saved.map_err(|error| Plain(refusal(error))).into_term(call)
    }
}

fn refusal(error: syntax::Error) -> Refusal {
    let message = error.to_string();
    let (reason, place) = match error.reason {
        Reason::Io => (Fault::Io, None),
        Reason::Invalid => (Fault::Invalid, None),
        Reason::Format { operation, error } => (Fault::Format, Some((operation, error.column))),
        Reason::Conflict => (Fault::Conflict, None),
        Reason::Import => (Fault::Import, None),
        Reason::Limit => (Fault::Limit, None),
    };
    let (operation, column) = place.unzip();
    Refusal {
        reason,
        message,
        chain: error.chain,
        operation,
        column,
    }
}

fn registry_named(_: &mut Call, name: &str) -> Result<Built> {
    Ok(Built(Registry::from_name(name, &Upstream)))
}

fn registry_from_configs(_: &mut Call, texts: Vec<&[u8]>) -> Result<Built> {
    let configs: syntax::Result<Vec<_>> = texts.into_iter().map(Config::from_json).collect();
    Ok(Built(
        configs.and_then(|all| Registry::from_configs(&all, &Upstream)),
    ))
}

#[derive(NifMap)]
struct Limits {
    max_depth: Option<usize>,
    max_files: Option<usize>,
    max_edges: Option<usize>,
    max_bytes: Option<usize>,
}

/// Roots are files, or else resources of the directory or archive `package`.
fn registry_load(
    _: &mut Call,
    package: Option<&str>,
    roots: Vec<String>,
    Plain(given): Plain<Limits>,
) -> Result<Built> {
    let default = ImportLimits::default();
    let limits = ImportLimits {
        max_depth: given.max_depth.unwrap_or(default.max_depth),
        max_files: given.max_files.unwrap_or(default.max_files),
        max_edges: given.max_edges.unwrap_or(default.max_edges),
        max_bytes: given.max_bytes.unwrap_or(default.max_bytes),
    };
    Ok(Built(match package.map(Path::new) {
        None => Registry::load(&mut Files, &roots, limits, &Upstream),
        Some(path) if path.is_dir() => {
            Registry::load(&mut Directory(path.into()), &roots, limits, &Upstream)
        }
        Some(path) => Archive::new(path)
            .and_then(|mut archive| Registry::load(&mut archive, &roots, limits, &Upstream)),
    }))
}

fn registry_merge(_: &mut Call, first: Compiled, second: Compiled) -> Result<Built> {
    Ok(Built(first.0.merged(&second.0)))
}

fn registry_native(_: &mut Call, names: Vec<String>) -> Result<Built> {
    Ok(Built(Registry::native(&names)))
}

fn registry_names(_: &mut Call, Compiled(registry): Compiled) -> Result<Vec<String>> {
    Ok(registry
        .entries()
        .iter()
        .map(|it| it.name.clone())
        .collect())
}

#[derive(NifTaggedEnum)]
enum Written {
    Shape(String),
    Format(String),
}

/// An operation's configured spellings, and its call target.
fn registry_entry(
    _: &mut Call,
    Compiled(registry): Compiled,
    name: &[u8],
) -> Result<(Plain<Vec<Written>>, Option<String>)> {
    let entry = str::from_utf8(name)
        .ok()
        .and_then(|name| registry.get(name));
    let spellings = match entry.map(|entry| &entry.definition) {
        Some(Definition::Configured(spellings)) => &spellings[..],
        _ => &[],
    };
    let written = spellings.iter().map(|spelling| match spelling {
        Spelling::Shape(shape) => Written::Shape(shape.name()),
        Spelling::Format(format) => Written::Format(format.clone()),
    });
    Ok((
        Plain(written.collect()),
        entry.and_then(|it| it.call_target.clone()),
    ))
}

fn registry_presets(_: &mut Call) -> Result<Vec<String>> {
    Ok(syntax::preset_names(&Upstream))
}

fn registry_json_schema(_: &mut Call) -> Result<String> {
    Ok(Config::json_schema())
}
