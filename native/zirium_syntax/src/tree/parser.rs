//! Fills the tree's tables in one loop, with the open regions on a stack of its own.

use super::limits::LimitError;
use super::nodes::{Item, ItemKind, Operation, Region, Syntax};
use crate::format::{Capture, Role, Site};
use crate::registry::Registry;
use crate::text::{
    Boundary, Braces, Cursor, Kind, Lines, SHORTHANDS, Scan, Skimmer, Source, Span, result_list,
};

#[derive(Default)]
pub(super) struct Tables {
    pub operations: Vec<Operation>,
    pub regions: Vec<Region>,
    pub items: Vec<Item>,
    pub errors: Vec<(Span, &'static str)>,
}

struct Parser<'a> {
    registry: &'a Registry,
    scan: &'a Scan<'a>,
    is_registered: &'a dyn Fn(&str) -> bool,
    tables: Tables,
    captures: Vec<Capture<'a>>,
    /// The regions of the operation that is being read.
    found: Vec<Span>,
    /// How many more results may be named. `%r:999999` is short, but each of them needs a type.
    results_left: usize,
}

pub(super) fn parse(
    source: &Source,
    braces: &Braces,
    registry: &Registry,
    max_depth: usize,
) -> Result<Tables, LimitError> {
    let text = source.text();
    let scan = Scan::new(braces, text.len());
    let mut parser = Parser {
        registry,
        scan: &scan,
        is_registered: &|name| registry.find(name).is_some(),
        tables: Tables::default(),
        captures: Vec::new(),
        found: Vec::new(),
        results_left: text.len() + (1 << 16),
    };
    parser.tables.regions.push(Region {
        span: Span::new(0, text.len()),
        owner: None,
        operations: 0..0,
    });
    if let Some(message) = source.foreign_encoding() {
        parser.junk(Span::new(0, text.len()), 0, message);
        return Ok(parser.tables);
    }

    let mut open = vec![(0, Cursor::within(text, source.start(), Some(&scan)))];
    while let Some((region, cursor)) = open.last_mut() {
        let next = if cursor.at_end() {
            let next = parser.close(*region);
            open.pop();
            next
        } else {
            parser.statement(cursor, *region)
        };
        if let Some(region) = next {
            if open.len() > max_depth {
                let start = parser.tables.regions[region].span.start();
                return Err(LimitError::Depth {
                    line: Lines::new(text).position(start).line,
                    limit: max_depth,
                });
            }
            open.push((region, parser.open(region, text)));
        }
    }
    Ok(parser.tables)
}

impl<'a> Parser<'a> {
    fn open(&mut self, region: usize, text: &'a str) -> Cursor<'a> {
        let count = self.tables.operations.len() as u32;
        let region = &mut self.tables.regions[region];
        region.operations = count..count;
        let (start, mut end) = (region.span.start(), region.span.end());
        if self.scan.closes(start) && text[start + 1..end].ends_with('}') {
            end -= 1;
        } else {
            let brace = Span::new(start, start + 1);
            let error = (brace, "this region is not closed");
            self.tables.errors.push(error);
        }
        Cursor::within(&text[..end], start + 1, Some(self.scan))
    }

    /// Ends a region, and gives the next one of the same operation.
    fn close(&mut self, region: usize) -> Option<usize> {
        let count = self.tables.operations.len() as u32;
        self.tables.regions[region].operations.end = count;
        let owner = &mut self.tables.operations[self.tables.regions[region].owner? as usize];
        owner.subtree_end = count;
        Some(region + 1).filter(|next| owner.regions().contains(next))
    }

    /// Reads what stands at the cursor, and gives its first region.
    fn statement(&mut self, cursor: &mut Cursor<'a>, region: usize) -> Option<usize> {
        let first = *cursor;
        let (kind, expected) = match cursor.kind() {
            Kind::Value | Kind::Word | Kind::String => match self.operation(cursor, region) {
                Ok(()) => return self.tables.operations.last()?.regions().next(),
                Err(message) => (None, message),
            },
            Kind::Block => (label(cursor), "expected `:` after the block's label"),
            Kind::Hash | Kind::Bang if region == 0 => {
                (alias(cursor), "expected `=` and the value of this alias")
            }
            Kind::Metadata => {
                cursor.braces();
                (Some(ItemKind::Metadata), "")
            }
            Kind::Punctuation(b'}') => (None, "this bracket closes nothing"),
            _ => (None, "expected an operation"),
        };
        if let Some(kind) = kind {
            self.tables.items.push(Item {
                kind,
                span: Span::new(first.start(), cursor.last_end),
                region: region as u32,
            });
        } else {
            *cursor = first;
            self.skip_junk(cursor);
            self.junk(Span::new(first.start(), cursor.last_end), region, expected);
        }
        None
    }

    fn skip_junk(&mut self, cursor: &mut Cursor<'a>) {
        let mut skimmer = Skimmer::new(self.boundary(cursor.start()));
        if cursor.at(b'{') {
            cursor.braces();
        } else {
            skimmer.passed(cursor.kind());
            cursor.bump();
        }
        skimmer.skim(cursor, &mut Vec::new());
    }

    fn junk(&mut self, span: Span, region: usize, message: &'static str) {
        self.tables.errors.push((span, message));
        self.tables.items.push(Item {
            kind: ItemKind::Junk,
            span,
            region: region as u32,
        });
    }

    fn boundary(&self, start: usize) -> Boundary<'a> {
        Boundary {
            start: Some(start),
            is_registered: self.is_registered,
        }
    }

