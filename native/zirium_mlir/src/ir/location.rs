use crate::{Attribute, Context, Identifier, Location};
use std::fmt;

impl Location {
    c_api! {
        pub fn context(self) -> Context = mlirLocationGetContext;
        pub fn unknown(context: Context) -> Location = mlirLocationUnknownGet;
        pub fn file(context: Context, name: &[u8], line: u32, column: u32) -> Location
            = mlirLocationFileLineColGet;
        pub fn as_attribute(self) -> Attribute = mlirLocationGetAttribute;
        fn is_file(self) -> bool = mlirLocationIsAFileLineColRange;
        fn file_name(self) -> Identifier = mlirLocationFileLineColRangeGetFilename;
        fn line(self) -> i32 = mlirLocationFileLineColRangeGetStartLine;
        fn column(self) -> i32 = mlirLocationFileLineColRangeGetStartColumn;
    }

    /// The file, line and column, for a location of that kind.
    pub fn position(self) -> Option<(Identifier, u32, u32)> {
        self.is_file().then(|| {
            let (line, column) = (self.line().cast_unsigned(), self.column().cast_unsigned());
            (self.file_name(), line, column)
        })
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
