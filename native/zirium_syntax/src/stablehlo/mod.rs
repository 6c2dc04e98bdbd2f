//! The syntax that only StableHLO, CHLO and Shardy have.

mod control;
mod dimensions;
mod literals;
mod sharding;
mod types;

use crate::directives;
use crate::format::Vocabulary;

pub(crate) const PRESET: &str = include_str!("../../../../priv/presets/stablehlo.json");

pub const VOCABULARY: Vocabulary = Vocabulary::Bundled(&[
    directives::types::DIRECTIVES,
    control::DIRECTIVES,
    dimensions::DIRECTIVES,
    literals::DIRECTIVES,
    sharding::DIRECTIVES,
    types::DIRECTIVES,
]);
