//! Reads `<{...}>` into the attribute dictionary.
//!
//! Stock tools accept an IRDL op's attributes only in its dictionary, so our ops have no property
//! storage. MLIR's parser then hands over the properties just after it creates the op, without
//! saying which op. So an op that may get properties is created with a numbered marker attribute,
//! and once parsing ends each marker is exchanged for the properties of that number.

use super::OpModel;
use crate::dialect::{builtin, listing};
use crate::{Attribute, Context, NamedAttribute, Node};
use std::cell::RefCell;

const MARKER: &str = "zirium.pending_properties";

#[derive(Default)]
struct Parse {
    /// Whether the parser has shown that the next op has no properties.
    next_is_plain: bool,
    properties: Vec<Vec<NamedAttribute>>,
}

thread_local! {
    static PARSE: RefCell<Option<Parse>> = const { RefCell::new(None) };
}

/// Puts back what was under way, also after a panic.
struct Outer(Option<Parse>);

impl Drop for Outer {
    fn drop(&mut self) {
        PARSE.set(self.0.take());
    }
}

/// Runs a text parser that puts its ops into `target`.
pub fn collect<R>(target: Node, parse: impl FnOnce() -> R) -> R {
    let _outer = Outer(PARSE.replace(Some(Parse::default())));
    let result = parse();
    let found = PARSE.take().unwrap_or_default().properties;
    if !found.is_empty() {
        target.walk_ops(&mut |op| {
            let Some(model) = op.name().model() else {
                return;
            };
            let marker = builtin::identifier(model.context, MARKER);
            let Some(number) = op.attribute_named(marker).and_then(builtin::as_i32) else {
                return;
            };
            op.remove_attribute(marker);
            for &property in found.get(number as usize).into_iter().flatten() {
                op.set_attribute(property)
                    .expect("a dictionary holds any declared attribute");
            }
        });
    }
    result
}

/// Runs work that interrupts a parser, and whose ops are not the parser's.
pub(in crate::dialect) fn suspended<R>(work: impl FnOnce() -> R) -> R {
    let _outer = Outer(PARSE.take());
    work()
}

pub(super) fn note_plain_op(model: &OpModel) {
    if model.shape().reads_properties && model.signature.inherent_names().next().is_some() {
        PARSE.with_borrow_mut(|parse| parse.iter_mut().for_each(|it| it.next_is_plain = true));
    }
}

/// The marker for the op that is being created, if it needs one.
pub(super) fn marker(context: Context) -> Option<NamedAttribute> {
    PARSE.with_borrow_mut(|parse| {
        let parse = parse.as_mut()?;
        if std::mem::take(&mut parse.next_is_plain) {
            return None;
        }
        parse.properties.push(Vec::new());
        Some(builtin::named(
            MARKER,
            builtin::i32(context, parse.properties.len() - 1),
        ))
    })
}

/// Keeps the properties of the op that was just created.
pub(super) fn accept(model: &OpModel, properties: Attribute) -> Result<(), String> {
    let entries = properties.as_dictionary().ok_or("expected a dictionary")?;
    let inherent = model.signature.inherent_names();
    if let Some(entry) = entries
        .iter()
        .find(|it| inherent.clone().all(|name| name != it.name))
    {
        let known = listing(inherent.map(|name| name.text()));
        return Err(format!(
            "'{}' is not among its attributes: {known}",
            entry.name.text()
        ));
    }
    if entries.is_empty() {
        return Ok(());
    }
    if !model.shape().reads_properties {
        return Err("its schema is plain IRDL, so its attributes go in {...}".into());
    }
    PARSE.with_borrow_mut(|parse| {
        let last = parse.as_mut().and_then(|it| it.properties.last_mut());
        *last.ok_or("this reader takes the op's attributes only in {...}")? = entries;
        Ok(())
    })
}
