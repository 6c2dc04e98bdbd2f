//! Process-wide bounds that keep MLIR's recursion inside its stacks.

use crate::{Result, ensure};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub stack_bytes: usize,
    pub input_bytes: usize,
    pub nesting: usize,
    pub constraint_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            stack_bytes: 256 << 20,
            input_bytes: 1 << 30,
            nesting: 4096,
            constraint_depth: 4096,
        }
    }
}

static LIMITS: OnceLock<Limits> = OnceLock::new();

/// Takes effect only before the limits are first read.
pub fn configure(limits: Limits) {
    LIMITS.get_or_init(|| limits);
}

pub fn get() -> Limits {
    *LIMITS.get_or_init(Limits::default)
}

impl Limits {
    pub fn check_size(&self, source: &[u8]) -> Result<()> {
        ensure!(
            source.len() <= self.input_bytes,
            "the input has {} bytes, and the limit is {} (`max_input_bytes`)",
            source.len(),
            self.input_bytes
        );
        Ok(())
    }

    /// Counts open brackets outside strings and comments.
    pub fn check_nesting(&self, text: &[u8]) -> Result<()> {
        let mut open = Vec::new();
        let mut bytes = text.iter().copied();
        let mut previous = 0;
        while let Some(byte) = bytes.next() {
            match byte {
                b'(' | b'[' | b'{' | b'<' => open.push(byte),
                // A `<` still open here was a comparison, as in an affine set.
                b')' | b']' | b'}' => while open.pop() == Some(b'<') {},
                b'>' if previous != b'-' => _ = open.pop_if(|last| *last == b'<'),
                b'"' => skip_string(&mut bytes),
                b'/' if previous == b'/' => _ = bytes.find(|&byte| matches!(byte, b'\n' | b'\r')),
                _ => {}
            }
            previous = byte;
            ensure!(
                open.len() <= self.nesting,
                "the input nests more than {} levels deep (`max_nesting`)",
                self.nesting
            );
        }
        Ok(())
    }
}

fn skip_string(bytes: &mut impl Iterator<Item = u8>) {
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' | b'\n' => return,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_open_brackets_count_as_nesting() {
        let limits = Limits {
            nesting: 3,
            ..Limits::default()
        };
        let passes = |text: &str| limits.check_nesting(text.as_bytes()).is_ok();

        assert!(passes(
            "({[]}) ({[]}) \"((((\\\"(\" // ((((\n (d0 <= 1) (d0 <= 1) (d0 <= 1) (d0 >= 1)"
        ));
        assert!(!passes("({[<"));
        assert!(!passes("a<() -> a<() -> a<() -> a<"));
    }
}
