//! Reads a query, and checks that each stage can take what the one before it gives.

use super::model::{Error, Predicate, Query, Stage};
use crate::text::{Cursor, Kind, Lines, unquote, utf8_text};

const MAX_NESTING: usize = 64;
const MAX_BYTES: usize = 1 << 20;

const STAGES: [(&str, Stage); 10] = [
    ("children", Stage::Children),
    ("subtree", Stage::Subtree),
    ("users", Stage::Users),
    ("defs", Stage::Defs),
    ("reachable", Stage::Reachable),
    ("closure", Stage::Closure),
    ("names", Stage::Names),
    ("tally", Stage::Tally),
    ("count", Stage::Count),
    ("json", Stage::Json),
];

struct Parser<'a> {
    cursor: Cursor<'a>,
    lines: Lines,
    depth: usize,
}

impl Query {
    /// An empty query selects every operation.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let text = match bytes.len() {
            0..=MAX_BYTES => utf8_text(bytes),
            _ => Err(format!("a query has at most {MAX_BYTES} bytes")),
        };
        let text = without_hash_comments(text.map_err(|message| Error {
            line: 1,
            column: 1,
            message,
        })?);
        let mut parser = Parser {
            cursor: Cursor::new(&text),
            lines: Lines::new(&text),
            depth: 0,
        };
        let mut stages: Vec<(Stage, _)> = Vec::new();
        while !parser.cursor.at_end() {
            if !stages.is_empty() {
                parser.expect(b'|')?;
            }
            let position = parser.lines.position(parser.cursor.start());
            stages.push((parser.stage(stages.last().map(|last| &last.0))?, position));
        }
        Ok(Self { stages })
    }
}

/// Blanks out `#` comments. MLIR's lexer skips those that begin with `//`.
fn without_hash_comments(text: &str) -> String {
    let mut blanked = String::with_capacity(text.len());
    let mut cursor = Cursor::new(text);
    while !cursor.at_end() {
        let start = cursor.start();
        if cursor.bump().starts_with('#') {
            let end = text[start..]
                .find(['\n', '\r'])
                .map_or(text.len(), |at| start + at);
            blanked.push_str(&text[blanked.len()..start]);
            blanked.push_str(&" ".repeat(end - start));
            cursor.jump(end);
        }
    }
    let done = blanked.len();
    blanked + &text[done..]
}

/// Whether a stage takes what another gives.
fn follows(stage: &Stage, previous: &Stage) -> bool {
    match previous {
        Stage::Json => false,
        Stage::Count => *stage == Stage::Json,
        Stage::Tally => matches!(stage, Stage::Count | Stage::Json),
        Stage::Names => matches!(stage, Stage::Tally | Stage::Count | Stage::Json),
        _ => true,
    }
}

impl Parser<'_> {
    fn refuse<T>(&self, message: String) -> Result<T, Error> {
        let position = self.lines.position(self.cursor.start());
        Err(Error {
            line: position.line,
            column: position.column,
            message,
        })
    }

    fn expected<T>(&self, what: &str) -> Result<T, Error> {
        self.refuse(match self.cursor.spelling() {
            "" => format!("expected {what}, but the query ends"),
            found => format!("expected {what}, found `{found}`"),
        })
    }

    fn expect(&mut self, punctuation: u8) -> Result<(), Error> {
        if self.cursor.eat(punctuation) {
            return Ok(());
        }
        self.expected(&format!("`{}`", char::from(punctuation)))
    }

    fn stage(&mut self, previous: Option<&Stage>) -> Result<Stage, Error> {
        let (start, word) = (self.cursor, self.cursor.spelling());
        let stage = if self.cursor.eat_word("filter") {
            Stage::Filter(self.parenthesized()?)
        } else if let Some((_, stage)) = STAGES.iter().find(|(name, _)| *name == word) {
            self.cursor.bump();
            stage.clone()
        } else {
            let known = STAGES.map(|(name, _)| name).join(", ");
            return self.expected(&format!("a stage (filter, {known})"));
        };
        if previous.is_some_and(|previous| !follows(&stage, previous)) {
            self.cursor = start;
            return self.refuse(format!(
                "`{word}` cannot take what the stage before it gives"
            ));
        }
        Ok(stage)
    }

    fn parenthesized(&mut self) -> Result<Predicate, Error> {
        self.expect(b'(')?;
        let all = |parser: &mut Self| parser.joined("and", Self::primary).map(Predicate::All);
        let any = self.joined("or", all)?;
        self.expect(b')')?;
        Ok(Predicate::Any(any))
    }

    fn joined(
        &mut self,
        word: &str,
        operand: impl Fn(&mut Self) -> Result<Predicate, Error>,
    ) -> Result<Vec<Predicate>, Error> {
        let mut operands = vec![operand(self)?];
        while self.cursor.eat_word(word) {
            operands.push(operand(self)?);
        }
        Ok(operands)
    }

    fn primary(&mut self) -> Result<Predicate, Error> {
        if self.depth == MAX_NESTING {
            return self.refuse(format!("conditions nest at most {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let predicate = if self.cursor.eat_word("not") {
            Predicate::Not(Box::new(self.primary()?))
        } else if self.cursor.at(b'(') {
            self.parenthesized()?
        } else {
            self.test()?
        };
        self.depth -= 1;
        Ok(predicate)
    }

    fn test(&mut self) -> Result<Predicate, Error> {
        if !matches!(self.cursor.spelling(), "op" | "dialect" | "attr") {
            return self.expected("a condition (op, dialect, attr, not)");
        }
        let kind = self.cursor.bump();
        self.expect(b'(')?;
        let Some(name) = self
            .cursor
            .take(Kind::String)
            .map(|it| unquote(it).into_owned())
        else {
            return self.expected("a name in double quotes");
        };
        let predicate = match kind {
            "op" => Predicate::Operation(name),
            "dialect" => Predicate::Dialect(name),
            _ if self.cursor.eat(b',') => Predicate::Attribute(name, Some(self.value()?)),
            _ => Predicate::Attribute(name, None),
        };
        self.expect(b')')?;
        Ok(predicate)
    }

    fn value(&mut self) -> Result<String, Error> {
        let mut ahead = self.cursor;
        let Some(value) = ahead.attribute() else {
            return self.expected("the value of an attribute");
        };
        self.cursor = ahead;
        Ok(unquote(value).into_owned())
    }
}
