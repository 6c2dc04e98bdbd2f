//! Registries: which operations have custom syntax, and what it is.

mod builder;
mod config;
mod entry;
mod error;
mod imports;
mod presets;
mod shape;
mod snapshot;
mod stores;
mod table;

pub use config::Config;
pub use entry::{Definition, Entry, Spelling};
pub use error::{Error, Reason, Result};
pub use imports::{ImportLimits, Store};
pub use presets::{Catalog, preset_names};
pub use shape::Shape;
pub use stores::{Archive, Directory, Files};
pub use table::Registry;
