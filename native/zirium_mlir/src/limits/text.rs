//! How deep text nests and how far its aliases expand, found before MLIR reads it.

use super::Limits;
use crate::{Result, ensure};
use rustc_hash::FxHashMap;

/// An alias's value, with the aliases in it written out.
#[derive(Clone, Copy, Default)]
struct Expansion {
    depth: usize,
    bytes: usize,
}

struct Definition<'a> {
    name: &'a [u8],
    start: usize,
    so_far: Expansion,
}

struct Scan<'a> {
    limits: &'a Limits,
    text: &'a [u8],
    at: usize,
    open: Vec<u8>,
    /// The operators of the current affine expression, each of which is a level of its tree.
    operators: usize,
    aliases: FxHashMap<&'a [u8], Expansion>,
    defining: Option<Definition<'a>>,
}

impl Limits {
    /// Counts open brackets, the aliases used in them, and the operators of affine expressions.
    pub fn check_nesting(&self, text: &[u8]) -> Result<()> {
        let mut scan = Scan {
            limits: self,
            text,
            at: 0,
            open: Vec::new(),
            operators: 0,
            aliases: FxHashMap::default(),
            defining: None,
        };
        scan.run()?;
        scan.end_definition(text.len())
    }
}

impl<'a> Scan<'a> {
    fn run(&mut self) -> Result<()> {
        // The last byte of the previous token, with `=` for an arrow.
        let mut previous = 0;
        while let Some(&byte) = self.text.get(self.at) {
            let start = self.at;
            self.at += 1;
            match byte {
                b' ' | b'\t' | b'\n' | b'\r' => continue,
                b'/' if self.eat(b'/') => {
                    self.skip_while(|byte| !matches!(byte, b'\n' | b'\r'));
                    continue;
                }
                b'-' if self.eat(b'>') => {
                    previous = b'=';
                    continue;
                }
                b'(' | b'[' | b'{' | b'<' => {
                    self.open.push(byte);
                    self.reach(self.open.len())?;
                }
                // A `<` still open here was a comparison, as in an affine set.
                b')' | b']' | b'}' => while self.open.pop() == Some(b'<') {},
                b'>' => _ = self.open.pop_if(|last| *last == b'<'),
                b',' | b':' | b'=' => self.operators = 0,
                b'+' | b'-' | b'*' => self.operator()?,
                b'#' | b'!' => self.alias(start)?,
                b'"' | b'%' | b'_' | b'a'..=b'z' | b'A'..=b'Z' => self.word(start, previous)?,
                _ => {}
            }
            previous = byte;
        }
        Ok(())
    }

    fn word(&mut self, start: usize, previous: u8) -> Result<()> {
        let continues_value = || matches!(previous, b'=' | b':' | b'@' | b'0'..=b'9' | b'.');
        if self.defining.is_some() && self.open.is_empty() {
            let starts_line = start > 0 && self.text[start - 1].is_ascii_whitespace();
            if !continues_value() || (starts_line && previous.is_ascii_digit()) {
                self.end_definition(start)?;
            }
        }
        if self.text[start] == b'"' {
            self.skip_string();
            return Ok(());
        }
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$'));
        match &self.text[start..self.at] {
            b"mod" | b"floordiv" | b"ceildiv" => self.operator(),
            _ => Ok(()),
        }
    }

    fn operator(&mut self) -> Result<()> {
        if matches!(self.open.last(), Some(b'(' | b'[' | b'<')) {
            self.operators += 1;
            self.limits.check_depth("the input", self.operators)?;
        }
        Ok(())
    }

