//! The clause shapes: operands and `name = value` pairs among any other text. That text is kept
//! as a template in `zirium.clauses`, where each `%word` marks something that was taken out.

use super::types::{result_list, signature, write_signature};
use crate::format::{Directive, Matcher, Named, Role, Slot, Spacing, Writer};
use crate::text::{
    Cursor, Kind, Skimmer, function_type, looks_like_region, quote, result_types, sole_token,
    split_typed, unquote, without_default_type,
};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive::new(
        "OperandClauses",
        0,
        |it, _| read(it, false),
        |it, _| write(it, false),
    ),
    Directive::new(
        "RegionClauses",
        0,
        |it, _| read(it, true),
        |it, _| write(it, true),
    ),
];

const TEMPLATE: &str = "zirium.clauses";

const OPERAND: &str = "%operand";
/// The value of the attribute that is named before it.
const ATTRIBUTE: &str = "%attribute";
/// The same for a bare word, which is stored as a string.
const WORD: &str = "%word";
/// The name of a block argument, before the `=` and the operand that it is bound to.
const BINDING: &str = "%binding";
/// A block argument with its type.
const ARGUMENT: &str = "%argument";
const TYPES: &str = "%types";
const RESULT_TYPES: &str = "%results";
const REGION: &str = "%region";

struct Reader<'a, 'm, 'r> {
    matcher: &'r mut Matcher<'a, 'm>,
    with_regions: bool,
    template: Vec<&'a str>,
    /// Whether the template says more than the order of the parts.
    has_fixed_text: bool,
    operands: usize,
    regions: usize,
    has_types: bool,
    has_dictionary: bool,
}

fn read(matcher: &mut Matcher, with_regions: bool) -> Option<()> {
    let at = matcher.cursor.start();
    let mut skimmer = Skimmer::new(matcher.site.boundary);
    let mut reader = Reader {
        matcher,
        with_regions,
        template: Vec::with_capacity(16),
        has_fixed_text: false,
        operands: 0,
        regions: 0,
        has_types: false,
        has_dictionary: false,
    };
    while !reader.is_over(&skimmer) {
        reader.clause(&mut skimmer)?;
    }
    if skimmer.depth > 0 {
        return reader.matcher.fail("a closing bracket");
    }
    if !with_regions && !reader.has_types {
        return reader.matcher.token(":");
    }
    let mut since_region = reader.template.iter().rev().take_while(|it| **it != REGION);
    if since_region.any(|it| [BINDING, ARGUMENT].contains(it)) {
        return reader.matcher.fail("a region");
    }
    if reader.has_fixed_text && reader.matcher.site.wants_attributes {
        let template = quote(&spaced(&reader.template));
        reader
            .matcher
            .push(Role::Named(TEMPLATE.into()), at, template);
    }
    Some(())
}

/// Steps over an atom. A bracket that stands apart keeps a space before it.
fn next_atom<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    match (cursor.is_attached(), cursor.atom()) {
        (false, "(") => " (",
        (false, "[") => " [",
        (_, atom) => atom,
    }
}

/// Of the source's spacing, only that between a name and a bracket is kept. The formatter leaves
/// that alone, so formatting a file does not change its meaning.
fn spaced<T: AsRef<str>>(atoms: &[T]) -> String {
    let (mut text, mut spacing) = (String::with_capacity(64), Spacing::Tight);
    let (mut previous, mut depth) = ("", 0usize);
    for written in atoms.iter().map(T::as_ref) {
        let atom = written.trim_start();
        // Ranges and negative numbers read better close up; a `<` that touched a name would join it.
        let is_close = (depth > 0 && (atom == ":" || previous == ":"))
            || (previous == "-" && atom.starts_with(|first: char| first.is_ascii_digit()));
        let is_apart = (written != atom && spacing == Spacing::Name)
            || (!text.is_empty() && (atom == "<" || previous.ends_with('-') && atom == ">"));
        if (spacing.advance(atom) && !is_close) || is_apart {
            text.push(' ');
        }
        text.push_str(atom);
        depth = (depth + usize::from(atom == "[")).saturating_sub(usize::from(atom == "]"));
        previous = atom;
    }
    text
}

impl<'a> Reader<'a, '_, '_> {
    fn is_over(&self, skimmer: &Skimmer) -> bool {
        let cursor = &self.matcher.cursor;
        (self.has_types && !self.with_regions)
            || skimmer.is_over(cursor)
            || (skimmer.depth == 0 && cursor.clone().location().is_some())
    }

