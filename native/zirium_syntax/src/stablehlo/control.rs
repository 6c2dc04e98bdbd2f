//! The StableHLO and CHLO operations that have regions.

use super::literals::{dense_array, dense_array_items, store};
use super::types::{BOTH, scalar_tensor};
use crate::directives::types::{OPERANDS, RESULTS, write_paired_types};
use crate::format::{Arity, Directive, Matcher, Role, Slot, Statement, Writer};
use crate::text::{Kind, function_type, join, quote};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive::new("While", 0, while_, write_while),
    Directive::new("ReduceInputs", 0, inputs, write_inputs),
    Directive::new("Applies", 0, applies, write_applies),
    Directive::new("AppliedTypes", 0, applied_types, write_function_type),
    Directive::new("Reducer", 0, reducer, write_reducer),
    Directive::new("ScanInputs", 0, scan_inputs, write_scan_inputs),
    Directive::new("ScanTypes", 0, scan_types, write_function_type),
    Directive::new("Regions", 0, regions, write_regions),
];

const OPERAND_SIZES: &str = "operandSegmentSizes";
const RESULT_SIZES: &str = "resultSegmentSizes";

/// The operations that `applies` is printed for. Any is read.
const COMMUTATIVE: [&str; 7] = ["add", "multiply", "maximum", "minimum", "and", "or", "xor"];

/// `(%x = %a) : type attributes {...} cond {...} do {...}`.
fn while_<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let mut count = 0;
    matcher.token("(")?;
    matcher.until(")", |matcher| {
        let (at, name) = matcher.take(Kind::Value, "an argument")?;
        for region in 0..2 {
            matcher.push(Role::Argument(region), at, name);
            matcher.push(Role::ArgumentLike(count), at, "");
        }
        count += 1;
        matcher.token("=")?;
        matcher.operands(Slot::Operands, Arity::Single)
    })?;
    if count > 0 {
        matcher.token(":")?;
        matcher.types(BOTH, Arity::Single)?;
    }
    matcher.dictionary(true)?;
    matcher.token("cond")?;
    matcher.region(0)?;
    matcher.token("do")?;
    matcher.region(1)
}

fn write_while(writer: &mut Writer, _: &[String]) -> Option<()> {
    let parts = writer.parts;
    let pairs = parts.regions.first()?.arguments.iter().zip(&parts.operands);
    let pairs =
        pairs.map(|(argument, operand)| format!("{} = {}", argument.name.text, operand.text));
    writer.text(&format!("({})", join(pairs)));
    if !parts.operands.is_empty() {
        writer.word(":");
        write_paired_types(writer, &[])?;
    }
    writer.dictionary(true);
    for keyword in ["cond", "do"] {
        writer.word(keyword);
        writer.region();
    }
    Some(())
}

/// `(%a init: %x), (%b init: %y)` for the operands `%a, %b, %x, %y`.
fn inputs<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let mut initial = Vec::new();
    loop {
        matcher.token("(")?;
        matcher.operands(Slot::Operands, Arity::Single)?;
        matcher.token("init")?;
        matcher.token(":")?;
        initial.push(matcher.take(Kind::Value, "an operand")?);
        matcher.token(")")?;
        if !matcher.eat(",") {
            break;
        }
    }
    for (at, name) in initial {
        matcher.push(Role::Operand(Slot::Operands), at, name);
    }
    Some(())
}

fn write_inputs(writer: &mut Writer, _: &[String]) -> Option<()> {
    let (inputs, initial) = writer
        .parts
        .operands
        .split_at(writer.parts.operands.len() / 2);
    let pairs = inputs.iter().zip(initial);
    let pairs = pairs.map(|(input, initial)| format!("({} init: {})", input.text, initial.text));
    writer.text(&join(pairs));
    Some(())
}

/// `applies dialect.op` stands for a region. `AppliedTypes` writes it once the type is known.
fn applies<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    matcher.token("applies")?;
    let (at, name) = matcher.take(Kind::Word, "the name of an operation")?;
    matcher.push(Role::MadeRegion, at, name);
    Some(())
}

fn applied_types<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let first_input = matcher.cursor.ahead().type_();
    let Some(scalar) = first_input.and_then(scalar_tensor) else {
        return matcher.fail("a function type of tensors");
    };
    matcher.function_type(OPERANDS, RESULTS)?;
    let mut captures = matcher.captures.iter_mut();
    let region = captures.find(|capture| capture.role == Role::MadeRegion)?;
    let name = quote(&region.text);
    region.text = format!(
        "{{^zirium.entry(%zirium.a: {scalar} loc(?), %zirium.b: {scalar} loc(?)): \
         %zirium.c = {name}(%zirium.a, %zirium.b) : ({scalar}, {scalar}) -> {scalar} loc(?) \
         \"stablehlo.return\"(%zirium.c) : ({scalar}) -> () loc(?)}}"
    )
    .into();
    Some(())
}