    fn alias(&mut self, start: usize) -> Result<()> {
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || b"_.$-".contains(&byte));
        let name = &self.text[start..self.at];
        if self.open.is_empty() && self.eat_equals() {
            self.end_definition(start)?;
            self.defining = Some(Definition {
                name,
                start: self.at,
                so_far: Expansion::default(),
            });
            // Leaves the `=` for the next token to see.
            self.at -= 1;
        } else if let Some(&used) = self.aliases.get(name) {
            self.reach(self.open.len() + used.depth)?;
            if let Some(Definition { so_far, .. }) = &mut self.defining {
                so_far.bytes = so_far.bytes.saturating_add(used.bytes);
            }
        }
        Ok(())
    }

    fn end_definition(&mut self, end: usize) -> Result<()> {
        let Some(definition) = self.defining.take() else {
            return Ok(());
        };
        let value = self.text[definition.start..end].trim_ascii_start();
        // MLIR prints locations and debug information through aliases, and real ones share much.
        let stays_shared = [&b"loc"[..], b"#llvm."]
            .iter()
            .any(|it| value.starts_with(it));
        let inner = if stays_shared {
            0
        } else {
            definition.so_far.bytes
        };
        let (depth, bytes) = (definition.so_far.depth, inner.saturating_add(value.len()));
        ensure!(
            bytes <= self.limits.input_bytes,
            "the alias {} stands for more than {} bytes (`max_input_bytes`)",
            String::from_utf8_lossy(definition.name),
            self.limits.input_bytes
        );
        self.aliases
            .insert(definition.name, Expansion { depth, bytes });
        Ok(())
    }

    fn reach(&mut self, depth: usize) -> Result<()> {
        if let Some(Definition { so_far, .. }) = &mut self.defining {
            so_far.depth = so_far.depth.max(depth);
        }
        self.limits.check_depth("the input", depth)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(found);
        found
    }

    fn eat_equals(&mut self) -> bool {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace() || byte == 0);
            if !self.text[self.at..].starts_with(b"//") {
                return self.eat(b'=');
            }
            self.skip_while(|byte| !matches!(byte, b'\n' | b'\r'));
        }
    }

    fn skip_while(&mut self, skips: impl Fn(u8) -> bool) {
        let rest = self.text[self.at..].iter();
        self.at += rest.take_while(|&&byte| skips(byte)).count();
    }

    fn skip_string(&mut self) {
        loop {
            self.skip_while(|byte| !matches!(byte, b'\\' | b'"' | b'\n'));
            let is_escape = self.eat(b'\\');
            self.at = self.text.len().min(self.at + 1);
            if !is_escape {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(text: &str) -> bool {
        let limits = Limits {
            nesting: 3,
            input_bytes: 60,
            ..Limits::default()
        };
        limits.check_nesting(text.as_bytes()).is_ok()
    }

    #[test]
    fn only_open_brackets_count_as_nesting() {
        assert!(passes(
            "({[]}) ({[]}) \"((((\\\"(\" // ((((\n (d0 <= 1) (d0 <= 1) (d0 <= 1) (d0 >= 1)"
        ));
        assert!(!passes("({[<"));
        assert!(!passes("a<() -> a<() -> a<() -> a<"));
    }

    #[test]
    fn an_alias_is_as_deep_as_its_value() {
        assert!(passes("#a = [1] #b = [#a] #c = [#b]"));
        assert!(!passes("#a = [1] #b = [#a] #c // c\n = [#b] op {x = #c}"));
        assert!(!passes("!a = t<t<i1>> !b = () ->\n t<!a> !c = t<!b>"));
        assert!(passes("#a = 1\nop {{{ }}} #b = [[[#a]]]"));
    }

    #[test]
    fn aliases_cannot_multiply_the_input() {
        assert!(passes("#a = \"0123456789\" #b = [#a, #a]"));
        assert!(!passes("#a = \"0123456789\" #b = [#a, #a] #c = [#b, #b]"));
        assert!(passes(
            "#a = loc(\"0123456789\") #b = loc(fused[#a, #a, #a, #a])"
        ));
    }

    #[test]
    fn each_affine_operator_is_a_level() {
        assert!(passes("(a + b * 2 - c, a + b + c) -> [-1, -2, -3, -4]"));
        assert!(!passes("((a + b mod 2) floordiv 3 - c)"));
        assert!(!passes("(----a)"));
    }
}
