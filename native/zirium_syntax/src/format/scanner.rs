//! A position in the text of a format.

const MAX_LENGTH: usize = 1 << 14;
pub(super) const MAX_GROUP_DEPTH: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {rule}")]
pub struct FormatError {
    /// From one, in characters.
    pub column: usize,
    pub rule: String,
}

pub(super) type Result<T> = std::result::Result<T, FormatError>;

pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let scanner = Self { text, at: 0 };
        if text.len() > MAX_LENGTH {
            return scanner.refuse(0, format!("a format has at most {MAX_LENGTH} bytes"));
        }
        Ok(scanner)
    }

    pub fn refuse<T>(&self, at: usize, rule: impl Into<String>) -> Result<T> {
        Err(FormatError {
            column: self.text[..at].chars().count() + 1,
            rule: rule.into(),
        })
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn skip_spaces(&mut self) -> usize {
        self.at = self.text.len() - self.rest().trim_start().len();
        self.at
    }

    pub fn eat(&mut self, expected: char) -> bool {
        self.skip_spaces();
        let is_next = self.rest().starts_with(expected);
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, expected: char) -> Result<()> {
        if self.eat(expected) {
            return Ok(());
        }
        self.refuse(self.at, format!("expected `{expected}`"))
    }

    pub fn take_while(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|found| !is_part(found)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    pub fn name(&mut self) -> &'a str {
        self.take_while(|found| found.is_ascii_alphanumeric() || found == '_')
    }

    /// What follows the backtick at `start`, up to the next.
    pub fn quoted(&mut self, start: usize) -> Result<&'a str> {
        let token = self.take_while(|found| found != '`');
        if !self.eat('`') {
            return self.refuse(start, "this backtick is not closed");
        }
        Ok(token)
    }
}