fn write_applies(writer: &mut Writer, _: &[String]) -> Option<()> {
    let (parts, inside) = (writer.parts, (writer.inside)()?);
    let scalar = scalar_tensor(parts.operand_type(0))?;
    let ([inner, last], [first, second]) = (&inside[..], &parts.regions[0].arguments[..]) else {
        return None;
    };
    let is_plain = |Statement { parts, .. }: &Statement, operands: &[&str], results: usize| {
        let types = [parts.operand_type_list(), parts.result_type_list()];
        let found = parts.operands.iter().map(AsRef::as_ref);
        found.eq(operands.iter().copied())
            && parts.result_types.len() == results
            && parts.attributes.is_empty()
            && types.iter().flatten().all(|ty| *ty == scalar)
    };
    let is_applied = COMMUTATIVE.contains(&inner.name.strip_prefix("stablehlo.")?)
        && parts.operands.len() == 2
        && last.name == "stablehlo.return"
        && is_plain(inner, &[&first.name.text, &second.name.text], 1)
        && is_plain(last, &[inner.results], 0);
    is_applied.then(|| writer.word(&format!("applies {}", inner.name)))
}

fn write_function_type(writer: &mut Writer, _: &[String]) -> Option<()> {
    let parts = writer.parts;
    writer.word(&function_type(
        &parts.operand_type_list(),
        &parts.result_type_list(),
    ));
    Some(())
}

/// `reducer(%a: t, %x: t) (%b: t, %y: t)` for the arguments `%a, %b, %x, %y`.
fn reducer<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let mut second = Vec::new();
    matcher.token("reducer")?;
    while matcher.eat("(") {
        matcher.argument(0)?;
        matcher.token(",")?;
        let before = matcher.captures.len();
        matcher.argument(0)?;
        second.extend(matcher.captures.drain(before..));
        matcher.token(")")?;
    }
    matcher.captures.extend(second);
    Some(())
}

fn write_reducer(writer: &mut Writer, _: &[String]) -> Option<()> {
    let arguments = &writer.parts.regions.first()?.arguments;
    let (first, second) = arguments.split_at(arguments.len() / 2);
    let pairs = first.iter().zip(second);
    let pairs =
        pairs.map(|(a, b)| format!("({}, {})", Writer::declaration(a), Writer::declaration(b)));
    writer.word(&format!("reducer{}", pairs.collect::<Vec<_>>().join(" ")));
    Some(())
}

fn sizes(first: usize, second: usize) -> String {
    dense_array("i32", &[first.to_string(), second.to_string()])
}

/// The second of two sizes.
fn carried(sizes: &str) -> Option<usize> {
    dense_array_items(sizes)?.get(1)?.parse().ok()
}

/// `(%a, %b) inits (%x)`.
fn scan_inputs<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let group = |matcher: &mut Matcher<'a, '_>| {
        matcher.token("(")?;
        matcher.until(")", |it| it.operands(Slot::Operands, Arity::Single))?;
        Some(matcher.operands_read())
    };
    let inputs = group(matcher)?;
    matcher.token("inits")?;
    let all = group(matcher)?;
    store(matcher, OPERAND_SIZES, at, sizes(inputs, all - inputs));
    Some(())
}

fn write_scan_inputs(writer: &mut Writer, _: &[String]) -> Option<()> {
    let operands = &writer.parts.operands;
    let inputs = operands
        .len()
        .checked_sub(carried(writer.take(OPERAND_SIZES)?)?)?;
    let [inputs, initial] =
        [&operands[..inputs], &operands[inputs..]].map(|it| join(it.iter().map(|it| &it.text)));
    writer.text(&format!("({inputs}) inits ({initial})"));
    writer.take(RESULT_SIZES).map(drop)
}

/// A function type, whose last results are one for each initial value.
fn scan_types<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    matcher.function_type(OPERANDS, RESULTS)?;
    let captures = || matcher.captures.iter().rev();
    let results = captures().take_while(|it| !matches!(it.role, Role::TypeList(_)));
    let results = results.filter(|it| it.role == Role::ListedType).count();
    let given = captures().find(|it| it.role == Role::Named(OPERAND_SIZES.into()));
    let initial = carried(&given?.text)?;
    let Some(outputs) = results.checked_sub(initial) else {
        return matcher.fail("a result for each initial value");
    };
    store(matcher, RESULT_SIZES, at, sizes(outputs, initial));
    Some(())
}

/// `({...}, {...})`, or nothing.
fn regions<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let mut indices = 0..;
    match matcher.eat("(") {
        true => matcher.until(")", |it| it.region(indices.next()?)),
        false => Some(()),
    }
}

fn write_regions(writer: &mut Writer, _: &[String]) -> Option<()> {
    let count = writer.parts.regions.len();
    for index in 0..count {
        match index {
            0 => writer.word("("),
            _ => writer.text(","),
        }
        writer.region();
    }
    if count > 0 {
        writer.text(")");
    }
    Some(())
}
