//! The format of a type or an attribute. It is read from left to right without going back, so the
//! next token must tell whether an optional part is there.

use super::scanner::{MAX_GROUP_DEPTH, Result, Scanner};
use super::spelling::Spelling;
use crate::text::{Kind, join, next_token, sole_token};

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub is_optional: bool,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// Without what its constraint fixes.
    Short,
    Qualified,
    /// Short, and if it is a list, between the format's brackets in place of its own.
    Enclosed,
}

#[derive(Clone, Debug)]
pub enum Step {
    Literal(String),
    Space(bool),
    Parameter(usize, Manner),
    /// With commas between them. Optional ones at the end may be left out.
    List(Vec<usize>, Manner),
    /// `name = value`, in any order.
    Struct(Vec<usize>),
    /// `custom<Name>(...)`, whose text is someone else's to read and write.
    Custom(String, Vec<usize>),
    /// `present` is printed if a parameter in it is.
    Optional {
        present: Vec<Step>,
        absent: Vec<Step>,
    },
}

#[derive(Clone, Debug)]
pub struct ParameterFormat {
    pub steps: Vec<Step>,
    pub parameters: Vec<Parameter>,
    /// If so, a `:` after a short value is not the start of its type.
    pub has_colon: bool,
    pub verbatim: Option<Verbatim>,
    /// Whether the last parameter is the attribute's type, which MLIR writes after it.
    pub has_self_type: bool,
}

/// The first parameter is the whole text.
#[derive(Clone, Copy, Debug)]
pub struct Verbatim {
    /// If so, the text begins with any name that the dialect does not declare.
    pub has_name: bool,
}

struct Compiler<'a> {
    scan: Scanner<'a>,
    parameters: &'a [Parameter],
    placed: Vec<usize>,
    depth: usize,
    brackets: Vec<&'a str>,
    verbatim: Option<Verbatim>,
    has_self_type: bool,
}

const BRACKETS: [(&str, &str); 4] = [("<", ">"), ("(", ")"), ("[", "]"), ("{", "}")];

impl ParameterFormat {
    pub fn compile(text: &str, parameters: Vec<Parameter>) -> Result<Self> {
        let mut compiler = Compiler {
            scan: Scanner::new(text)?,
            parameters: &parameters,
            placed: Vec::new(),
            depth: 0,
            brackets: Vec::new(),
            verbatim: None,
            has_self_type: false,
        };
        let steps = compiler.sequence(None)?.0;
        let scan = Scanner::new(text)?;
        if let Some(index) = (0..parameters.len()).find(|it| !compiler.placed.contains(it)) {
            return scan.refuse(
                text.len(),
                format!("the parameter `${}` is missing", parameters[index].name),
            );
        }
        let (verbatim, has_self_type) = (compiler.verbatim, compiler.has_self_type);
        if verbatim.is_some() && steps.len() > 1 + usize::from(has_self_type) {
            return scan.refuse(
                0,
                "verbatim(...) takes all the text, so only self-type(...) may follow it",
            );
        }
        let format = Self {
            verbatim,
            has_self_type,
            steps,
            parameters,
            has_colon: text.contains("`:`"),
        };
        match format.ambiguity(&format.steps, &[]) {
            Some(rule) => scan.refuse(0, rule),
            None => Ok(format),
        }
    }

    /// The name and the parameters of each custom directive.
    pub fn customs(&self) -> impl Iterator<Item = (&str, &[usize])> {
        self.steps.iter().filter_map(|step| match step {
            Step::Custom(name, members) => Some((name.as_str(), members.as_slice())),
            _ => None,
        })
    }

    /// Whether `text` begins as these steps do when they are not empty.
    pub fn begins(&self, steps: &[Step], text: &str) -> bool {
        let token = &text[next_token(text, 0).span.range()];
        let admits = |index: usize| self.parameters[index].spelling.admits(token);
        self.leading(steps).any(|step| match step {
            Step::Literal(literal) => {
                literal == token || (literal == "x" && token.starts_with('x'))
            }
            Step::Space(_) | Step::Custom(..) => false,
            Step::Parameter(index, _) => admits(*index),
            Step::List(all, _) => all.first().is_some_and(|&it| admits(it)),
            Step::Struct(all) => all.iter().any(|&it| self.parameters[it].name == token),
            Step::Optional { present, absent } => {
                self.begins(present, text) || self.begins(absent, text)
            }
        })
    }