    fn clause(&mut self, skimmer: &mut Skimmer) -> Option<()> {
        let cursor = self.matcher.cursor;
        let is_outside = skimmer.depth == 0;
        let mut passed = cursor.kind();
        match cursor.kind() {
            Kind::Value => self.value(is_outside)?,
            Kind::Word if is_outside && cursor.at_word("attributes") && cursor.ahead().at(b'{') => {
                self.dictionary(true)?;
            }
            Kind::Word if is_outside && self.named_attribute().is_some() => {}
            Kind::Punctuation(b'{') if is_outside && self.template.last() != Some(&"=") => {
                passed = Kind::Punctuation(b'}');
                if self.with_regions && looks_like_region(&cursor) {
                    self.matcher.region(self.regions)?;
                    self.regions += 1;
                    self.template.push(REGION);
                } else {
                    self.dictionary(false)?;
                }
            }
            Kind::Punctuation(b'{') => {
                passed = Kind::Punctuation(b'}');
                self.fixed_braces()?;
            }
            Kind::Punctuation(b':') if is_outside && !self.has_types => {
                self.matcher.eat(":");
                signature(self.matcher)?;
                self.typed(TYPES, skimmer);
                passed = Kind::Word;
            }
            Kind::Arrow if is_outside && self.with_regions && !self.has_types => {
                self.matcher.eat("->");
                result_list(self.matcher)?;
                self.typed(RESULT_TYPES, skimmer);
                passed = Kind::Word;
            }
            Kind::Block | Kind::Invalid => return self.matcher.fail("a clause"),
            Kind::Punctuation(b')' | b']') if is_outside => return self.matcher.fail("a clause"),
            _ => {
                self.has_fixed_text |= !cursor.at(b',');
                self.template.push(next_atom(&mut self.matcher.cursor));
            }
        }
        skimmer.passed(passed);
        Some(())
    }

    fn typed(&mut self, marker: &'static str, skimmer: &mut Skimmer) {
        skimmer.passed(Kind::Arrow);
        self.has_types = true;
        self.template.push(marker);
    }

    fn dictionary(&mut self, keyword: bool) -> Option<()> {
        if std::mem::replace(&mut self.has_dictionary, true) {
            return self.matcher.fail("one dictionary only");
        }
        self.matcher.dictionary(keyword)
    }

    /// Braces within a clause are text like any other, but for the operands in them.
    fn fixed_braces(&mut self) -> Option<()> {
        let end = self.matcher.cursor.clone().braces().end();
        while self.matcher.cursor.start() < end {
            match self.matcher.cursor.kind() {
                Kind::Value => self.operand()?,
                Kind::Block | Kind::Invalid => return self.matcher.fail("a clause"),
                _ => self.template.push(next_atom(&mut self.matcher.cursor)),
            }
        }
        self.has_fixed_text = true;
        Some(())
    }

    fn operand(&mut self) -> Option<()> {
        let (at, name) = self.matcher.take(Kind::Value, "an operand")?;
        self.matcher.push(Role::Operand(Slot::Operands), at, name);
        self.operands += 1;
        self.template.push(OPERAND);
        Some(())
    }

    fn value(&mut self, is_outside: bool) -> Option<()> {
        let (at, next) = (self.matcher.cursor.start(), self.matcher.cursor.ahead());
        if self.with_regions && next.at(b'=') {
            let name = self.matcher.cursor.bump();
            self.matcher.eat("=");
            self.matcher.push(Role::Argument(self.regions), at, name);
            self.matcher.push(Role::ArgumentLike(self.operands), at, "");
            self.template.extend([BINDING, "="]);
            self.has_fixed_text = true;
            return self.operand();
        }
        if self.with_regions && !is_outside && next.at(b':') && (self.matcher.site.is_binding)(at) {
            self.template.push(ARGUMENT);
            return self.matcher.argument(self.regions);
        }
        self.operand()
    }

    /// Reads `name = value` if that stands here.
    fn named_attribute(&mut self) -> Option<()> {
        let mut cursor = self.matcher.cursor;
        let name = cursor.bump();
        cursor.take(Kind::Punctuation(b'='))?;
        let (first, at) = (cursor, cursor.start());
        let (marker, value) = match attribute(&mut cursor, self.has_types) {
            Some(value) => (ATTRIBUTE, value.into()),
            None => {
                cursor = first;
                let word = cursor.take(Kind::Word)?;
                if cursor.is_attached() && matches!(cursor.spelling(), "<" | "(" | "[") {
                    return None;
                }
                self.has_fixed_text = true;
                (WORD, std::borrow::Cow::from(quote(word)))
            }
        };
        self.matcher.cursor = cursor;
        self.matcher.push(Role::Named(name.into()), at, value);
        self.template.extend([name, "=", marker]);
        Some(())
    }
}

/// Steps over a clause's attribute. A `: type` after it is its own only if the operation's types
/// have been read or are still to come.
fn attribute<'a>(cursor: &mut Cursor<'a>, has_types: bool) -> Option<&'a str> {
    let start = cursor.start();
    if !is_attribute(cursor) {
        return None;
    }
    let mut typed = *cursor;
    if cursor.literal()? && typed.attribute().is_some() {
        let is_more = match typed.kind() {
            Kind::Punctuation(b':') => true,
            Kind::Punctuation(b',') => !typed.ahead().at_type(),
            Kind::Punctuation(b'{') => !looks_like_region(&typed),
            _ => false,
        };
        if is_more || has_types {
            *cursor = typed;
        }
    }
    Some(cursor.since(start))
}

