//! MLIR text without MLIR: lexer, lossless tree, registries and formats.
//!
//! A [`tree::Tree`] is parsed with a [`registry::Registry`], whose entries hold the compiled
//! [`format`]s. [`lower`] turns it into text that MLIR can parse, [`print`] goes the other way,
//! and [`query`] searches it.

#![forbid(unsafe_code)]

pub mod data;
pub mod directives;
pub mod format;
pub mod lower;
pub mod print;
pub mod query;
pub mod registry;
pub mod stablehlo;
pub mod symbols;
pub mod text;
pub mod tree;
