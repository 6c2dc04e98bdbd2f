use crate::{Attribute, Context, Identifier, Location, Result, ensure, refuse};

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum LocationForm {
    Unknown,
    /// Positions are lines and columns. A point ends where it starts.
    File {
        name: Vec<u8>,
        start: (u32, u32),
        end: (u32, u32),
    },
    Named(Vec<u8>, Location),
    CallSite {
        callee: Location,
        caller: Location,
    },
    Fused(Vec<Location>, Option<Attribute>),
    Other,
}

c_api! {
    fn range(context: Context, name: &[u8], line: u32, column: u32, end_line: u32, end_column: u32)
        -> Location = mlirLocationFileLineColRangeGet;
    fn end_line(location: Location) -> i32 = mlirLocationFileLineColRangeGetEndLine;
    fn end_column(location: Location) -> i32 = mlirLocationFileLineColRangeGetEndColumn;
    fn is_named(location: Location) -> bool = mlirLocationIsAName;
    fn named(context: Context, name: &[u8], child: Location) -> Location = mlirLocationNameGet;
    fn name(location: Location) -> Identifier = mlirLocationNameGetName;
    fn child(location: Location) -> Location = mlirLocationNameGetChildLoc;
    fn is_call_site(location: Location) -> bool = mlirLocationIsACallSite;
    fn call_site(callee: Location, caller: Location) -> Location = mlirLocationCallSiteGet;
    fn callee(location: Location) -> Location = mlirLocationCallSiteGetCallee;
    fn caller(location: Location) -> Location = mlirLocationCallSiteGetCaller;
    fn is_fused(location: Location) -> bool = mlirLocationIsAFused;
    fn fused(context: Context, count: usize, parts: &[Location], metadata: Option<Attribute>)
        -> Location = mlirLocationFusedGet;
    fn metadata(location: Location) -> Option<Attribute> = mlirLocationFusedGetMetadata;
    fn is_location(attribute: Attribute) -> bool = mlirAttributeIsALocation;
    fn from_attribute(attribute: Attribute) -> Location = mlirLocationFromAttribute;
}

shim! {
    fn list_parts(location: Location, parts: &mut Vec<Location>) = zirium_fused_location_parts;
}

impl LocationForm {
    pub fn of(it: Location) -> Self {
        if let Some((name, line, column)) = it.position() {
            Self::File {
                name: name.bytes().to_vec(),
                start: (line, column),
                end: (end_line(it).cast_unsigned(), end_column(it).cast_unsigned()),
            }
        } else if is_named(it) {
            Self::Named(name(it).bytes().to_vec(), child(it))
        } else if is_call_site(it) {
            Self::CallSite {
                callee: callee(it),
                caller: caller(it),
            }
        } else if is_fused(it) {
            let mut parts = Vec::new();
            list_parts(it, &mut parts);
            Self::Fused(parts, metadata(it))
        } else if it == Location::unknown(it.context()) {
            Self::Unknown
        } else {
            Self::Other
        }
    }

    pub fn build(&self, context: Context) -> Result<Location> {
        Ok(match self {
            Self::Unknown => Location::unknown(context),
            Self::File { name, start, end } if start == end => {
                Location::file(context, name, start.0, start.1)
            }
            Self::File { name, start, end } => {
                ensure!(start < end, "a range cannot end before it starts");
                range(context, name, start.0, start.1, end.0, end.1)
            }
            Self::Named(name, child) => named(context, name, *child),
            Self::CallSite { callee, caller } => call_site(*callee, *caller),
            Self::Fused(parts, metadata) => fused(context, parts.len(), parts, *metadata),
            Self::Other => refuse!("only builtin locations are built from their parts"),
        })
    }

    /// The location that an attribute such as `loc("a":1:2)` is.
    pub fn from_attribute(attribute: Attribute) -> Result<Location> {
        ensure!(is_location(attribute), "{attribute} is not a location");
        Ok(from_attribute(attribute))
    }
}