    /// The steps up to the first that always has text.
    fn leading<'s>(&self, steps: &'s [Step]) -> impl Iterator<Item = &'s Step> + use<'s> {
        let first = steps.iter().position(|it| !self.may_be_empty(it));
        steps[..first.map_or(steps.len(), |it| it + 1)].iter()
    }

    fn may_be_empty(&self, step: &Step) -> bool {
        match step {
            Step::Literal(_) | Step::Parameter(..) | Step::Custom(..) => false,
            Step::Space(_) => true,
            Step::List(all, _) | Step::Struct(all) => {
                all.iter().all(|&it| self.parameters[it].is_optional)
            }
            Step::Optional { absent, .. } => absent.iter().all(|it| self.may_be_empty(it)),
        }
    }

    /// A token for each way in which the steps begin.
    fn openings(&self, steps: &[Step]) -> Vec<String> {
        let samples = |index: usize, manner| {
            self.parameters[index]
                .spelling
                .samples(manner != Manner::Qualified)
        };
        let each = self.leading(steps).map(|step| match step {
            Step::Literal(literal) => vec![literal.clone()],
            Step::Space(_) | Step::Custom(..) => Vec::new(),
            Step::Parameter(index, manner) => samples(*index, *manner),
            Step::List(all, manner) => all.first().map_or(Vec::new(), |&it| samples(it, *manner)),
            Step::Struct(all) => all
                .iter()
                .map(|&it| self.parameters[it].name.clone())
                .collect(),
            Step::Optional { present, absent } => {
                [self.openings(present), self.openings(absent)].concat()
            }
        });
        each.flatten().collect()
    }

    /// `after` follows the steps.
    fn ambiguity(&self, steps: &[Step], after: &[Step]) -> Option<String> {
        steps.iter().enumerate().find_map(|(index, step)| {
            let rest = [&steps[index + 1..], after].concat();
            let follows = |token: &str| self.openings(&rest).iter().any(|it| it == token);
            let mistaken = |own: &[Step], instead: &[Step]| {
                let token = self
                    .openings(instead)
                    .into_iter()
                    .find(|it| self.begins(own, it))?;
                Some(format!(
                    "without an optional part, the `{token}` after it would be read as that part"
                ))
            };
            let runs_on = |parameter: &usize| {
                let Parameter { name, spelling, .. } = &self.parameters[*parameter];
                let is_loose_string = spelling.admits("\"a\"") && spelling.samples(false).len() > 1;
                let takes_type =
                    is_loose_string || spelling.prefix.is_some() || spelling.admits("#a.b");
                let token = [
                    (":", takes_type && spelling.keywords.is_empty()),
                    ("|", !spelling.keywords.is_empty()),
                ];
                let (token, _) = token.into_iter().find(|it| it.1 && follows(it.0))?;
                Some(format!(
                    "the `{token}` after `${name}` would be read as a part of it"
                ))
            };
            match step {
                Step::Literal(_) | Step::Space(_) | Step::Custom(..) => None,
                Step::Parameter(parameter, _) => runs_on(parameter),
                Step::List(all, _) | Step::Struct(all) => {
                    let varies = all.iter().any(|&it| self.parameters[it].is_optional);
                    let comma = (varies && follows(",")).then(|| {
                        "the `,` after parameters that vary in number would be read as theirs"
                            .into()
                    });
                    let start = || {
                        mistaken(std::slice::from_ref(step), &rest)
                            .filter(|_| self.may_be_empty(step))
                    };
                    comma
                        .or_else(start)
                        .or_else(|| all.iter().find_map(runs_on))
                }
                Step::Optional { present, absent } => {
                    mistaken(present, &[absent, &rest[..]].concat())
                        .or_else(|| self.ambiguity(present, &rest))
                        .or_else(|| self.ambiguity(absent, &rest))
                }
            }
        })
    }
}

