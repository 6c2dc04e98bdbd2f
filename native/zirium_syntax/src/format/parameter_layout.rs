//! Lays the parameters of a type or an attribute out by their format.

use super::parameters::{Manner, ParameterFormat, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chunk<'a> {
    Text(&'a str),
    Parameter(usize, Manner),
    /// The text of the next custom directive.
    Custom,
}

/// What the latest chunk lets follow it without a space.
#[derive(Clone, Copy)]
enum Gap {
    Anything,
    Brackets,
    Closers,
    Nothing,
}

struct Layout<'a, 'p> {
    format: &'a ParameterFormat,
    is_present: &'p [bool],
    chunks: Vec<Chunk<'a>>,
    gap: Gap,
}

impl ParameterFormat {
    /// What follows the name. A parameter is present unless it is absent or has its default.
    pub fn layout(&self, is_present: &[bool]) -> Vec<Chunk<'_>> {
        let mut layout = Layout {
            format: self,
            is_present,
            chunks: Vec::new(),
            gap: Gap::Brackets,
        };
        layout.steps(&self.steps);
        layout.chunks
    }
}

impl<'a> Layout<'a, '_> {
    fn put(&mut self, chunk: Chunk<'a>) {
        let token = match chunk {
            Chunk::Text(token) => token,
            Chunk::Parameter(..) | Chunk::Custom => "value",
        };
        let is_tight = match self.gap {
            Gap::Anything => true,
            Gap::Brackets => token.len() == 1 && "<([{}])>,".contains(token),
            Gap::Closers => token.len() == 1 && "}])>,".contains(token),
            Gap::Nothing => false,
        };
        self.chunks.extend((!is_tight).then_some(Chunk::Text(" ")));
        self.chunks.push(chunk);
        self.gap = match token {
            "<" | "(" | "[" | "{" => Gap::Anything,
            _ if token.starts_with(|it: char| it.is_alphabetic() || it == '_') => Gap::Brackets,
            _ => Gap::Closers,
        };
    }

    fn separate(&mut self, position: usize) {
        if position > 0 {
            self.put(Chunk::Text(","));
        }
    }

    fn steps(&mut self, steps: &'a [Step]) {
        steps.iter().for_each(|it| self.step(it));
    }

    fn step(&mut self, step: &'a Step) {
        let is_present = self.is_present;
        match step {
            Step::Literal(token) => self.put(Chunk::Text(token)),
            Step::Space(true) => self.gap = Gap::Nothing,
            Step::Space(false) => self.gap = Gap::Anything,
            Step::Parameter(index, manner) => self.put(Chunk::Parameter(*index, *manner)),
            Step::Custom(..) => self.put(Chunk::Custom),
            Step::List(all, manner) => {
                let count = all
                    .iter()
                    .rposition(|&it| is_present[it])
                    .map_or(0, |it| it + 1);
                for (position, &index) in all[..count].iter().enumerate() {
                    self.separate(position);
                    self.put(Chunk::Parameter(index, *manner));
                }
            }
            Step::Struct(all) => {
                for (position, &index) in all.iter().filter(|&&it| is_present[it]).enumerate() {
                    self.separate(position);
                    self.put(Chunk::Text(&self.format.parameters[index].name));
                    self.put(Chunk::Text("="));
                    self.put(Chunk::Parameter(index, Manner::Short));
                }
            }
            Step::Optional { present, absent } => {
                let has_any = present.iter().any(|it| self.shows(it));
                self.steps(if has_any { present } else { absent });
            }
        }
    }

    fn shows(&self, step: &Step) -> bool {
        match step {
            Step::Literal(_) | Step::Space(_) | Step::Custom(..) => false,
            Step::Parameter(index, _) => self.is_present[*index],
            Step::List(all, _) | Step::Struct(all) => all.iter().any(|&it| self.is_present[it]),
            Step::Optional { present, .. } => present.iter().any(|it| self.shows(it)),
        }
    }
}
