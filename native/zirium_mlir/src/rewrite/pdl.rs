//! Patterns written in PDL, which run without callbacks.

use super::{Oversight, PatternSet};
use crate::edit::{Editor, Mode, Point, Rewriter};
use crate::ffi::patterns::Mention;
use crate::ir::OpState;
use crate::{NamedAttribute, Op, Result, Value, ensure, refuse};
use smallvec::SmallVec;

/// The native constraints that we add to patterns. A set keeps one function for each name.
const PERMIT: &str = "zirium.permit";
const REVIEWED_PERMIT: &str = "zirium.reviewed_permit";

impl PatternSet {
    /// Adds copies of the `pdl.pattern` ops in `module`, which must have verified, for a conversion.
    ///
    /// A pattern matches if `may_remove` each op that it removes. It fails unless each replacement
    /// whose size is open `fits`.
    pub fn add_pdl(
        self,
        module: Op,
        may_remove: impl Fn(Rewriter, Op) -> bool + 'static,
        fits: impl Fn(Op, usize) -> bool + 'static,
    ) -> Result<()> {
        let copy = checked_copy(module, PERMIT)?;
        let counted = copy.children().try_for_each(count_replacements);
        counted.inspect_err(|_| crate::Node::free_all(&[copy.into()]))?;
        let permit = move |rewriter, mentions: &[Mention]| {
            let mut removed = mentions.iter().filter(|it| it.is_removed());
            uses_nothing_removed(mentions)
                && removed.all(|it| it.op().is_some_and(|op| may_remove(rewriter, op)))
        };
        self.push_pdl(copy, PERMIT, permit, fits);
        Ok(())
    }

    /// The same for the greedy driver, which folds what a pattern makes.
    pub fn add_reviewed_pdl(self, module: Op, oversight: &Oversight) -> Result<()> {
        let (asking, reviewing) = (oversight.clone(), oversight.clone());
        let review = move |parent: Op, rewriter, touched: &[Op]| {
            let mut editor = Editor::watched(rewriter, Mode::Immediate);
            editor.begin_greedy(parent);
            for &op in touched {
                editor.note_reshaped(Some(op));
            }
            let culprit = || "a PDL pattern".into();
            reviewing.review(
                &mut editor,
                culprit,
                parent.location(),
                true,
                parent.outermost(),
            );
        };
        self.push_reviewed_pdl(
            checked_copy(module, REVIEWED_PERMIT)?,
            REVIEWED_PERMIT,
            move |_, mentions| !asking.is_broken() && uses_nothing_removed(mentions),
            review,
        );
        Ok(())
    }
}

/// Two parts of a pattern may match one op, which must not be removed twice or used afterwards.
fn uses_nothing_removed(mentions: &[Mention]) -> bool {
    let mut removed = SmallVec::<[_; 4]>::new();
    mentions.iter().all(|mention| {
        let is_there = !removed.contains(&mention.op());
        removed.extend(mention.is_removed().then_some(mention.op()));
        is_there
    })
}

fn is_removal(op: &Op) -> bool {
    matches!(&*op.name().text(), "pdl.erase" | "pdl.replace")
}

/// Makes a pattern remove ops last, and ask `permit` about them before it matches.
fn guard(pattern: Op, permit: &str) -> Result<()> {
    let Some(rewrite) = pattern.children().last() else {
        return Ok(());
    };
    let mut editor = Editor::direct(pattern.context());
    let mut mentioned = Vec::new();
    for removal in rewrite.children().filter(is_removal).collect::<Vec<_>>() {
        let block = Point::before(removal)?.block;
        editor.move_op(removal, Point::end(block))?;
        let replacements = removal.operands().skip(1);
        mentioned.extend(replacements.filter(|it| it.ty().to_string() != "!pdl.operation"));
        mentioned.extend(removal.operand(0));
    }
    mentioned.retain(|value| value.defining_op().and_then(Op::parent) == Some(pattern));
    if mentioned.is_empty() {
        let matched = pattern
            .children()
            .filter(|op| op.name().text() == "pdl.operation");
        mentioned.extend(matched.last().and_then(|op| op.result(0)));
    }
    let constraint = native_call("pdl.apply_native_constraint", permit, &mentioned, pattern)?;
    editor.insert_op(constraint, Point::before(rewrite)?)
}