impl<'a> Compiler<'a> {
    /// Reads to the end, or of the group that opens at `group`. Says whether there is an anchor.
    fn sequence(&mut self, group: Option<usize>) -> Result<(Vec<Step>, bool)> {
        let (mut steps, mut has_anchor) = (Vec::new(), false);
        let outer = std::mem::take(&mut self.brackets);
        while !(group.is_some() && self.scan.eat(')')) {
            let at = self.scan.skip_spaces();
            match group {
                Some(start) if at == self.scan.text.len() => {
                    return self.scan.refuse(start, "this group is not closed");
                }
                None if at == self.scan.text.len() => break,
                _ => steps.push(self.step(at)?),
            }
            if self.scan.eat('^') {
                let is_literal = matches!(steps.last(), Some(Step::Literal(_) | Step::Space(_)));
                if group.is_none() || is_literal || std::mem::replace(&mut has_anchor, true) {
                    return self
                        .scan
                        .refuse(at, "`^` marks one parameter of an optional group");
                }
            }
            if let [
                ..,
                Step::Literal(open),
                Step::Parameter(_, manner @ Manner::Short),
                Step::Literal(close),
            ] = &mut steps[..]
                && BRACKETS.contains(&(open, close))
            {
                *manner = Manner::Enclosed;
            }
        }
        match std::mem::replace(&mut self.brackets, outer).pop() {
            Some(close) => self.scan.refuse(
                self.scan.at,
                format!("a `{close}` is missing: brackets come in pairs"),
            ),
            None => Ok((steps, has_anchor)),
        }
    }

