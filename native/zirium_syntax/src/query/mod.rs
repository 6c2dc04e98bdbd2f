//! A small pipeline language over operations: `filter(op("func.call")) | users | count`.

mod evaluate;
mod model;
mod parse;
mod render;

pub use evaluate::Subject;
pub use model::{Answer, Error, Query};