/// Has a pattern ask about each replacement whose size is open, before it removes anything.
fn count_replacements(pattern: Op) -> Result<()> {
    let rewrite = pattern.children().last().into_iter();
    let removals: Vec<_> = rewrite.flat_map(Op::children).filter(is_removal).collect();
    let is_open =
        |op: &&Op| op.name().text() == "pdl.replace" && replacement_counts(**op).is_none();
    for replacement in removals.iter().filter(is_open) {
        let operands: Vec<_> = replacement.operands().collect();
        let question = native_call("pdl.apply_native_rewrite", PERMIT, &operands, pattern)?;
        Editor::direct(pattern.context()).insert_op(question, Point::before(removals[0])?)?;
    }
    Ok(())
}

fn native_call(kind: &str, function: &str, operands: &[Value], pattern: Op) -> Result<Op> {
    let context = pattern.context();
    let name = NamedAttribute {
        name: context.identifier(b"name"),
        value: context.identifier(function.as_bytes()).into(),
    };
    let call = OpState {
        operands,
        attributes: &[name],
        ..OpState::new(context.op_name(kind)?, pattern.location())
    };
    call.create()
}

fn checked_copy(module: Op, permit: &str) -> Result<Op> {
    ensure!(module.is_module(), "PDL patterns must be in a module");
    for pattern in module.children() {
        let name = pattern.name();
        ensure!(
            name.text() == "pdl.pattern",
            "'{name}' is not a PDL pattern"
        );
    }
    let mut ops = Vec::new();
    module.walk(|op| ops.push(op));
    ops.into_iter().try_for_each(check)?;
    let copy = module.deep_copy();
    let guarded = copy.children().try_for_each(|it| guard(it, permit));
    guarded.inspect_err(|_| crate::Node::free_all(&[copy.into()]))?;
    Ok(copy)
}

/// Refuses what PDL's verifier lets through and its interpreter crashes on.
fn check(op: Op) -> Result<()> {
    let kind = op.name().text();
    let names_function = kind.starts_with("pdl.apply_native")
        || (kind == "pdl.rewrite" && op.attribute("name").is_some());
    ensure!(
        !names_function,
        "'{kind}' calls a C++ function, and none is registered"
    );
    match &*kind {
        "pdl.operation" => check_operation(op),
        "pdl.replace" => check_replacement(op),
        "pdl.rewrite" => check_removals(op),
        _ => Ok(()),
    }
}

fn check_removals(rewrite: Op) -> Result<()> {
    let mut removed = Vec::new();
    for removal in rewrite.children().filter(is_removal) {
        for value in removal.operands() {
            let results = value
                .defining_op()
                .filter(|op| op.name().text().starts_with("pdl.result"));
            let op = results.and_then(|it| it.operand(0)).unwrap_or(value);
            ensure!(
                !removed.contains(&op),
                "a PDL pattern uses an op that it has already replaced or erased"
            );
        }
        removed.extend(removal.operand(0));
    }
    Ok(())
}

fn check_operation(op: Op) -> Result<()> {
    let Some(name) = op.attribute("opName").and_then(|it| it.as_string()) else {
        return Ok(());
    };
    // This also loads the dialect, without which PDL would make an unregistered op.
    op.context().op_name(&String::from_utf8_lossy(name))?;
    Ok(())
}

fn check_replacement(op: Op) -> Result<()> {
    match replacement_counts(op) {
        Some((expected, given)) if given != expected => {
            refuse!("a PDL pattern replaces {expected} results with {given} values")
        }
        _ => Ok(()),
    }
}

/// How many results a `pdl.replace` replaces, and with how many values, unless either is open.
fn replacement_counts(op: Op) -> Option<(usize, usize)> {
    let mut operands = op.operands();
    let expected = operands.next().and_then(result_count)?;
    let mut counts = operands.map(|value| match &*value.ty().to_string() {
        "!pdl.operation" => result_count(value).filter(|&count| count > 0),
        "!pdl.value" => Some(1),
        _ => None,
    });
    Some((
        expected,
        counts.try_fold(0, |sum, count| Some(sum + count?))?,
    ))
}

/// How many results a `pdl.operation` has, unless a range leaves that open.
fn result_count(operation: Value) -> Option<usize> {
    let op = operation.defining_op()?;
    let types: Vec<_> = op.operands().map(|it| it.ty().to_string()).collect();
    let is_fixed =
        op.name().text() == "pdl.operation" && !types.iter().any(|ty| ty == "!pdl.range<type>");
    is_fixed.then(|| types.iter().filter(|ty| *ty == "!pdl.type").count())
}
