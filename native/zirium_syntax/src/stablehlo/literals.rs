//! Attributes that are written shorter than MLIR stores them. The first argument of each
//! directive is the name of the attribute.

use crate::directives::types::RESULTS;
use crate::format::{Directive, Matcher, Role, Writer};
use crate::text::{
    Cursor, Kind, join, split_list, split_typed, string_as_symbol, symbol_as_string,
};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive::new("Integer", 2, integer, write_literal),
    Directive::new("Index", 2, index, write_index),
    Directive::new("Integers", 1, integers, write_integers),
    Directive::new("Enum", 2, enum_, write_enum),
    Directive::new("Enums", 2, enums, write_enums),
    Directive::new("Struct", 2, struct_, write_struct),
    Directive::new("Symbol", 1, symbol, write_symbol),
    Directive::new("Constant", 1, constant, write_constant),
    Directive::new("FloatFormat", 2, float_format, write_float_format),
];

pub(super) fn store<'a>(matcher: &mut Matcher<'a, '_>, name: &'a str, at: usize, value: String) {
    matcher.push(Role::Named(name.into()), at, value);
}

pub(super) fn number<'a>(matcher: &mut Matcher<'a, '_>) -> Option<String> {
    let sign = if matcher.eat("-") { "-" } else { "" };
    Some(format!(
        "{sign}{}",
        matcher.take(Kind::Integer, "an integer")?.1
    ))
}

/// Reads `[a, b]`.
pub(super) fn list<'a, 'm, T>(
    matcher: &mut Matcher<'a, 'm>,
    mut item: impl FnMut(&mut Matcher<'a, 'm>) -> Option<T>,
) -> Option<Vec<T>> {
    let mut items = Vec::new();
    matcher.token("[")?;
    matcher.until("]", |matcher| item(matcher).map(|found| items.push(found)))?;
    Some(items)
}

pub(super) fn dense_array(ty: &str, items: &[String]) -> String {
    match items {
        [] => format!("array<{ty}>"),
        _ => format!("array<{ty}: {}>", join(items)),
    }
}

pub(super) fn dense_array_items(attribute: &str) -> Option<Vec<&str>> {
    let inside = attribute.strip_prefix("array<")?.strip_suffix('>')?;
    let items = inside.split_once(": ").map(|(_, items)| items.split(", "));
    Some(items.into_iter().flatten().collect())
}

/// `3` for `3 : type`.
fn integer<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let value = format!("{} : {}", number(matcher)?, arguments[1]);
    store(matcher, &arguments[0], at, value);
    Some(())
}

fn write_literal(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let value = writer.take(&arguments[0])?;
    writer.word(split_typed(value).0);
    Some(())
}

/// `[3]` for `3 : type`.
fn index<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    matcher.token("[")?;
    integer(matcher, arguments)?;
    matcher.token("]")
}

fn write_index(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let value = writer.take(&arguments[0])?;
    writer.text(&format!("[{}]", split_typed(value).0));
    Some(())
}

/// `[1, 2]` for `array<i64: 1, 2>`.
fn integers<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let value = dense_array("i64", &list(matcher, number)?);
    store(matcher, &arguments[0], at, value);
    Some(())
}

fn write_integers(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let items = dense_array_items(writer.take(&arguments[0])?)?;
    writer.word(&format!("[{}]", join(items)));
    Some(())
}

/// `LT` as `#dialect<kind LT>`, where `kind` is given as `dialect.kind`.
fn enum_case(matcher: &mut Matcher, kind: &str) -> Option<String> {
    let (dialect, kind) = kind.split_once('.')?;
    let (_, case) = matcher.take(Kind::Word, "a keyword")?;
    Some(format!("#{dialect}<{kind} {case}>"))
}

fn case_of(attribute: &str) -> Option<&str> {
    Some(attribute.strip_suffix('>')?.rsplit_once(' ')?.1)
}

fn enum_<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let value = enum_case(matcher, &arguments[1])?;
    store(matcher, &arguments[0], at, value);
    Some(())
}

fn write_enum(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let case = case_of(writer.take(&arguments[0])?)?;
    writer.word(case);
    Some(())
}

fn enums<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let cases = list(matcher, |matcher| enum_case(matcher, &arguments[1]))?;
    store(matcher, &arguments[0], at, format!("[{}]", join(cases)));
    Some(())
}

fn write_enums(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let items = split_list(writer.take(&arguments[0])?).into_iter();
    let cases: Vec<_> = items
        .map(|(_, item)| case_of(item))
        .collect::<Option<_>>()?;
    writer.word(&format!("[{}]", join(cases)));
    Some(())
}

/// `<a = 1>` for `#dialect.kind<a = 1>`.
fn struct_<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let (at, body) = matcher.step("parameters in `<>`", |cursor| cursor.group(b'<'))?;
    let fields = split_list(body).into_iter().map(|(_, field)| field);
    store(
        matcher,
        &arguments[0],
        at,
        format!("#{}<{}>", arguments[1], join(fields)),
    );
    Some(())
}

fn write_struct(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let value = writer.take(&arguments[0])?;
    writer.word(&value[value.find('<')?..]);
    Some(())
}

/// `@name` for `"name"`.
fn symbol<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let (at, symbol) = matcher.take(Kind::Symbol, "a symbol")?;
    store(matcher, &arguments[0], at, symbol_as_string(symbol));
    Some(())
}

fn write_symbol(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let symbol = string_as_symbol(writer.take(&arguments[0])?)?;
    writer.word(&symbol);
    Some(())
}

/// An attribute with its type, which is also that of the result.
fn constant<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let (at, _) = matcher.literal(false)?;
    matcher.token(":")?;
    let (type_at, ty) = matcher.step("a type", Cursor::type_)?;
    let name = Role::Named(arguments[0].as_str().into());
    matcher.push(name, at, matcher.cursor.since(at));
    matcher.push(Role::SharedType(RESULTS), type_at, ty);
    Some(())
}

fn write_constant(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let value = writer.take(&arguments[0])?;
    writer.word(value);
    Some(())
}

/// `e5m10` for five bits of exponent and ten of mantissa.
fn float_format<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let word = matcher.cursor.spelling().strip_prefix('e');
    let bits = word.and_then(|rest| rest.split_once('m'));
    let bits =
        bits.and_then(|(exponent, mantissa)| exponent.parse().ok().zip(mantissa.parse().ok()));
    let Some((exponent, mantissa)): Option<(u32, u32)> = bits else {
        return matcher.fail("a format such as `e5m10`");
    };
    let (at, _) = matcher.take(Kind::Word, "a format")?;
    store(matcher, &arguments[0], at, format!("{exponent} : i32"));
    store(matcher, &arguments[1], at, format!("{mantissa} : i32"));
    Some(())
}

fn write_float_format(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let exponent = split_typed(writer.take(&arguments[0])?).0;
    let mantissa = split_typed(writer.take(&arguments[1])?).0;
    writer.word(&format!("e{exponent}m{mantissa}"));
    Some(())
}
