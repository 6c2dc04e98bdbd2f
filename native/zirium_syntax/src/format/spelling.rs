//! How the values of a constraint can begin, which tells whether an optional one is there.

use crate::text::{Kind, is_type_word, next_token};

/// A constraint, as far as it bears on spelling. Parts come earlier in the list.
pub enum Outline {
    Any,
    /// Every instance of a type or attribute, such as `#builtin.string`.
    Named(String),
    /// The same for a run-time dialect, whose names are sure. An enum has keywords.
    Declared(String, Vec<String>),
    Typed,
    /// Written `array<...>`, or short as a list.
    DenseArray,
    Either(Vec<usize>),
    Both(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Opening {
    Number,
    String,
    Symbol,
    List,
    Dictionary,
    Type,
    Boolean,
    /// Such as `unit` or `dense`.
    Word,
    Dialect,
}

const OPENINGS: [(Opening, &str); 9] = [
    (Opening::Number, "0"),
    (Opening::String, "\"a\""),
    (Opening::Symbol, "@a"),
    (Opening::List, "[]"),
    (Opening::Dictionary, "{a}"),
    (Opening::Type, "i1"),
    (Opening::Boolean, "true"),
    (Opening::Word, "unit"),
    (Opening::Dialect, "#a.b"),
];

#[derive(Clone, Debug, Default)]
pub struct Spelling {
    openings: Vec<Opening>,
    /// The name that every value begins with, such as `#arith.fastmath`.
    pub prefix: Option<String>,
    /// The cases of an enum.
    pub keywords: Vec<String>,
}

impl Opening {
    fn of(kind: Kind, token: &str) -> Option<Self> {
        Some(match (kind, token) {
            (Kind::Integer | Kind::Float, _) | (_, "-") => Self::Number,
            (Kind::String, _) => Self::String,
            (Kind::Symbol, _) => Self::Symbol,
            (Kind::Hash, _) => Self::Dialect,
            (Kind::Bang, _) | (_, "(") => Self::Type,
            (_, "[") => Self::List,
            (_, "{") => Self::Dictionary,
            (_, "true" | "false") => Self::Boolean,
            (_, "unit" | "dense" | "dense_resource" | "sparse" | "array" | "affine_map")
            | (_, "affine_set" | "strided" | "loc" | "distinct") => Self::Word,
            _ if is_type_word(token) => Self::Type,
            _ => return None,
        })
    }
}

impl Spelling {
    /// One for each constraint.
    pub fn all(outlines: impl IntoIterator<Item = Outline>) -> Vec<Self> {
        outlines.into_iter().fold(Vec::new(), |mut earlier, it| {
            earlier.push(Self::of(it, &earlier));
            earlier
        })
    }

    pub(super) fn keywords(keywords: &[&str]) -> Self {
        let keywords = keywords.iter().map(|&it| it.into()).collect();
        Self {
            keywords,
            ..Self::default()
        }
    }

    fn with(is_open: impl Fn(Opening) -> bool) -> Self {
        let openings = OPENINGS
            .iter()
            .map(|it| it.0)
            .filter(|&it| is_open(it))
            .collect();
        Self {
            openings,
            ..Self::default()
        }
    }

    fn of(outline: Outline, earlier: &[Self]) -> Self {
        use Opening::*;
        let among = |openings: &[Opening]| Self::with(|it| openings.contains(&it));
        let has = |part: &usize, it| earlier.get(*part).is_none_or(|part| part.has(it));
        match outline {
            Outline::Any => Self::with(|_| true),
            Outline::DenseArray => among(&[List, Word]),
            Outline::Typed => among(&[Number, String, Boolean, Word, Dialect]),
            Outline::Named(name) | Outline::Declared(name, _) if name.starts_with('!') => {
                among(&[Type])
            }
            Outline::Declared(name, keywords) => Self {
                prefix: Some(name),
                keywords,
                ..among(&[])
            },
            Outline::Named(name) => match name.strip_prefix("#builtin.") {
                Some("integer") => among(&[Number, Boolean]),
                Some("float") => among(&[Number]),
                Some("string") => among(&[String]),
                Some("symbol_ref") => among(&[Symbol]),
                Some("array") => among(&[List]),
                Some("dictionary") => among(&[Dictionary]),
                Some("type") => among(&[Type]),
                Some(_) => among(&[Word, Dialect]),
                None => Self {
                    prefix: Some(name),
                    ..among(&[Dialect])
                },
            },
            Outline::Either(parts) if parts.len() > 1 => {
                Self::with(|it| parts.iter().any(|part| has(part, it)))
            }
            Outline::Either(parts) | Outline::Both(parts) => {
                let named = parts
                    .iter()
                    .filter_map(|&it| earlier.get(it))
                    .find(|it| it.prefix.is_some());
                let common = || Self::with(|it| parts.iter().all(|part| has(part, it)));
                named.cloned().unwrap_or_else(common)
            }
        }
    }

    fn has(&self, opening: Opening) -> bool {
        self.openings.contains(&opening) || (opening == Opening::Dialect && self.prefix.is_some())
    }

    /// As for an attribute that no schema declares.
    pub(super) fn is_unknown(&self) -> bool {
        self.openings.is_empty() && self.prefix.is_none() && self.keywords.is_empty()
    }

    pub fn is_keyword(&self, word: &str) -> bool {
        self.keywords.iter().any(|it| it == word)
    }

    /// Whether a value may begin where `text` does.
    pub fn admits(&self, text: &str) -> bool {
        let token = next_token(text, 0);
        let (kind, token) = (token.kind, &text[token.span.range()]);
        let is_alias = kind == Kind::Hash && !token.contains('.');
        is_alias
            || self.is_keyword(token)
            || self.prefix.as_deref() == Some(token)
            || Opening::of(kind, token).is_some_and(|it| self.openings.contains(&it))
    }

    /// A short text for each way in which a value is printed.
    pub(super) fn samples(&self, is_short: bool) -> Vec<String> {
        match &self.prefix {
            _ if is_short && !self.keywords.is_empty() => self.keywords.clone(),
            Some(prefix) => vec![prefix.clone()],
            None => {
                let open = OPENINGS.iter().filter(|it| self.openings.contains(&it.0));
                open.map(|it| it.1.into()).collect()
            }
        }
    }
}
