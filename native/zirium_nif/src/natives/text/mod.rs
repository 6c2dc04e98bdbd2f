//! Source text, registries and formats.

mod diagnostic;
mod document;
mod file;
mod format;
mod registry;
