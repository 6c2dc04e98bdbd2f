//! Turns the text of a format into elements, checking each as it comes.

use super::directive::Directive;
use super::element::{Attribute, Custom, Element, Format, Style};
use super::fields::Fields;
use super::scanner::{MAX_GROUP_DEPTH, Result, Scanner};
use super::slot::{Arity, Slot};
use super::spelling::Spelling;
use crate::text::{Kind, is_dotted_name, join, sole_token};

/// What a format may use.
#[derive(Clone, Copy)]
pub enum Vocabulary<'a> {
    /// The elements of a registry file.
    Registry,
    /// Those, optional groups, and these for `custom<...>`: for shapes and bundled presets.
    Bundled(&'static [&'static [Directive]]),
    /// The names of an operation whose fields are declared.
    Declared(&'a Fields),
}

/// What `$name` stands for.
pub(super) enum Variable {
    Typed(Slot),
    Attribute(String, Style),
    Region(usize),
    Successors(usize),
}

pub(super) struct Compiler<'a> {
    pub scan: Scanner<'a>,
    pub depth: usize,
    callee: &'a str,
    pub vocabulary: Vocabulary<'a>,
    pub attributes: Vec<Attribute>,
    /// What has been captured or given a type, each with its offset.
    pub operands: Vec<(Slot, usize)>,
    pub typed: Vec<(Slot, usize)>,
    pub regions: Vec<usize>,
    pub successors: Vec<usize>,
    pub has_dictionary: bool,
    pub has_properties: bool,
    pub customs: Vec<Custom>,
    /// Whether a unit attribute stands for the clause that it is in.
    pub is_in_clause: bool,
    pub is_strict: bool,
    /// Regions whose arguments are in the header.
    arguments: Vec<usize>,
    /// Those among them whose arguments have the types of operands.
    pub borrowing: Vec<usize>,
    /// The attribute captured last, if only literal tokens have followed it.
    pub latest_attribute: Option<usize>,
    /// The operand list captured last, and whether a comma has followed it.
    pub latest_list: Option<(Arity, bool)>,
}

impl Format {
    /// `callee` is the attribute that `$callee` is stored under.
    pub fn compile(text: &str, vocabulary: Vocabulary, callee: &str) -> Result<Self> {
        let mut compiler = Compiler {
            scan: Scanner::new(text)?,
            depth: 0,
            callee,
            vocabulary,
            attributes: Vec::new(),
            operands: Vec::new(),
            typed: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            has_dictionary: false,
            has_properties: false,
            customs: Vec::new(),
            is_in_clause: false,
            is_strict: false,
            arguments: Vec::new(),
            borrowing: Vec::new(),
            latest_attribute: None,
            latest_list: None,
        };
        let mut elements = Vec::new();
        while compiler.scan.skip_spaces() < text.len() {
            elements.push(compiler.element()?);
            if compiler.scan.rest().starts_with('^') {
                return compiler.refuse(compiler.scan.at, "`^` belongs in an optional group");
            }
        }
        compiler.finish(elements, text.len())
    }
}

impl<'a> Compiler<'a> {
    pub fn refuse<T>(&self, at: usize, rule: impl Into<String>) -> Result<T> {
        self.scan.refuse(at, rule)
    }

