//! The cases of an enum.

use super::listing;
use zirium_syntax::text::{Kind, next_token};

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Cases {
    pub all: Vec<(String, i64)>,
    /// Whether a value may be a union of several.
    pub are_bits: bool,
    /// What stands between those: `|` or `,`, with any spaces.
    pub separator: String,
}

impl Cases {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|it| it.0.as_str())
    }

    pub fn value(&self, name: &str) -> Result<i64, String> {
        let found = self.all.iter().find(|it| it.0 == name).map(|it| it.1);
        found.ok_or_else(|| format!("expected one of {}, found '{name}'", listing(self.names())))
    }

    /// Every case that the value is or contains, but for an empty set of bits.
    pub fn within(&self, value: i64) -> impl Iterator<Item = &(String, i64)> {
        self.all.iter().filter(move |it| match self.are_bits {
            true => it.1 != 0 && it.1 & value == it.1,
            false => it.1 == value,
        })
    }

    /// With as few cases as it takes. `None` if they do not make the value.
    pub fn spell(&self, value: i64) -> Option<String> {
        if let Some((name, _)) = self.all.iter().find(|it| it.1 == value) {
            return Some(name.clone());
        }
        let all: Vec<_> = self.within(value).collect();
        let is_covered = |bits: i64| all.iter().any(|it| it.1 != bits && it.1 & bits == bits);
        let widest: Vec<_> = all.iter().filter(|it| !is_covered(it.1)).collect();
        let names: Vec<_> = widest.iter().map(|it| it.0.as_str()).collect();
        let union = widest.iter().map(|it| it.1).reduce(|a, b| a | b);
        (union == Some(value)).then(|| names.join(&self.separator))
    }

    pub(super) fn problem(&self) -> Option<String> {
        if !matches!(self.separator.trim_matches(' '), "|" | ",") {
            return Some(format!(
                "has the separator {:?}, not `|` or `,`",
                self.separator
            ));
        }
        let is_keyword = |name: &str| {
            let token = next_token(name, 0);
            token.kind == Kind::Word && token.span.range() == (0..name.len())
        };
        let invalid = self.names().find(|it| !is_keyword(it));
        let invalid = invalid.map(|name| format!("has the case {name:?}, which is not a keyword"));
        invalid.or_else(|| self.all.is_empty().then(|| "has no cases".into()))
    }
}