/// Tells `[1, 2]` from `[DEFAULT]`, `[0:2]` and `[%a]`, which are not attributes.
fn is_attribute(cursor: &Cursor) -> bool {
    let mut cursor = *cursor;
    let mut open = Vec::new();
    loop {
        if open.last() == Some(&b'}') {
            let has_key = matches!(cursor.kind(), Kind::Word | Kind::String);
            cursor.bump();
            if !has_key {
                return false;
            }
        }
        let has_value = open.last() != Some(&b'}') || cursor.eat(b'=');
        match cursor.kind() {
            _ if !has_value => {}
            Kind::Punctuation(bracket @ (b'[' | b'{')) => {
                // In ASCII each of these closing brackets is two after its opening one.
                cursor.bump();
                if !cursor.eat(bracket + 2) {
                    open.push(bracket + 2);
                    continue;
                }
            }
            _ if open.is_empty() => return cursor.literal().is_some(),
            _ if cursor.attribute().is_none() => return false,
            _ => {}
        }
        while open.pop_if(|close| cursor.eat(*close)).is_some() {}
        if open.is_empty() || !cursor.eat(b',') {
            return open.is_empty();
        }
    }
}

fn write(writer: &mut Writer, with_regions: bool) -> Option<()> {
    let parts = writer.parts;
    let stored = writer.take(TEMPLATE).map(unquote);
    let template = match &stored {
        Some(template) => atoms(template),
        None => plain_template(writer, with_regions),
    };
    let mut operands = parts.operands.iter();
    let (mut region, mut argument) = (0, 0);
    let mut run: Vec<String> = Vec::new();
    let mut has_dictionary = false;
    for (index, &atom) in template.iter().enumerate() {
        let name = || template.get(index.checked_sub(2)?);
        match atom {
            OPERAND => run.push(operands.next()?.text.to_string()),
            ATTRIBUTE => run.push(without_default_type(writer.take(name()?)?).to_owned()),
            WORD => run.push(unquote(writer.take(name()?)?).into_owned()),
            BINDING | ARGUMENT => {
                let next = parts.regions.get(region)?.arguments.get(argument)?;
                argument += 1;
                run.push(match atom {
                    BINDING => next.name.text.to_string(),
                    _ => Writer::declaration(next),
                });
            }
            TYPES | RESULT_TYPES | REGION => {
                writer.word(&spaced(&std::mem::take(&mut run)));
                if !has_dictionary && (atom == REGION || !with_regions) {
                    has_dictionary = true;
                    writer.dictionary(with_regions);
                }
                write_marker(writer, atom, with_regions)?;
                if atom == REGION {
                    (region, argument) = (region + 1, 0);
                }
            }
            _ => run.push(atom.to_owned()),
        }
    }
    writer.word(&spaced(&run));
    if !has_dictionary {
        writer.dictionary(with_regions);
    }
    Some(())
}

fn write_marker(writer: &mut Writer, marker: &str, with_regions: bool) -> Option<()> {
    let parts = writer.parts;
    let results = parts.result_type_list();
    match marker {
        REGION => writer.region(),
        RESULT_TYPES => writer.word(&format!("-> {}", result_types(&results))),
        _ if with_regions => {
            let ty = function_type(&parts.operand_type_list(), &results);
            writer.word(&format!(": {ty}"));
        }
        _ => {
            writer.word(":");
            write_signature(writer, &[])?;
        }
    }
    Some(())
}

fn atoms(template: &str) -> Vec<&str> {
    let mut cursor = Cursor::new(template);
    std::iter::from_fn(|| (!cursor.at_end()).then(|| next_atom(&mut cursor))).collect()
}

/// Operands, then the attributes that need no type, then types and regions.
fn plain_template<'a>(writer: &Writer<'a>, with_regions: bool) -> Vec<&'a str> {
    let parts = writer.parts;
    let is_simple = |entry: &&Named| {
        entry.value.is_some()
            && sole_token(&entry.name.text) == Some(Kind::Word)
            && split_typed(without_default_type(entry.value())).1.is_none()
    };
    let operands = parts.operands.iter().map(|_| vec![OPERAND]);
    let attributes = parts.attributes.iter().filter(is_simple);
    let attributes = attributes.map(|entry| vec![entry.name.as_ref(), "=", ATTRIBUTE]);
    let mut template = operands.chain(attributes).collect::<Vec<_>>().join(&",");
    if !with_regions || !parts.operands.is_empty() || !parts.result_types.is_empty() {
        template.push(TYPES);
    }
    template.extend(parts.regions.iter().map(|_| REGION));
    template
}
