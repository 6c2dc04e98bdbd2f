//! Syntax that formats cannot spell out: `custom<Name>(...)`. Each directive reads text into
//! captures and writes it back from an operation's parts.

use super::matcher::Matcher;
use super::writer::Writer;

type Read = for<'a, 'm> fn(&mut Matcher<'a, 'm>, &'a [String]) -> Option<()>;
type Write = fn(&mut Writer, &[String]) -> Option<()>;

#[derive(Debug)]
pub struct Directive {
    pub(super) name: &'static str,
    pub(super) arguments: usize,
    pub(super) read: Read,
    /// It need not check that the text is faithful: the printer reads it back.
    pub(super) write: Write,
}

impl Directive {
    pub(crate) const fn new(
        name: &'static str,
        arguments: usize,
        read: Read,
        write: Write,
    ) -> Self {
        Self {
            name,
            arguments,
            read,
            write,
        }
    }
}
