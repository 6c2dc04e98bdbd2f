//! The directives that the shapes of a registry are made of.

mod clauses;
mod function;
pub(crate) mod types;

use crate::format::Vocabulary;

pub const VOCABULARY: Vocabulary =
    Vocabulary::Bundled(&[clauses::DIRECTIVES, function::DIRECTIVES, types::DIRECTIVES]);