    pub fn fields(&self) -> Option<&'a Fields> {
        match self.vocabulary {
            Vocabulary::Declared(fields) => Some(fields),
            Vocabulary::Registry | Vocabulary::Bundled(_) => None,
        }
    }

    pub fn element(&mut self) -> Result<Element> {
        let start = self.scan.skip_spaces();
        if self.scan.eat('`') {
            return self.literal(start);
        }
        let (attribute, list) = (self.latest_attribute.take(), self.latest_list.take());
        if self.scan.eat('$') {
            let variable = self.variable(start)?;
            return self.capture(variable, start, list);
        }
        let is_registry = matches!(self.vocabulary, Vocabulary::Registry);
        if self.scan.eat('(') {
            if is_registry {
                return self.refuse(start, "a registry's formats have no optional groups");
            }
            return self.optional(start);
        }
        let is_declared = self.fields().is_some();
        match self
            .scan
            .take_while(|found| found.is_ascii_alphanumeric() || "-_".contains(found))
        {
            "attr-dict" => self.dictionary(start, false),
            "attr-dict-with-keyword" if !is_registry => self.dictionary(start, true),
            "type" => self.type_(attribute),
            "types" => self.types(start),
            "functional-type" if !is_registry => self.function_type(start),
            "operands" if is_declared => self.capture(Variable::Typed(Slot::Operands), start, list),
            "symbol" if is_declared => self.symbol(start),
            "arguments" if is_declared => self.arguments(),
            "function-signature" if is_declared => self.signature(start),
            "qualified" if is_declared => self.qualified(attribute),
            "stripped" if is_declared => self.stripped(start),
            "keyword" if is_declared => self.keyword(start),
            "oilist" if is_declared => self.clauses(start),
            "struct" if is_declared => self.entries(start),
            "each" if is_declared => self.repetition(start, true),
            "each-spaced" if is_declared => self.repetition(start, false),
            "applied" if is_declared => self.applied(start),
            "prop-dict" if is_declared => self.properties(start),
            "visibility" if is_declared => self.visibility(start),
            "custom" if is_declared => self.custom(start),
            "custom" if !is_registry => self.directive(start),
            _ => {
                self.scan.at = start;
                let word = self
                    .scan
                    .take_while(|found| !found.is_whitespace() && found != '(');
                let known = if is_declared {
                    "attr-dict, attr-dict-with-keyword, type, types, functional-type, operands, \
                     symbol, arguments, function-signature, qualified, stripped, keyword, oilist, struct, \
                     each, each-spaced, applied, prop-dict, \
                     visibility and custom"
                } else {
                    "attr-dict, type and types"
                };
                let rule = format!(
                    "unknown directive `{word}`: the directives are {known}, and a token goes in \
                     backticks"
                );
                self.refuse(start, rule)
            }
        }
    }

    fn literal(&mut self, start: usize) -> Result<Element> {
        let token = self.scan.quoted(start)?;
        if self.fields().is_some() && matches!(token, "" | " ") {
            return Ok(Element::Space(token == " "));
        }
        match sole_token(token) {
            None => return self.refuse(start, format!("the literal `{token}` is not one token")),
            Some(Kind::Word | Kind::Punctuation(_) | Kind::Arrow | Kind::Ellipsis) => {}
            Some(Kind::Value | Kind::Block | Kind::Metadata) => {
                return self.refuse(start, format!("`{token}` cannot be a literal"));
            }
            Some(_) if self.fields().is_some() => {
                return self.refuse(start, format!("`{token}` is not a keyword or punctuation"));
            }
            Some(_) => {}
        }
        self.latest_list = match self.latest_list {
            Some((Arity::Variadic, false)) if token == "," => Some((Arity::Variadic, true)),
            _ => None,
        };
        Ok(Element::Literal(token.to_owned()))
    }

    /// Reads what follows a `$`.
    fn variable(&mut self, start: usize) -> Result<Variable> {
        let name = self.scan.name();
        if let Some(variable) = self.fields().and_then(|fields| declared(fields, name)) {
            return Ok(variable);
        }
        Ok(match name {
            "operands" if self.scan.rest().starts_with('[') => {
                self.scan.expect('[')?;
                let Ok(index) = self.scan.name().parse() else {
                    return self.refuse(start, "an operand's index is a whole number");
                };
                self.scan.expect(']')?;
                self.existing(Slot::Operand(index), start)?
            }
            "operands" => Variable::Typed(Slot::Operands),
            "results" => Variable::Typed(Slot::Results),
            "result" if self.fields().is_none_or(|all| all.results.len() == 1) => {
                Variable::Typed(Slot::Result(0))
            }
            "value" => Variable::Attribute("value".to_owned(), Style::Literal),
            "callee" => Variable::Attribute(self.callee.to_owned(), Style::Callee),
            "attr" => {
                self.scan.expect('(')?;
                let name = self.scan.take_while(|found| found != ')').trim();
                if !is_dotted_name(name) {
                    let rule = format!("the name `{name}` is not a dotted ASCII identifier");
                    return self.refuse(start, rule);
                }
                self.scan.expect(')')?;
                Variable::Attribute(name.to_owned(), Style::Literal)
            }
            "region" if matches!(self.vocabulary, Vocabulary::Bundled(_)) => {
                Variable::Region(self.regions.len())
            }
            _ => {
                let own = self.fields().into_iter().flat_map(Fields::names);
                let common = [
                    "operands",
                    "operands[N]",
                    "results",
                    "value",
                    "attr(name)",
                    "callee",
                ];
                let known = own.map(String::as_str).chain(common);
                let known = join(known.map(|name| format!("${name}")));
                return self.refuse(start, format!("unknown name `${name}`: use one of {known}"));
            }
        })
    }

    fn existing(&self, slot: Slot, start: usize) -> Result<Variable> {
        if self.fields().is_some_and(|all| all.field(slot).is_none()) {
            return self.refuse(start, "the operation has no operand at this index");
        }
        Ok(Variable::Typed(slot))
    }

    pub fn arity(&self, slot: Slot) -> Arity {
        match self.fields().and_then(|fields| fields.field(slot)) {
            Some(field) => field.arity,
            None if slot.is_aggregate() => Arity::Variadic,
            None => Arity::Single,
        }
    }

    /// What cannot be absent cannot be in an optional group.
    fn require_outside_group(&self, is_required: bool, start: usize) -> Result<()> {
        if is_required && self.depth > 0 && self.fields().is_some() {
            return self.refuse(
                start,
                "this is required, so it cannot be in an optional group",
            );
        }
        Ok(())
    }

    pub fn capture(
        &mut self,
        variable: Variable,
        start: usize,
        list: Option<(Arity, bool)>,
    ) -> Result<Element> {
        match variable {
            Variable::Typed(slot) if slot.is_operand() => self.operands(slot, start, list),
            Variable::Typed(_) => self.refuse(start, "a result appears only in type(...)"),
            Variable::Attribute(name, style) => {
                let index = self.attribute(name, style, start)?;
                self.latest_attribute = Some(index);
                Ok(Element::Attribute(index))
            }
            Variable::Region(index) if self.regions.contains(&index) => {
                self.refuse(start, "this region is captured twice")
            }
            Variable::Region(index) => {
                let arity = self
                    .fields()
                    .map_or(Arity::Single, |all| all.regions[index].1);
                self.is_strict |= arity == Arity::Variadic;
                self.regions.push(index);
                Ok(Element::Regions(index, arity))
            }
            Variable::Successors(index) if self.successors.contains(&index) => {
                self.refuse(start, "this successor is captured twice")
            }
            Variable::Successors(index) => {
                let fields = self.fields();
                let arity = fields.map_or(Arity::Single, |all| all.successors[index].1);
                self.require_outside_group(arity == Arity::Single, start)?;
                self.successors.push(index);
                Ok(Element::Successors(index, arity))
            }
        }
    }

    fn operands(
        &mut self,
        slot: Slot,
        start: usize,
        list: Option<(Arity, bool)>,
    ) -> Result<Element> {
        if let Some(&(earlier, _)) = self.operands.iter().find(|(it, _)| it.overlaps(slot)) {
            let rule = if earlier == slot {
                "this operand is captured twice"
            } else {
                "`$operands` cannot be mixed with indexed or named operands"
            };
            return self.refuse(start, rule);
        }
        let is_out_of_order = slot != Slot::Operands && slot != Slot::Operand(self.operands.len());
        if self.fields().is_none() && is_out_of_order {
            return self.refuse(start, "operand indices occur once, in order from zero");
        }
        if list.is_some() {
            let rule = "the operands before would take this one: put a token between them";
            return self.refuse(start, rule);
        }
        let arity = self.arity(slot);
        self.require_outside_group(arity == Arity::Single, start)?;
        self.latest_list = (arity != Arity::Single).then_some((arity, false));
        self.operands.push((slot, start));
        Ok(Element::Operands(slot, arity))
    }

    pub fn attribute(&mut self, name: String, mut style: Style, start: usize) -> Result<usize> {
        if self.attributes.iter().any(|known| known.name == name) {
            return self.refuse(start, format!("the attribute `{name}` is captured twice"));
        }
        let field = self.fields().and_then(|fields| fields.attribute(&name));
        if let Some(field) = field {
            self.require_outside_group(!field.is_optional, start)?;
            if field.is_unit && (self.is_in_clause || self.scan.rest().starts_with('^')) {
                style = Style::Flag;
            }
        }
        self.attributes.push(Attribute {
            name,
            style,
            is_bound: false,
            is_short: field.is_some_and(|it| it.is_short),
            spelling: field.map_or_else(Spelling::default, |it| it.spelling.clone()),
            choice: None,
            is_stripped: false,
            numbers: Vec::new(),
        });
        Ok(self.attributes.len() - 1)
    }

    fn dictionary(&mut self, start: usize, keyword: bool) -> Result<Element> {
        if std::mem::replace(&mut self.has_dictionary, true) {
            return self.refuse(start, "attr-dict occurs at most once");
        }
        Ok(Element::Dictionary { keyword })
    }

    pub fn argument(&mut self) -> Result<(Variable, usize)> {
        let start = self.scan.skip_spaces();
        if self.scan.eat('$') {
            return Ok((self.variable(start)?, start));
        }
        match self.scan.name() {
            "operands" if self.fields().is_some() => Ok((Variable::Typed(Slot::Operands), start)),
            "results" if self.fields().is_some() => Ok((Variable::Typed(Slot::Results), start)),
            _ => self.refuse(start, "expected a name that begins with `$`"),
        }
    }

    /// Reads something that gets a type. `attribute` is the one that may.
    pub fn target(&mut self, attribute: Option<usize>) -> Result<Slot> {
        let (variable, start) = self.argument()?;
        let slot = match variable {
            Variable::Typed(slot) => slot,
            Variable::Attribute(name, _) => {
                let Some(index) = self.attributes.iter().position(|it| it.name == name) else {
                    return self.refuse(start, format!("`{name}` gets a type but is not captured"));
                };
                if self.attributes[index].style != Style::Literal {
                    return self.refuse(start, format!("`{name}` has no type"));
                }
                if attribute != Some(index) && !self.attributes[index].is_bound {
                    let rule = format!("only tokens may stand between `{name}` and its type");
                    return self.refuse(start, rule);
                }
                self.attributes[index].is_bound = true;
                Slot::Attribute(index)
            }
            _ => return self.refuse(start, "only operands, results and literals have types"),
        };
        if self.typed.iter().any(|(known, _)| known.overlaps(slot)) {
            return self.refuse(start, "this target is assigned a type twice");
        }
        if self.borrowing.iter().any(|it| self.regions.contains(it)) {
            return self.refuse(start, "a region that uses name(...) comes after all types");
        }
        let is_value = slot.is_operand() || slot.is_result();
        self.require_outside_group(is_value && self.arity(slot) == Arity::Single, start)?;
        self.typed.push((slot, start));
        Ok(slot)
    }

    pub fn type_(&mut self, attribute: Option<usize>) -> Result<Element> {
        self.scan.expect('(')?;
        let is_bare = !self.scan.rest().trim_start().starts_with('$');
        let mut slots = vec![self.target(attribute)?];
        while self.scan.eat(',') {
            slots.push(self.target(attribute)?);
        }
        self.scan.expect(')')?;
        // As in TableGen, a declared group and a bare `operands` have a type for each value.
        Ok(match slots[..] {
            [slot] if self.arity(slot) != Arity::Single && (is_bare || !slot.is_aggregate()) => {
                Element::Types(slot, self.arity(slot))
            }
            _ => Element::Type(slots),
        })
    }

    fn types(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('(')?;
        let slot = self.target(None)?;
        self.scan.expect(')')?;
        if slot != Slot::Operands && matches!(self.vocabulary, Vocabulary::Registry) {
            return self.refuse(start, "types(...) takes only `$operands`");
        }
        Ok(Element::Types(slot, self.arity(slot)))
    }

    fn function_type(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('(')?;
        let inputs = self.target(None)?;
        self.scan.expect(',')?;
        let results = self.target(None)?;
        self.scan.expect(')')?;
        if inputs.is_result() || results.is_operand() {
            return self.refuse(start, "functional-type takes operands, then results");
        }
        Ok(Element::FunctionType(inputs, results))
    }

    pub fn attribute_argument(&mut self, style: Style, start: usize) -> Result<usize> {
        match self.argument()? {
            (Variable::Attribute(name, _), _) => self.attribute(name, style, start),
            (_, at) => self.refuse(at, "expected the name of an attribute"),
        }
    }

    pub fn region_argument(&mut self) -> Result<usize> {
        match self.argument()? {
            (Variable::Region(index), at) => {
                if self.regions.contains(&index) || self.arguments.contains(&index) {
                    return self.refuse(at, "a region's arguments come once, and before it");
                }
                if self
                    .fields()
                    .is_some_and(|all| all.regions[index].1 != Arity::Single)
                {
                    return self.refuse(at, "variadic regions show their arguments inside");
                }
                self.arguments.push(index);
                Ok(index)
            }
            (_, at) => self.refuse(at, "expected the name of a region"),
        }
    }

    fn symbol(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('(')?;
        let attribute = self.attribute_argument(Style::SymbolName, start)?;
        self.scan.expect(')')?;
        Ok(Element::Attribute(attribute))
    }

    fn arguments(&mut self) -> Result<Element> {
        self.scan.expect('(')?;
        let region = self.region_argument()?;
        self.scan.expect(')')?;
        Ok(Element::Arguments(region))
    }

    fn signature(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('(')?;
        let attribute = self.attribute_argument(Style::Signature, start)?;
        self.scan.expect(',')?;
        let region = self.region_argument()?;
        self.scan.expect(')')?;
        Ok(Element::Signature { attribute, region })
    }

    fn directive(&mut self, start: usize) -> Result<Element> {
        self.scan.expect('<')?;
        let name = self.scan.name();
        self.scan.expect('>')?;
        let mut arguments = Vec::new();
        if self.scan.rest().starts_with('(') {
            self.scan.expect('(')?;
            let list = self.scan.take_while(|found| found != ')');
            arguments.extend(list.split(',').map(|argument| argument.trim().to_owned()));
            self.scan.expect(')')?;
        }
        let groups = match self.vocabulary {
            Vocabulary::Bundled(groups) => groups,
            Vocabulary::Registry | Vocabulary::Declared(_) => &[],
        };
        let mut known = groups.iter().copied().flatten();
        match known.find(|it| it.name == name && it.arguments == arguments.len()) {
            Some(directive) => Ok(Element::Directive(directive, arguments)),
            None => self.refuse(
                start,
                format!("no directive `{name}` takes these arguments"),
            ),
        }
    }

    fn optional(&mut self, start: usize) -> Result<Element> {
        if self.depth == MAX_GROUP_DEPTH {
            return self.refuse(start, format!("groups nest at most {MAX_GROUP_DEPTH} deep"));
        }
        self.depth += 1;
        let was_in_clause = std::mem::take(&mut self.is_in_clause);
        let (present, anchor) = self.group(start)?;
        let Some(anchor) = anchor else {
            return self.refuse(start, "an optional group needs an anchor, marked with `^`");
        };
        let absent = if self.scan.eat(':') {
            self.scan.expect('(')?;
            match self.group(start)? {
                (absent, None) => absent,
                _ => return self.refuse(start, "the second branch of a group has no anchor"),
            }
        } else {
            Vec::new()
        };
        self.scan.expect('?')?;
        self.depth -= 1;
        self.is_in_clause = was_in_clause;
        self.latest_attribute = None;
        Ok(Element::Optional {
            anchor,
            present,
            absent,
        })
    }

    /// Reads up to the closing parenthesis.
    fn group(&mut self, start: usize) -> Result<(Vec<Element>, Option<usize>)> {
        let (mut elements, mut anchor) = (Vec::new(), None);
        while !self.scan.eat(')') {
            let at = self.scan.at;
            if at == self.scan.text.len() {
                return self.refuse(start, "this group is not closed");
            }
            let element = self.element()?;
            if self.scan.eat('^') {
                if anchor.replace(elements.len()).is_some() {
                    return self.refuse(at, "a group has one anchor");
                }
                if let Element::Literal(_)
                | Element::Space(_)
                | Element::Dictionary { .. }
                | Element::Properties
                | Element::Clauses {
                    has_commas: false, ..
                }
                | Element::Optional { .. } = element
                {
                    return self.refuse(at, "an anchor is a name or a type");
                }
            }
            elements.push(element);
        }
        Ok((elements, anchor))
    }
}

fn declared(fields: &Fields, name: &str) -> Option<Variable> {
    if let Some((slot, _)) = fields.typed().find(|(_, field)| field.name == name) {
        return Some(Variable::Typed(slot));
    }
    if fields.attribute(name).is_some() {
        let style = match name {
            "sym_name" => Style::SymbolName,
            _ => Style::Literal,
        };
        return Some(Variable::Attribute(name.to_owned(), style));
    }
    let region = fields.regions.iter().position(|it| it.0 == name);
    let successors = || fields.successors.iter().position(|it| it.0 == name);
    (region.map(Variable::Region)).or_else(|| successors().map(Variable::Successors))
}
