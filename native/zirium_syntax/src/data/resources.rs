//! The `{-# ... #-}` sections of a file, and the `dense_resource` attributes that refer to them.
//!
//! A context keeps each resource for good, and gives one whose name is taken a suffix such as `_1`.

use super::{hex_bytes, hex_digits, replace};
use crate::text::{Cursor, Kind, Span, quote, sole_token, unquote};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// The keys under which a `dense_resource` has its data.
const BUILTIN: [&str; 2] = ["dialect_resources", "builtin"];

fn contains(text: &str, part: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

fn sections(text: &str) -> Vec<Span> {
    let (mut cursor, mut all) = (Cursor::new(text), Vec::new());
    let has_any = contains(text, "{-#");
    while has_any && !cursor.at_end() {
        match cursor.kind() {
            Kind::Metadata => all.push(cursor.braces()),
            _ => _ = cursor.bump(),
        }
    }
    all
}

struct Entry<'a> {
    /// The keys around it, such as `dialect_resources` and `builtin`.
    groups: Vec<&'a str>,
    key: &'a str,
    value: Span,
}

/// The entries whose value is a string.
fn entries(text: &str) -> Vec<Entry<'_>> {
    let mut all = Vec::new();
    for section in sections(text) {
        let mut cursor = Cursor::within(&text[..section.end()], section.start(), None);
        let mut groups = Vec::new();
        while !cursor.at_end() {
            let key = cursor.bump();
            if key == "}" {
                groups.pop();
            } else if cursor.eat(b':') {
                if cursor.eat(b'{') {
                    groups.push(key);
                } else if cursor.kind() == Kind::String {
                    let groups = groups.iter().take(BUILTIN.len()).copied().collect();
                    all.push(Entry {
                        groups,
                        key,
                        value: cursor.token.span,
                    });
                }
            }
        }
    }
    all
}

/// The first blob that MLIR would crash on, which is one that no allocator can align.
pub fn bad_alignment(text: &str, most: usize) -> Option<(usize, String)> {
    entries(text).into_iter().find_map(|entry| {
        let digits = hex_digits(&text[entry.value.range()])?;
        let first: Vec<u8> = hex_bytes(digits).take(4).collect::<Option<_>>()?;
        let alignment = u32::from_le_bytes(first.try_into().ok()?) as usize;
        // MLIR allocates nothing for an empty blob, and prints its alignment as zero.
        let is_fine = digits.len() == 8 || (alignment.is_power_of_two() && alignment <= most);
        let message = format!(
            "the resource `{}` has the alignment {alignment}; its first four bytes must be a power \
             of two, at most {most} (`max_input_bytes`), in little-endian order",
            entry.key
        );
        (!is_fine).then_some((entry.value.start(), message))
    })
}

/// The text without its sections, but for their line breaks.
pub fn without_resources(text: &str) -> Cow<'_, str> {
    let blank = |span: Span| (span, "\n".repeat(text[span.range()].matches('\n').count()));
    match sections(text) {
        none if none.is_empty() => text.into(),
        all => replace(text, all.into_iter().map(blank).collect()).into(),
    }
}

/// The name in each `dense_resource<...>`.
fn uses(text: &str) -> Vec<Span> {
    let (mut cursor, mut all) = (Cursor::new(text), Vec::new());
    let has_any = contains(text, "dense_resource");
    while has_any && !cursor.at_end() {
        if cursor.bump() == "dense_resource"
            && cursor.eat(b'<')
            && matches!(cursor.kind(), Kind::Word | Kind::String)
        {
            all.push(cursor.token.span);
        }
    }
    all
}

fn spelled(name: &str) -> String {
    match sole_token(name) {
        Some(Kind::Word) => name.to_owned(),
        _ => quote(name),
    }
}

/// The text with another name in each `dense_resource<...>`.
pub fn renamed_resources(text: &str, rename: impl Fn(&str) -> String) -> Cow<'_, str> {
    let renamed = |span: Span| (span, spelled(&rename(&unquote(&text[span.range()]))));
    match uses(text) {
        none if none.is_empty() => text.into(),
        all => replace(text, all.into_iter().map(renamed).collect()).into(),
    }
}

fn blobs(text: &str) -> FxHashMap<Cow<'_, str>, &str> {
    let all = entries(text).into_iter().filter(|it| it.groups == BUILTIN);
    all.map(|it| (unquote(it.key), &text[it.value.range()]))
        .collect()
}

/// The names that a module's resources have in its source.
#[derive(Default)]
pub struct SourceNames {
    names: FxHashMap<String, String>,
    /// The entries that the source lacks.
    added: Vec<String>,
}

impl SourceNames {
    /// A name without the suffix that a context gave it.
    pub fn stem(name: &str) -> &str {
        let parts = name.rsplit_once('_');
        parts
            .filter(|(_, suffix)| suffix.parse::<usize>().is_ok())
            .map_or(name, |it| it.0)
    }

    /// `printed` is the module, with its resources.
    pub fn new(source: &str, printed: &str) -> Self {
        let (mut this, used) = (Self::default(), uses(printed));
        if used.is_empty() {
            return this;
        }
        let (written, now) = (blobs(source), blobs(printed));
        let mentioned = uses(source)
            .into_iter()
            .map(|it| unquote(&source[it.range()]));
        let mut taken: FxHashSet<_> = mentioned.chain(written.keys().cloned()).collect();
        let originals = taken.clone();
        // The first four bytes are the alignment, which MLIR does not keep for an empty blob.
        let data = |blob: Option<&&'_ str>| {
            blob.and_then(|it| it.get(11..))
                .map(str::to_ascii_uppercase)
        };
        for name in used.into_iter().map(|it| unquote(&printed[it.range()])) {
            if this.names.contains_key(name.as_ref()) {
                continue;
            }
            let is_same = |it: &&str| {
                originals.contains(*it) && data(written.get(*it)) == data(now.get(&name))
            };
            let found = [name.as_ref(), Self::stem(&name)].into_iter().find(is_same);
            let chosen = found.map(str::to_owned).unwrap_or_else(|| {
                let mut free = name.to_string();
                while !taken.insert(free.clone().into()) {
                    free.push('_');
                }
                let entry = |blob| format!("      {}: {blob}", spelled(&free));
                this.added.extend(now.get(&name).map(entry));
                free
            });
            this.names.insert(name.into_owned(), chosen);
        }
        this
    }

    pub fn apply<'a>(&self, printed: &'a str) -> Cow<'a, str> {
        renamed_resources(printed, |name| {
            self.names.get(name).map_or(name, |it| it).to_owned()
        })
    }

    /// A section to put after the source's own, if there are new resources.
    pub fn added_section(&self) -> String {
        let ([outer, inner], entries) = (BUILTIN, self.added.join(",\n"));
        match self.added.is_empty() {
            true => String::new(),
            false => {
                format!("\n{{-#\n  {outer}: {{\n    {inner}: {{\n{entries}\n    }}\n  }}\n#-}}\n")
            }
        }
    }
}
