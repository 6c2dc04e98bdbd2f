//! The directives that TableGen's formats have beyond a registry's.

use super::compile::{Compiler, Variable};
use super::element::{Argument, Custom, Element, Style};
use super::scanner::Result;
use super::slot::Arity;
use super::spelling::Spelling;
use crate::text::{Kind, sole_token};

const VISIBILITY: &str = "sym_visibility";

impl Compiler<'_> {
    /// Types are always printed in full, so around one this changes nothing.
    pub fn qualified(&mut self, attribute: Option<usize>) -> Result<Element> {
        self.scan.expect('(')?;
        let start = self.scan.skip_spaces();
        self.latest_attribute = attribute;
        let element = self.element()?;
        match element {
            Element::Attribute(index) => self.attributes[index].is_short = false,
            Element::Type(_) | Element::Types(..) => {}
            _ => return self.refuse(start, "qualified(...) takes an attribute or a type(...)"),
        }
        self.is_strict = true;
        self.scan.expect(')').map(|()| element)
    }

    pub fn stripped(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('(')?;
        let index = self.attribute_argument(Style::Literal, start)?;
        let attribute = &mut self.attributes[index];
        if attribute.spelling.prefix.is_none() {
            return self.refuse(
                start,
                "stripped(...) takes one kind of a dialect's attributes",
            );
        }
        attribute.spelling.keywords.clear();
        (attribute.is_stripped, attribute.is_short) = (true, true);
        self.scan.expect(')').map(|()| Element::Attribute(index))
    }

    /// `keyword($attribute, word = 0, other = 1)`.
    pub fn keyword(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('(')?;
        let index = self.attribute_argument(Style::Keyword, start)?;
        let (mut words, mut numbers) = (Vec::new(), Vec::new());
        self.scan.expect(',')?;
        while words.is_empty() || self.scan.eat(',') {
            let at = self.scan.skip_spaces();
            let word = self
                .scan
                .take_while(|it| it.is_ascii_alphanumeric() || "_$.".contains(it));
            self.scan.expect('=')?;
            self.scan.skip_spaces();
            match self.scan.name().parse() {
                Ok(number) if sole_token(word) == Some(Kind::Word) && !words.contains(&word) => {
                    numbers.push(number)
                }
                _ => return self.refuse(at, "a case is a new keyword, `=` and a whole number"),
            }
            words.push(word);
        }
        self.attributes[index].spelling = Spelling::keywords(&words);
        (self.attributes[index].numbers, self.is_strict) = (numbers, true);
        self.scan.expect(')').map(|()| Element::Attribute(index))
    }

    pub fn clauses(&mut self, start: usize) -> Result<Element> {
        if self.depth > 0 {
            return self.refuse(start, "an oilist cannot be in a group or in another oilist");
        }
        self.scan.expect('(')?;
        (self.depth, self.is_in_clause, self.is_strict) = (1, true, true);
        let mut clauses: Vec<Vec<Element>> = Vec::new();
        loop {
            let at = self.scan.skip_spaces();
            let clause = self.clause(start)?;
            let Some(Element::Literal(keyword)) = clause.first() else {
                return self.refuse(at, "a clause of an oilist begins with a literal");
            };
            if clauses
                .iter()
                .any(|it| matches!(&it[0], Element::Literal(it) if it == keyword))
            {
                return self.refuse(at, format!("two clauses begin with `{keyword}`"));
            }
            if clause
                .iter()
                .all(|it| matches!(it, Element::Literal(_) | Element::Space(_)))
            {
                return self.refuse(
                    at,
                    "nothing would record this clause: name a unit attribute in it",
                );
            }
            clauses.push(clause);
            if !self.scan.eat('|') {
                break;
            }
        }
        (self.depth, self.is_in_clause, self.latest_attribute) = (0, false, None);
        self.scan.expect(')').map(|()| Element::Clauses {
            clauses,
            has_commas: false,
        })
    }

    fn clause(&mut self, start: usize) -> Result<Vec<Element>> {
        let mut elements = Vec::new();
        while !self.scan.rest().trim_start().starts_with(['|', ')']) {
            if self.scan.skip_spaces() == self.scan.text.len() {
                return self.refuse(start, "this oilist is not closed");
            }
            elements.push(self.element()?);
        }
        Ok(elements)
    }

    /// `struct($a, key = $b, other = custom<Name>($c))`.
    pub fn entries(&mut self, start: usize) -> Result<Element> {
        if self.is_in_clause {
            return self.refuse(start, "a struct cannot be in an oilist");
        }
        self.scan.expect('(')?;
        let (mut clauses, mut keys) = (Vec::new(), Vec::new());
        while clauses.is_empty() || self.scan.eat(',') {
            let (at, key) = (self.scan.skip_spaces(), self.scan.name());
            if !key.is_empty() {
                self.scan.expect('=')?;
            }
            let value = self.element()?;
            let key = match (key, &value) {
                ("", Element::Attribute(index)) => self.attributes[*index].name.clone(),
                (key, Element::Attribute(_) | Element::Custom(_)) if !key.is_empty() => key.into(),
                _ => {
                    return self.refuse(
                        at,
                        "an entry is $attribute, key = $attribute or key = custom<Name>(...)",
                    );
                }
            };
            if keys.contains(&key) {
                return self.refuse(at, format!("two entries have the key `{key}`"));
            }
            keys.push(key.clone());
            clauses.push(vec![
                Element::Literal(key),
                Element::Literal("=".into()),
                value,
            ]);
        }
        (self.is_strict, self.latest_attribute) = (true, None);
        self.scan.expect(')').map(|()| Element::Clauses {
            clauses,
            has_commas: true,
        })
    }

    /// `applied($region, $operands, ...)`.
    pub fn applied(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('(')?;
        let (variable, at) = self.argument()?;
        let Element::Regions(region, Arity::Single) = self.capture(variable, at, None)? else {
            return self.refuse(at, "applied(...) takes one region first");
        };
        let mut slots = Vec::new();
        while self.scan.eat(',') {
            match self.argument()? {
                (Variable::Typed(slot), _) if slot.is_operand() => slots.push(slot),
                (_, at) => return self.refuse(at, "expected operands, for the arguments' types"),
            }
        }
        if slots.is_empty() || !self.fields().is_some_and(|it| it.has_implicit_terminator) {
            let rule = "applied(...) needs operands for its arguments' types, and the trait :implicit_terminator";
            return self.refuse(start, rule);
        }
        self.is_strict = true;
        self.scan
            .expect(')')
            .map(|()| Element::Applied(region, slots))
    }

    pub fn properties(&mut self, start: usize) -> Result<Element> {
        if std::mem::replace(&mut self.has_properties, true) || self.depth > 0 {
            return self.refuse(start, "prop-dict occurs at most once, and in no group");
        }
        self.is_strict = true;
        Ok(Element::Properties)
    }

    pub fn visibility(&mut self, start: usize) -> Result<Element> {
        let Some(field) = self.fields().and_then(|all| all.attribute(VISIBILITY)) else {
            return self.refuse(start, "visibility needs an op with the trait :symbol");
        };
        let index = self.attribute(VISIBILITY.into(), Style::Keyword, start)?;
        self.attributes[index].spelling = Spelling::keywords(&["public", "private", "nested"]);
        self.is_strict = true;
        Ok(match field.is_optional {
            true => Element::Optional {
                anchor: 0,
                present: vec![Element::Attribute(index)],
                absent: Vec::new(),
            },
            false => Element::Attribute(index),
        })
    }

    pub fn custom(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('<')?;
        let name = self.scan.name().to_owned();
        if name.is_empty() {
            return self.refuse(
                start,
                "a custom directive has a name, as in custom<Name>($a)",
            );
        }
        self.scan.expect('>')?;
        self.scan.expect('(')?;
        let mut arguments = vec![self.custom_argument()?];
        while self.scan.eat(',') {
            arguments.push(self.custom_argument()?);
        }
        self.scan.expect(')')?;
        self.latest_list = None;
        self.customs.push(Custom { name, arguments });
        Ok(Element::Custom(self.customs.len() - 1))
    }

    fn custom_argument(&mut self) -> Result<Argument> {
        if self.scan.rest().trim_start().starts_with("type") {
            self.scan.skip_spaces();
            self.scan.name();
            self.scan.expect('(')?;
            let slot = self.target(None)?;
            return self
                .scan
                .expect(')')
                .map(|()| Argument::Types(slot, self.arity(slot)));
        }
        let (variable, at) = self.argument()?;
        match self.capture(variable, at, None)? {
            Element::Operands(slot, arity) => Ok(Argument::Operands(slot, arity)),
            Element::Attribute(index) => Ok(Argument::Attribute(index)),
            _ => self.refuse(
                at,
                "a custom directive takes operands, attributes and type(...)",
            ),
        }
    }
}
