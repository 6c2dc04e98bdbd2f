//! The syntax of Shardy's `sdy` dialect, which JAX puts in its exports.

use super::literals::store;
use crate::format::{Directive, Matcher, Writer};
use crate::text::{join, split_typed};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive::new("Stripped", 2, stripped, write_stripped),
    Directive::new("Direction", 1, direction, write_direction),
    Directive::new("Body", 0, body, write_body),
];

/// An attribute of which only the brackets around the dots of a pattern are written: `{"x"}` for
/// `#sdy<manual_axes{...}>`.
fn stripped<'a>(matcher: &mut Matcher<'a, '_>, arguments: &'a [String]) -> Option<()> {
    let (before, open, after) = pattern(&arguments[1])?;
    let expected = match open {
        b'<' => "parameters in `<>`",
        b'[' => "a list in `[]`",
        _ => "axes in `{}`",
    };
    let (at, part) = matcher.step(expected, |cursor| cursor.group(open))?;
    store(matcher, &arguments[0], at, format!("{before}{part}{after}"));
    Some(())
}

fn pattern(text: &str) -> Option<(&str, u8, &str)> {
    let (before, rest) = text.split_once("...")?;
    let (before, open) = before.split_at(before.len().checked_sub(1)?);
    Some((before, open.as_bytes()[0], rest.get(1..)?))
}

fn write_stripped(writer: &mut Writer, arguments: &[String]) -> Option<()> {
    let (before, _, after) = pattern(&arguments[1])?;
    let part = writer
        .take(&arguments[0])?
        .strip_prefix(before)?
        .strip_suffix(after)?;
    writer.word(part);
    Some(())
}

/// In the order of their numbers.
const DIRECTIONS: [&str; 4] = ["NONE", "FORWARD", "BACKWARD", "BOTH"];

fn direction<'a>(matcher: &mut Matcher<'a, '_>, names: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let Some(number) = DIRECTIONS.into_iter().position(|it| matcher.eat(it)) else {
        return matcher.fail("`NONE`, `FORWARD`, `BACKWARD` or `BOTH`");
    };
    store(matcher, &names[0], at, format!("{number} : i32"));
    Some(())
}

fn write_direction(writer: &mut Writer, names: &[String]) -> Option<()> {
    let number: usize = split_typed(writer.take(&names[0])?).0.parse().ok()?;
    writer.word(DIRECTIONS.get(number)?);
    Some(())
}

/// `(%x: type) {...}`.
fn body<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    matcher.token("(")?;
    matcher.until(")", |matcher| matcher.argument(0))?;
    matcher.region(0)
}

fn write_body(writer: &mut Writer, _: &[String]) -> Option<()> {
    let arguments = writer.parts.regions.first()?.arguments.iter();
    writer.word(&format!("({})", join(arguments.map(Writer::declaration))));
    writer.region();
    Some(())
}
