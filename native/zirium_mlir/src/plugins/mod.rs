//! MLIR's dialect and pass plugins. Each is opened once, and stays for the life of the process.

mod file;
#[cfg(target_os = "linux")]
mod scope;
pub mod trial;

pub use crate::ffi::passes::has_pass;

use crate::ffi::library::{BadEntry, Library, Registry, entry_name};
use crate::{Context, OwnedContext};
use file::Stamp;
use parking_lot::Mutex;
use std::path::{Path, PathBuf};

static OPENED: Mutex<Vec<Opened>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Dialect,
    Pass,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reason {
    NotAPlugin,
    ApiVersion,
    UnresolvedSymbols,
    NamespaceTaken,
    Changed,
}

#[derive(Clone, Debug)]
pub struct Refusal(pub Reason, pub String);

type Result<T> = std::result::Result<T, Refusal>;

pub struct Plugin {
    pub name: String,
    pub version: String,
    pub dialects: Vec<String>,
    registry: Registry,
}

struct Opened {
    path: PathBuf,
    stamp: Stamp,
    library: Library,
    /// A callback runs once, also if it fails.
    plugins: Vec<(Kind, Result<&'static Plugin>)>,
}

impl Kind {
    fn entry(self) -> &'static str {
        entry_name(self == Self::Dialect)
    }

    /// `defines` tells whether the library has a symbol.
    fn missing_entry(self, defines: impl Fn(&str) -> bool) -> Refusal {
        let (other, noun) = match self {
            Self::Dialect => (Self::Pass, "pass"),
            Self::Pass => (Self::Dialect, "dialect"),
        };
        let mut text = format!("it does not export {}", self.entry());
        if defines(other.entry()) {
            text += &format!("; load it as a {noun} plugin");
        }
        Refusal(Reason::NotAPlugin, text)
    }
}

/// Opens a plugin and runs its callback, unless that has been done. This registers its passes.
pub fn open(path: &Path, kind: Kind) -> Result<&'static Plugin> {
    open_after(path, kind, |path, opened| {
        let earlier = opened
            .iter()
            .flat_map(|it| it.plugins.iter().map(|plugin| (&*it.path, plugin.0)));
        trial::run(earlier.chain([(path, kind)]))
    })
}

/// For a process that may crash.
pub(crate) fn open_untried(path: &Path, kind: Kind) -> Result<&'static Plugin> {
    open_after(path, kind, |_, _| Ok(()))
}

/// `check` comes before any of the plugin's code that has not run yet.
fn open_after(
    path: &Path,
    kind: Kind,
    check: impl Fn(&Path, &[Opened]) -> Result<()>,
) -> Result<&'static Plugin> {
    let path = path.canonicalize().map_err(file::unreadable)?;
    let mut opened = OPENED.lock();
    let index = match opened.iter().position(|it| it.path == path) {
        Some(index) => {
            opened[index].stamp.check(&path)?;
            if let Some((_, outcome)) = opened[index].plugins.iter().find(|it| it.0 == kind) {
                return outcome.clone();
            }
            check(&path, &opened)?;
            index
        }
        None => {
            let stamp = file::inspect(&path, kind)?;
            check(&path, &opened)?;
            let library = link(&path, &opened)?;
            opened.push(Opened {
                path,
                stamp,
                library,
                plugins: Vec::new(),
            });
            opened.len() - 1
        }
    };

    let file = &mut opened[index];

    let outcome = register(file.library, kind);
    file.plugins.push((kind, outcome.clone()));
    outcome
}

/// Plugins keep their symbols to themselves, so that two may define the same ones. Each sees MLIR,
/// LLVM, and those earlier plugins that it needs.
fn link(path: &Path, earlier: &[Opened]) -> Result<Library> {
    let upstream = [c"_ZN4mlir11MLIRContextD1Ev", c"LLVMContextCreate"].map(Library::file_of);
    let mut visible: Vec<&Path> = upstream.iter().flatten().map(Path::new).collect();
    let mut private: Vec<&Opened> = earlier.iter().collect();
    loop {
        #[cfg(target_os = "linux")]
        let scope =
            scope::library_of(&[&visible[..], &[path]].concat()).map_err(file::unreadable)?;
        #[cfg(target_os = "macos")]
        let scope = visible.clone();
        let message = match Library::open(path, &scope) {
            Ok(library) => return Ok(library),
            Err(message) => message,
        };
        let provider = missing_symbol(&message)
            .and_then(|name| private.iter().position(|it| it.library.defines(name)));
        match provider {
            Some(index) => visible.push(&private.remove(index).path),
            None => return Err(explain_link(path, &message)),
        }
    }
}

