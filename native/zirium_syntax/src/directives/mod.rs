//! Syntax that formats cannot spell out, for shapes and bundled presets: `custom<Name>(...)`.
//! Each directive reads text into captures and writes it back from an operation's parts.

mod clauses;
mod control;
mod dimensions;
mod function;
mod literals;
mod types;

use crate::format::Matcher;
use crate::print::Writer;

type Read = for<'a, 'm> fn(&mut Matcher<'a, 'm>, &'a [String]) -> Option<()>;
type Write = fn(&mut Writer, &[String]) -> Option<()>;

#[derive(Debug)]
pub struct Directive {
    name: &'static str,
    pub(crate) arguments: usize,
    pub(crate) read: Read,
    /// It need not check that the text is faithful: the printer reads it back.
    pub(crate) write: Write,
}

impl Directive {
    const fn new(name: &'static str, arguments: usize, read: Read, write: Write) -> Self {
        Self {
            name,
            arguments,
            read,
            write,
        }
    }

    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        let groups = [
            clauses::DIRECTIVES,
            control::DIRECTIVES,
            dimensions::DIRECTIVES,
            function::DIRECTIVES,
            literals::DIRECTIVES,
            types::DIRECTIVES,
        ];
        groups.into_iter().flatten().find(|it| it.name == name)
    }
}
