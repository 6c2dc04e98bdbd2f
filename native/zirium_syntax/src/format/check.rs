//! The rules that need the whole format.

use super::compile::{Compiler, Vocabulary};
use super::element::{Element, Format, Style};
use super::fields::{Field, Fields};
use super::scanner::Result;
use super::slot::{Arity, Slot};

/// Each literal with a choice doubles the attempts to match.
const MAX_CHOICES: u8 = 4;

impl Compiler<'_> {
    pub fn finish(mut self, elements: Vec<Element>, end: usize) -> Result<Format> {
        match self.fields() {
            Some(fields) => self.check_fields(fields, end)?,
            // A directive may capture or type what the format does not show.
            None if matches!(self.vocabulary, Vocabulary::Bundled(_)) => {}
            None => self.check_captures()?,
        }
        let mut flat = Vec::new();
        flatten(&elements, false, &mut flat);
        self.check_braces(&flat, end)?;

        let mut choices = 0;
        for (index, (element, _)) in flat.iter().enumerate() {
            let Element::Attribute(attribute) = element else {
                continue;
            };
            let attribute = &mut self.attributes[*attribute];
            let is_open = attribute.style == Style::Literal && !attribute.is_bound;
            if is_open && may_begin_with_colon(&flat[index + 1..]) {
                attribute.choice = Some(choices);
                choices = MAX_CHOICES.min(choices + 1);
            }
        }
        let has = |wanted| {
            flat.iter()
                .any(|it| matches!(it.0, Element::Literal(token) if token == wanted))
        };
        Ok(Format {
            is_declared: self.fields().is_some(),
            has_angles: has("<") && has(">"),
            lacks_functions: self.fields().is_some_and(|it| it.lacks_functions),
            has_regions: !self.regions.is_empty(),
            typed: self.typed.iter().map(|(slot, _)| *slot).collect(),
            is_strict: self.is_strict || self.attributes.iter().any(|it| it.is_short),
            attributes: self.attributes,
            customs: self.customs,
            elements,
            choices,
        })
    }

    fn is_typed(&self, slot: Slot) -> bool {
        self.typed.iter().any(|(typed, _)| typed.overlaps(slot))
    }

    fn check_captures(&self) -> Result<()> {
        let is_captured = |slot| self.operands.iter().any(|(known, _)| *known == slot);
        for &(slot, at) in self.typed.iter().filter(|(slot, _)| slot.is_operand()) {
            if slot != Slot::Operands && is_captured(Slot::Operands) {
                return self.refuse(at, "`$operands` cannot be mixed with indexed operands");
            }
            if self.operands.is_empty() || (slot != Slot::Operands && !is_captured(slot)) {
                return self.refuse(at, "this operand gets a type but is not captured");
            }
        }
        match self.operands.iter().find(|(slot, _)| !self.is_typed(*slot)) {
            Some(&(_, at)) => self.refuse(at, "this operand has no type assignment"),
            None => Ok(()),
        }
    }

    fn check_fields(&self, fields: &Fields, end: usize) -> Result<()> {
        let missing = |kind, name| self.refuse(end, format!("the {kind} `${name}` is missing"));
        for (slot, field) in fields.typed().filter(|(slot, _)| slot.is_operand()) {
            if !self.operands.iter().any(|(it, _)| it.overlaps(slot)) {
                return missing("operand", &field.name);
            }
        }
        if let Some(index) = (0..fields.regions.len()).find(|it| !self.regions.contains(it)) {
            return missing("region", &fields.regions[index].0);
        }
        if let Some(index) = (0..fields.successors.len()).find(|it| !self.successors.contains(it)) {
            return missing("successor", &fields.successors[index].0);
        }
        for field in fields.attributes.iter().filter(|field| !field.is_optional) {
            if !self.has_dictionary
                && !self.has_properties
                && self.attributes.iter().all(|it| it.name != field.name)
            {
                let rule = format!("the attribute `${}` needs a place or attr-dict", field.name);
                return self.refuse(end, rule);
            }
        }
        self.check_counts(fields, end)?;
        self.check_types(fields, end)
    }

    /// With several groups of varying size, the text must show the size of each.
    fn check_counts(&self, fields: &Fields, end: usize) -> Result<()> {
        let varying = || fields.typed().filter(|(_, it)| it.arity != Arity::Single);
        let has_several = |side: Slot| varying().filter(|it| side.overlaps(it.0)).count() > 1;
        if let Some(&(Slot::Operands, at)) = self.operands.first()
            && has_several(Slot::Operands)
        {
            return self.refuse(at, "several operands vary in number, so each must be named");
        }
        let is_named = |slot| self.typed.iter().any(|(typed, _)| *typed == slot);
        match varying().find(|(slot, _)| slot.is_result() && !is_named(*slot)) {
            Some((_, field)) if has_several(Slot::Results) => {
                let rule = format!("several results vary in number: add type(${})", field.name);
                self.refuse(end, rule)
            }
            _ => Ok(()),
        }
    }

    fn check_types(&self, fields: &Fields, end: usize) -> Result<()> {
        let Some(Field { name, .. }) = fields.first_untyped(|slot| self.is_typed(slot)) else {
            return Ok(());
        };
        self.refuse(
            end,
            format!("nothing fixes the type of `${name}`: add type(${name})"),
        )
    }

    /// Regions are found by pairing braces, so a format may not leave one open.
    fn check_braces(&self, flat: &[(&Element, bool)], end: usize) -> Result<()> {
        let depth = flat.iter().try_fold(0usize, |depth, item| match item.0 {
            Element::Literal(token) if token == "{" => Some(depth + 1),
            Element::Literal(token) if token == "}" => depth.checked_sub(1),
            _ => Some(depth),
        });
        match depth {
            Some(0) => Ok(()),
            _ => self.refuse(end, "the literals `{` and `}` come in pairs"),
        }
    }
}

/// Lists elements in order, each with whether it is in a group.
fn flatten<'a>(elements: &'a [Element], in_group: bool, flat: &mut Vec<(&'a Element, bool)>) {
    for element in elements {
        if let Element::Optional {
            present, absent, ..
        } = element
        {
            flatten(present, true, flat);
            flatten(absent, true, flat);
        } else if let Element::Clauses { clauses, .. } = element {
            clauses.iter().for_each(|it| flatten(it, true, flat));
        } else {
            flat.push((element, in_group));
        }
    }
}

fn may_begin_with_colon(following: &[(&Element, bool)]) -> bool {
    for (element, in_group) in following {
        match element {
            Element::Literal(token) if token == ":" => return true,
            Element::Custom(_) => return true,
            Element::Dictionary { .. }
            | Element::Properties
            | Element::Space(_)
            | Element::Types(..)
            | Element::Repetition(_)
            | Element::Regions(_, Arity::Variadic)
            | Element::Operands(_, Arity::Optional | Arity::Variadic)
            | Element::Successors(_, Arity::Optional | Arity::Variadic) => {}
            _ if *in_group => {}
            _ => return false,
        }
    }
    false
}