/// From the message of Linux's loader, or of macOS's.
fn missing_symbol(message: &str) -> Option<&str> {
    let marks = [
        "undefined symbol: ",
        "symbol not found in flat namespace '_",
    ];
    let (_, name) = marks.iter().find_map(|it| message.split_once(it))?;
    Some(name.trim_end_matches('\''))
}

fn explain_link(path: &Path, message: &str) -> Refusal {
    let own_name = format!("{}: ", path.display());
    let text = message.strip_prefix(&own_name);
    let lacks_dependency = text.is_none() || message.contains("not found");
    let reason = match lacks_dependency || missing_symbol(message).is_some() {
        true => Reason::UnresolvedSymbols,
        false => Reason::NotAPlugin,
    };
    Refusal(reason, text.unwrap_or(message).to_owned())
}

fn register(library: Library, kind: Kind) -> Result<&'static Plugin> {
    let info = library.plugin_info(kind == Kind::Dialect);
    let info = info.map_err(|bad| match bad {
        BadEntry::Missing => kind.missing_entry(|name| library.defines(name)),
        BadEntry::NoCallback => Refusal(Reason::NotAPlugin, "its callback is null".into()),
        BadEntry::ApiVersion(found, ours) => Refusal(
            Reason::ApiVersion,
            format!("it has plugin API version {found}, and this MLIR has version {ours}"),
        ),
    })?;

    let registry = info.register().map_err(explain_fatal)?;
    Ok(Box::leak(Box::new(Plugin {
        name: info.name,
        version: info.version,
        dialects: registry.names(),
        registry,
    })))
}

fn explain_fatal(message: String) -> Refusal {
    match message.split_once("previously registered for pass ") {
        Some((_, flag)) => Refusal(
            Reason::NamespaceTaken,
            format!("the pass name '{flag}' is already taken in this VM"),
        ),
        None if message.contains("same namespace") => Refusal(Reason::NamespaceTaken, message),
        None => Refusal(Reason::NotAPlugin, message),
    }
}

impl Plugin {
    /// Whether `name` stands for the same dialect in this plugin as in the context.
    fn agrees_with(&self, context: Context, name: &str) -> bool {
        let alone = OwnedContext::new(false);
        self.registry.append_to(alone.get());
        alone.get().dialect_identity(name) == context.dialect_identity(name)
    }
}

/// The file of each dialect plugin, in the order of loading, and whether the context has it.
pub(crate) fn dialect_files(context: Context) -> Vec<(PathBuf, bool)> {
    let mut files = Vec::new();
    for file in OPENED.lock().iter() {
        let plugins = file.plugins.iter().filter(|it| it.0 == Kind::Dialect);
        files.extend(plugins.filter_map(|it| Some((file.path.clone(), *it.1.as_ref().ok()?))));
    }
    let known = context.dialect_names();
    let has = |plugin: &Plugin| {
        let mut names = plugin.dialects.iter();
        names.all(|name| known.contains(name) && plugin.agrees_with(context, name))
    };
    let files = files.into_iter();
    files.map(|(path, plugin)| (path, has(plugin))).collect()
}

/// The plugins that one context has.
#[derive(Default)]
pub struct Active(Vec<&'static Plugin>);

impl Active {
    /// Gives the context all of the plugin's dialects, or none.
    pub fn add(&mut self, context: Context, plugin: &'static Plugin) -> Result<()> {
        if self.0.iter().any(|&it| std::ptr::eq(it, plugin)) {
            return Ok(());
        }
        let known = context.dialect_names();
        for name in plugin.dialects.iter().filter(|it| known.contains(it)) {
            // A plugin may list the dialects that it builds on.
            if !plugin.agrees_with(context, name) {
                let owner = match self.0.iter().find(|it| it.dialects.contains(name)) {
                    Some(other) => format!("the plugin '{}'", other.name),
                    None => "another dialect".into(),
                };
                let text =
                    format!("the namespace '{name}' is already taken by {owner} in this context");
                return Err(Refusal(Reason::NamespaceTaken, text));
            }
        }
        plugin.registry.append_to(context);
        self.0.push(plugin);
        Ok(())
    }
}
