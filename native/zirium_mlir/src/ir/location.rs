use crate::Location;
use std::fmt;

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
