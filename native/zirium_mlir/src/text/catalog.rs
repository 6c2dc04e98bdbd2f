//! The operations of the installed MLIR, for the presets that it parses itself.

use crate::{OpName, OwnedContext};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use zirium_syntax::registry::Catalog;

pub struct Upstream;

/// Loading a dialect takes milliseconds, so each is loaded once.
static OPERATIONS: Mutex<BTreeMap<String, Vec<String>>> = Mutex::new(BTreeMap::new());

impl Catalog for Upstream {
    fn dialects(&self) -> Vec<String> {
        OwnedContext::new(true).get().dialect_names()
    }

    fn operations(&self, dialect: &str) -> Option<Vec<String>> {
        let mut known = OPERATIONS.lock();
        if !known.contains_key(dialect) {
            let context = OwnedContext::new(true);
            context.get().load_dialect(dialect).then_some(())?;
            let names = context.get().op_names().into_iter();
            let names = names
                .filter(|name| name.dialect() == dialect)
                .map(OpName::text);
            known.insert(dialect.to_owned(), names.map(Into::into).collect());
        }
        known.get(dialect).cloned()
    }
}