    fn step(&mut self, start: usize) -> Result<Step> {
        if self.scan.eat('`') {
            return self.literal(start);
        }
        if self.scan.eat('(') {
            return self.optional(start);
        }
        if self.scan.rest().starts_with('$') {
            return self.parameter(Manner::Short);
        }
        match self
            .scan
            .take_while(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
        {
            word @ ("verbatim" | "verbatim-with-name") => {
                self.verbatim = Some(Verbatim {
                    has_name: word != "verbatim",
                });
                self.outside(start, 0, "verbatim(...) takes the first parameter")
            }
            "self-type" => {
                self.has_self_type = true;
                let last = self.parameters.len().saturating_sub(1);
                self.outside(start, last, "self-type(...) takes the last parameter")
            }
            "params" => Ok(Step::List(self.all(start)?, Manner::Short)),
            "custom" => self.custom(start),
            "qualified" => {
                self.scan.expect('(')?;
                let step = self.parameter(Manner::Qualified)?;
                self.scan.expect(')').map(|()| step)
            }
            "struct" => {
                self.scan.expect('(')?;
                let mut members = Vec::new();
                while members.is_empty() || self.scan.eat(',') {
                    let at = self.scan.skip_spaces();
                    match self.scan.name() {
                        "params" if !self.parameters.is_empty() => members.extend(self.all(at)?),
                        "" => members.push(self.place()?),
                        _ => {
                            return self
                                .scan
                                .refuse(at, "struct takes `params` or names that begin with `$`");
                        }
                    }
                }
                self.scan.expect(')').map(|()| Step::Struct(members))
            }
            word => {
                let rule = format!(
                    "unknown directive `{word}`: the directives are params, struct, qualified, custom, \
                     verbatim, verbatim-with-name and self-type, \
                     and a token goes in backticks"
                );
                self.scan.refuse(start, rule)
            }
        }
    }

    /// A directive whose parameter is not read by steps.
    fn outside(&mut self, start: usize, wanted: usize, rule: &str) -> Result<Step> {
        self.scan.expect('(')?;
        if self.place()? != wanted || self.depth > 0 {
            return self
                .scan
                .refuse(start, format!("{rule}, and is in no group"));
        }
        self.scan.expect(')').map(|()| Step::Space(false))
    }

    fn custom(&mut self, start: usize) -> Result<Step> {
        self.scan.expect('<')?;
        let (name, mut members) = (self.scan.name().to_owned(), Vec::new());
        if name.is_empty() || self.depth > 0 {
            return self
                .scan
                .refuse(start, "a custom directive has a name, and is in no group");
        }
        self.scan.expect('>')?;
        self.scan.expect('(')?;
        while members.is_empty() || self.scan.eat(',') {
            members.push(self.place()?);
        }
        self.scan.expect(')').map(|()| Step::Custom(name, members))
    }

    fn literal(&mut self, start: usize) -> Result<Step> {
        let token = self.scan.quoted(start)?;
        if matches!(token, "" | " ") {
            return Ok(Step::Space(token == " "));
        }
        if !matches!(
            sole_token(token),
            Some(Kind::Word | Kind::Punctuation(_) | Kind::Arrow | Kind::Ellipsis)
        ) {
            return self.scan.refuse(
                start,
                format!("`{token}` is not one keyword or punctuation mark"),
            );
        }
        // MLIR takes the first `<...>` after a name for the whole type.
        let has_closed = self.depth == 0
            && self.scan.text.trim_start().starts_with("`<`")
            && self.brackets == [">"];
        let rest = self.scan.rest().trim();
        if token == ">" && has_closed && !(rest.is_empty() || rest.starts_with("self-type")) {
            return self
                .scan
                .refuse(start, "a format that begins with `<` ends with its `>`");
        }
        self.brackets
            .extend(BRACKETS.iter().find(|it| it.0 == token).map(|it| it.1));
        if BRACKETS.iter().any(|it| it.1 == token) && self.brackets.pop() != Some(token) {
            return self.scan.refuse(
                start,
                format!("this `{token}` closes nothing: brackets come in pairs"),
            );
        }
        Ok(Step::Literal(token.into()))
    }

    /// An optional one that is in no group is a group by itself.
    fn parameter(&mut self, manner: Manner) -> Result<Step> {
        let index = self.place()?;
        let step = Step::Parameter(index, manner);
        Ok(
            match self.parameters[index].is_optional && self.depth == 0 {
                true => Step::Optional {
                    present: vec![step],
                    absent: Vec::new(),
                },
                false => step,
            },
        )
    }

    fn place(&mut self) -> Result<usize> {
        let start = self.scan.skip_spaces();
        self.scan.expect('$')?;
        let name = self.scan.name();
        let Some(index) = self.parameters.iter().position(|it| it.name == name) else {
            let known = join(self.parameters.iter().map(|it| format!("${}", it.name)));
            return self
                .scan
                .refuse(start, format!("unknown name `${name}`: use one of {known}"));
        };
        self.claim(index, start)
    }

    fn all(&mut self, start: usize) -> Result<Vec<usize>> {
        let is_typed = self.scan.text.contains("self-type");
        (0..self.parameters.len().saturating_sub(is_typed.into()))
            .map(|it| self.claim(it, start))
            .collect()
    }

    fn claim(&mut self, index: usize, start: usize) -> Result<usize> {
        let Parameter {
            name, is_optional, ..
        } = &self.parameters[index];
        if self.placed.contains(&index) {
            return self.scan.refuse(start, format!("`${name}` occurs twice"));
        }
        if self.depth > 0 && !is_optional {
            return self.scan.refuse(
                start,
                format!("`${name}` is required, so it cannot be in an optional group"),
            );
        }
        self.placed.push(index);
        Ok(index)
    }

    fn optional(&mut self, start: usize) -> Result<Step> {
        if self.depth == MAX_GROUP_DEPTH {
            return self
                .scan
                .refuse(start, format!("groups nest at most {MAX_GROUP_DEPTH} deep"));
        }
        self.depth += 1;
        let (present, true) = self.sequence(Some(start))? else {
            return self
                .scan
                .refuse(start, "an optional group needs an anchor, marked with `^`");
        };
        let (placed, mut absent) = (self.placed.len(), Vec::new());
        if self.scan.eat(':') {
            self.scan.expect('(')?;
            absent = self.sequence(Some(start))?.0;
        }
        if self.placed.len() > placed {
            return self
                .scan
                .refuse(start, "the second branch of a group has only literals");
        }
        self.depth -= 1;
        self.scan
            .expect('?')
            .map(|()| Step::Optional { present, absent })
    }
}
