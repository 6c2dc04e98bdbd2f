//! Tells where an operation ends when no grammar says so. MLIR has no statement separator, so
//! this goes by what the next one would begin with.

use super::cursor::Cursor;
use super::lexer::Kind;
use super::literals::is_type_word;

/// Names that MLIR prints without their dialect.
pub(crate) const SHORTHANDS: [&str; 4] = ["return", "call", "call_indirect", "module"];

/// Words that go on with an operation even from the start of a line.
const CONTINUATIONS: [&str; 14] = [
    "attributes",
    "attrs",
    "case",
    "cond",
    "default",
    "do",
    "else",
    "ins",
    "into",
    "loc",
    "outs",
    "reducer",
    "to",
    "while",
];

/// Whether a name without a dialect, at the start of a line, is taken for an operation's.
pub fn begins_operation(word: &str) -> bool {
    !CONTINUATIONS.contains(&word) && !is_type_word(word)
}

/// The operation whose end is sought.
#[derive(Clone, Copy)]
pub(crate) struct Boundary<'a> {
    /// Where it begins, if the text before it is there to show its indentation.
    pub start: Option<usize>,
    /// Whether a name is registered as it stands.
    pub is_registered: &'a dyn Fn(&str) -> bool,
}

impl Boundary<'_> {
    /// Whether something else begins at the cursor. `complete` says that the operation could end
    /// here, which allows another on the same line.
    pub fn is_at(&self, cursor: &Cursor, complete: bool) -> bool {
        let starts_line = cursor.token.starts_line;
        match cursor.kind() {
            Kind::End | Kind::Metadata | Kind::Punctuation(b'}') => true,
            Kind::Value => self.is_at_definition(cursor, starts_line),
            _ if !starts_line && !complete => false,
            Kind::Block => is_at_label(cursor),
            Kind::String => {
                cursor.ahead().at(b'(') && (starts_line || cursor.spelling().contains('.'))
            }
            Kind::Hash | Kind::Bang => cursor.ahead().at(b'='),
            Kind::Word => self.is_at_name(cursor),
            _ => false,
        }
    }

    /// Whether `%results = name` stands here. Unless `loosely`, the name must look like one.
    pub fn is_at_definition(&self, cursor: &Cursor, loosely: bool) -> bool {
        // Most operations begin like this, and this is asked at the end of each.
        if loosely
            && let [b' ', b'=', b' ', b'a'..=b'z' | b'"', ..] =
                cursor.text.as_bytes()[cursor.token.span.end()..]
        {
            return true;
        }
        let mut ahead = *cursor;
        result_list(&mut ahead).is_some()
            && match ahead.kind() {
                Kind::String => loosely || ahead.ahead().at(b'('),
                Kind::Word => loosely || self.is_name(ahead.spelling()),
                Kind::Value => false,
                _ => loosely,
            }
    }

    /// Whether the cursor's line is indented further than the operation's first.
    pub fn is_indented(&self, cursor: &Cursor) -> bool {
        let own = |start| indentation(cursor.text, start);
        self.start
            .is_some_and(|start| own(cursor.start()) > own(start))
    }

    fn is_name(&self, word: &str) -> bool {
        word.contains('.') || SHORTHANDS.contains(&word) || (self.is_registered)(word)
    }

    fn is_at_name(&self, cursor: &Cursor) -> bool {
        let (word, ahead) = (cursor.spelling(), cursor.ahead());
        // `name = value` is a clause, and so is the `module(@name)` of a GPU launch.
        if (ahead.at(b'=') && !(self.is_registered)(word)) || (word == "module" && ahead.at(b'(')) {
            return false;
        }
        self.is_name(word)
            || (cursor.token.starts_line
                && is_at_bare_name(cursor)
                && !cursor.text[..cursor.last_end].ends_with([',', ':', '='])
                && !self.is_indented(cursor))
    }
}

/// Whether the word at the cursor, which has no dialect, could name an operation.
pub(super) fn is_at_bare_name(cursor: &Cursor) -> bool {
    let mut ahead = cursor.ahead();
    // A `do` that a `while` follows is a loop of its own.
    if cursor.at_word("do") && ahead.at(b'{') {
        ahead.braces();
        return ahead.at_word("while") && !ahead.token.starts_line;
    }
    begins_operation(cursor.spelling())
}

/// A successor may have a colon after it too, but then a type follows.
pub(super) fn is_at_label(cursor: &Cursor) -> bool {
    let mut ahead = cursor.ahead();
    ahead.group(b'(');
    ahead.eat(b':') && (ahead.token.starts_line || !ahead.at_type())
}

fn indentation(text: &str, at: usize) -> usize {
    let before = &text.as_bytes()[..at];
    let line = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |found| found + 1);
    let blanks = before[line..].iter();
    blanks.take_while(|byte| b" \t".contains(byte)).count()
}

/// Steps over `%a, %b:2 =` and counts the results that it names.
pub(crate) fn result_list(cursor: &mut Cursor) -> Option<usize> {
    let mut count = 0usize;
    loop {
        cursor.take(Kind::Value)?;
        count = count.saturating_add(if cursor.eat(b':') {
            cursor.take(Kind::Integer)?.parse().ok()?
        } else {
            1
        });
        if !cursor.eat(b',') {
            return cursor.eat(b'=').then_some(count);
        }
    }
}