    fn operation(&mut self, cursor: &mut Cursor<'a>, region: usize) -> Result<(), &'static str> {
        const NO_OPERATION: &str = "expected `=` and an operation after these results";
        let start = cursor.start();
        let boundary = self.boundary(start);
        let results = match cursor.kind() {
            Kind::Value => result_list(cursor).ok_or(NO_OPERATION)?,
            _ => 0,
        };
        let left = self.results_left.checked_sub(results);
        self.results_left =
            left.ok_or("this names more results than a file of this size can use")?;
        let name = cursor.token;
        let spelling = cursor
            .take(Kind::Word)
            .or_else(|| cursor.take(Kind::String))
            .ok_or(NO_OPERATION)?;

        self.found.clear();
        let mut ahead = *cursor;
        let mut syntax = if name.kind == Kind::String {
            self.generic(&mut ahead)
        } else {
            self.custom(&mut ahead, spelling, region, boundary, results)
        };
        let location = if matches!(syntax, Syntax::Generic | Syntax::Matched(_)) {
            *cursor = ahead;
            let start = cursor.start();
            cursor.location().map(|_| start)
        } else {
            self.found.clear();
            let mut skimmed = Skimmer::new(boundary).skim(cursor, &mut self.found);
            while matches!(syntax, Syntax::Native(_)) && self.is_at_keyword(cursor, region) {
                cursor.bump();
                skimmed = Skimmer::new(boundary).skim(cursor, &mut self.found);
            }
            self.scan
                .waste(ahead.start().saturating_sub(cursor.start()));
            if let Some(error) = skimmed.error.filter(|_| name.kind == Kind::Word) {
                self.tables.errors.push(error);
                syntax = Syntax::Recovered;
            }
            skimmed.location
        };

        let tables = &mut self.tables;
        let (index, first_region) = (tables.operations.len() as u32, tables.regions.len() as u32);
        tables.regions.extend(self.found.iter().map(|&span| Region {
            span,
            owner: Some(index),
            operations: 0..0,
        }));
        tables.operations.push(Operation {
            span: Span::new(start, cursor.last_end),
            name: name.span,
            syntax,
            location: location.unwrap_or(cursor.last_end) as u32,
            parent: region as u32,
            regions: first_region..tables.regions.len() as u32,
            subtree_end: index + 1,
        });
        Ok(())
    }

    fn generic(&mut self, cursor: &mut Cursor<'a>) -> Syntax {
        match generic(cursor, &mut self.found) {
            Ok(()) => Syntax::Generic,
            Err(message) => {
                self.tables.errors.push((cursor.token.span, message));
                Syntax::Recovered
            }
        }
    }

    fn custom(
        &mut self,
        cursor: &mut Cursor<'a>,
        name: &str,
        region: usize,
        boundary: Boundary<'a>,
        results: usize,
    ) -> Syntax {
        let Some(index) = self.resolve(name, region) else {
            return Syntax::Recovered;
        };
        let Some(grammar) = &self.registry.entry(index).grammar else {
            return Syntax::Native(index);
        };
        let site = Site {
            read_custom: None,
            boundary,
            results,
            wants_attributes: false,
            is_binding: &|_| false,
        };
        match grammar.read(cursor, &site, &mut self.captures) {
            Ok(_) => {
                let regions = self.captures.iter();
                let regions = regions.filter(|capture| matches!(capture.role, Role::Region(_)));
                self.found.extend(regions.map(Capture::span));
                Syntax::Matched(index)
            }
            Err(mismatch) => {
                cursor.jump(mismatch.at);
                Syntax::Recovered
            }
        }
    }

    /// A bare word that names no operation goes on with one that MLIR parses.
    fn is_at_keyword(&self, cursor: &Cursor, region: usize) -> bool {
        let word = cursor.spelling();
        cursor.kind() == Kind::Word
            && !word.contains('.')
            && !SHORTHANDS.contains(&word)
            && self.resolve(word, region).is_none()
    }

    fn resolve(&self, name: &str, region: usize) -> Option<u32> {
        self.registry.find(name).or_else(|| {
            let owner = self.tables.regions[region].owner;
            let enclosing = match owner.map(|index| self.tables.operations[index as usize].syntax) {
                Some(Syntax::Native(index)) => Some(index),
                _ => None,
            };
            self.registry.find_shorthand(name, enclosing)
        })
    }
}

fn generic(cursor: &mut Cursor, regions: &mut Vec<Span>) -> Result<(), &'static str> {
    cursor.group(b'(').ok_or("expected a list of operands")?;
    cursor.group(b'[');
    cursor.group(b'<');
    if cursor.eat(b'(') {
        loop {
            if !cursor.at(b'{') {
                return Err("expected a region");
            }
            regions.push(cursor.braces());
            if !cursor.eat(b',') {
                break;
            }
        }
        if !cursor.eat(b')') {
            return Err("expected `)` after the regions");
        }
    }
    cursor.group(b'{');
    if !cursor.eat(b':') {
        return Err("expected `:` and the operation's function type");
    }
    let mut ahead = *cursor;
    if cursor.kind() != Kind::Word && ahead.type_().is_some() {
        *cursor = ahead;
        Ok(())
    } else {
        Err("expected a function type")
    }
}

fn label(cursor: &mut Cursor) -> Option<ItemKind> {
    cursor.bump();
    cursor.group(b'(');
    cursor.eat(b':').then_some(ItemKind::Label)
}

fn alias(cursor: &mut Cursor) -> Option<ItemKind> {
    cursor.bump();
    cursor.take(Kind::Punctuation(b'='))?;
    cursor.attribute().map(|_| ItemKind::Alias)
}
