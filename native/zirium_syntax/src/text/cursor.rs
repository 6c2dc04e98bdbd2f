//! A position among tokens, and the steps over types and attributes. Their insides are MLIR's to
//! judge, so only their extent is found here.

use super::braces::{Scan, group_end};
use super::lexer::{Kind, Token, next_token};
use super::literals::is_type_word;
use super::source::Span;

/// Copy a cursor to look ahead. After a step that gives `None`, its position means nothing.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub text: &'a str,
    pub token: Token,
    /// The end of what was last stepped over.
    pub last_end: usize,
    scan: Option<&'a Scan<'a>>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::within(text, 0, None)
    }

    /// Reads from `start` to the end of `text`.
    pub fn within(text: &'a str, start: usize, scan: Option<&'a Scan<'a>>) -> Self {
        Self {
            text,
            token: next_token(text, start),
            last_end: start,
            scan,
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.token.kind
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.token.span.start()
    }

    #[inline]
    pub fn spelling(&self) -> &'a str {
        &self.text[self.token.span.range()]
    }

    /// What has been stepped over since `start`.
    #[inline]
    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.last_end.max(start)]
    }

    /// With the lexer inside it, no token is copied: that saves parsing a seventh of its time.
    #[inline(never)]
    pub fn jump(&mut self, to: usize) {
        self.last_end = to;
        self.token = next_token(self.text, to);
    }

    #[inline]
    pub fn bump(&mut self) -> &'a str {
        let spelling = self.spelling();
        self.jump(self.token.span.end());
        spelling
    }

    /// The cursor one token on.
    #[inline]
    pub fn ahead(&self) -> Self {
        let mut ahead = *self;
        ahead.jump(self.token.span.end());
        ahead
    }

    #[inline]
    pub fn at(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    #[inline]
    pub fn at_token(&self, token: &str) -> bool {
        match (self.kind(), token.as_bytes()) {
            (Kind::Punctuation(found), wanted) => wanted.len() == 1 && wanted[0] == found,
            (_, wanted) => self.text.as_bytes()[self.token.span.range()] == *wanted,
        }
    }

    #[inline]
    pub fn at_word(&self, word: &str) -> bool {
        self.token.kind == Kind::Word && self.at_token(word)
    }

    pub fn at_end(&self) -> bool {
        self.token.kind == Kind::End
    }

    /// Whether nothing stands between this token and the one before.
    pub fn is_attached(&self) -> bool {
        self.last_end == self.start()
    }

    #[inline]
    pub fn take(&mut self, kind: Kind) -> Option<&'a str> {
        (self.token.kind == kind).then(|| self.bump())
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let is_next = self.at(punctuation);
        if is_next {
            self.jump(self.token.span.end());
        }
        is_next
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word).then(|| self.bump()).is_some()
    }

    /// Steps over the group that `open` begins here. It stays in place if there is none.
    pub fn group(&mut self, open: u8) -> Option<&'a str> {
        if !self.at(open) {
            return None;
        }
        let (bytes, start) = (self.text.as_bytes(), self.start());
        self.jump(match self.scan {
            Some(scan) => scan.group_end(bytes, start)?,
            None => group_end(bytes, start).ok()?,
        });
        Some(self.since(start))
    }

    /// Steps over the braces that open here, to the end of the text if they do not close.
    pub fn braces(&mut self) -> Span {
        let start = self.start();
        let end = match self.scan {
            Some(scan) => scan.brace_end(start),
            None => group_end(self.text.as_bytes(), start).ok(),
        };
        self.jump(end.unwrap_or(usize::MAX).min(self.text.len()));
        Span::new(start, self.last_end)
    }

    /// Steps over one token, with the `<...>` attached to it if it is a name.
    pub fn atom(&mut self) -> &'a str {
        let (start, kind) = (self.start(), self.kind());
        self.bump();
        if matches!(kind, Kind::Word | Kind::Hash | Kind::Bang) && self.is_attached() {
            self.group(b'<');
        }
        self.since(start)
    }

    pub fn at_type(&self) -> bool {
        match self.kind() {
            Kind::Bang | Kind::Punctuation(b'(') => true,
            Kind::Word => is_type_word(self.spelling()),
            _ => false,
        }
    }

    pub fn type_(&mut self) -> Option<&'a str> {
        let start = self.start();
        if self.at(b'(') {
            self.group(b'(')?;
            self.take(Kind::Arrow)?;
            if self.at(b'(') {
                self.group(b'(')?;
                return Some(self.since(start));
            }
        }
        if !self.at_type() {
            return None;
        }
        match self.spelling() {
            "tensor" | "memref" | "vector" | "complex" | "tuple" => self.with_parameters()?,
            _ if self.kind() == Kind::Bang => self.dialect_name()?,
            _ => _ = self.bump(),
        }
        Some(self.since(start))
    }

    fn with_parameters(&mut self) -> Option<()> {
        self.bump();
        self.group(b'<').map(drop)
    }

    fn dialect_name(&mut self) -> Option<()> {
        self.bump();
        if self.at(b'<') && self.is_attached() {
            self.group(b'<')?;
        }
        Some(())
    }

    /// `@a` or `@a::@b`.
    pub fn symbol_reference(&mut self) -> Option<&'a str> {
        let start = self.start();
        self.take(Kind::Symbol)?;
        loop {
            let mut ahead = *self;
            if !(ahead.eat(b':') && ahead.eat(b':') && ahead.take(Kind::Symbol).is_some()) {
                return Some(self.since(start));
            }
            *self = ahead;
        }
    }

    /// Steps over an attribute but for its `: type`, and says whether it could have one.
    pub fn literal(&mut self) -> Option<bool> {
        match self.kind() {
            Kind::Integer | Kind::Float | Kind::String => _ = self.bump(),
            Kind::Punctuation(b'-') => {
                self.bump();
                self.take(Kind::Integer)
                    .or_else(|| self.take(Kind::Float))?;
            }
            Kind::Hash => self.dialect_name()?,
            Kind::Word if matches!(self.spelling(), "dense" | "dense_resource" | "sparse") => {
                self.with_parameters()?;
            }
            _ => return self.untyped_literal().map(|()| false),
        }
        Some(true)
    }

    fn untyped_literal(&mut self) -> Option<()> {
        match self.spelling() {
            "[" => self.group(b'[').map(drop),
            "{" => self.group(b'{').map(drop),
            "true" | "false" | "unit" => self.take(Kind::Word).map(drop),
            "array" | "affine_map" | "affine_set" | "strided" => self.with_parameters(),
            "loc" => self.location().map(drop),
            "distinct" => {
                self.bump();
                self.group(b'[')?;
                self.group(b'<').map(drop)
            }
            _ if self.kind() == Kind::Symbol => self.symbol_reference().map(drop),
            _ => self.type_().map(drop),
        }
    }

    /// Steps over an attribute with its type.
    pub fn attribute(&mut self) -> Option<&'a str> {
        let start = self.start();
        if self.literal()? && self.eat(b':') {
            self.type_()?;
        }
        Some(self.since(start))
    }

    /// Steps over `loc(...)`. It stays in place if there is none.
    pub fn location(&mut self) -> Option<&'a str> {
        if !self.at_word("loc") {
            return None;
        }
        let start = self.start();
        let mut ahead = self.ahead();
        ahead.group(b'(')?;
        *self = ahead;
        Some(self.since(start))
    }
}

/// The comma-separated items of a bracketed `group`, each with its offset in it.
pub(crate) fn split_list(group: &str) -> Vec<(usize, &str)> {
    let Some(inside) = group.get(..group.len().saturating_sub(1)) else {
        return Vec::new();
    };
    let mut cursor = Cursor::new(inside).ahead();
    let mut items = Vec::new();
    while !cursor.at_end() {
        let start = cursor.start();
        while !cursor.at_end() && !cursor.at(b',') {
            match cursor.kind() {
                Kind::Punctuation(open @ (b'(' | b'[' | b'{' | b'<')) => {
                    if cursor.group(open).is_none() {
                        cursor.jump(inside.len());
                    }
                }
                _ => _ = cursor.bump(),
            }
        }
        items.push((start, cursor.since(start)));
        if cursor.eat(b',') && cursor.at_end() {
            // MLIR takes no trailing comma, and the empty item lets it say so.
            items.push((inside.len(), ""));
        }
    }
    items
}
