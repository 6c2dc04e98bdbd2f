use crate::{Location, Node, Op};
use std::fmt;

impl Op {
    /// Moves all that is located in the file `part` to `file`, and that many lines down.
    pub fn relocate(self, part: &[u8], file: &[u8], lines: u32) {
        let moved = |location: Location| match location.position() {
            Some((name, line, column)) if name.bytes() == part => {
                // Line 0 stands for the whole file.
                let line = if line == 0 {
                    0
                } else {
                    line.saturating_add(lines)
                };
                Location::file(self.context(), file, line, column)
            }
            _ => location,
        };
        Node::Op(self).walk(&mut |node| match node {
            Node::Op(op) => op.set_location(moved(op.location())),
            Node::Value(value) => value.set_location(moved(value.location())),
            Node::Block(_) | Node::Region(_) => {}
        });
    }
}

/// `name:line:column`, or MLIR's own form without the `loc(...)` around it.
impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, line, column)) = self.position() {
            return write!(formatter, "{}:{line}:{column}", name.text());
        }
        let text = self.as_attribute().to_string();
        let inner = text
            .strip_prefix("loc(")
            .and_then(|it| it.strip_suffix(')'));
        formatter.write_str(inner.unwrap_or(&text))
    }
}
