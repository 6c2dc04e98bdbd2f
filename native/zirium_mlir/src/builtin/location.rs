use super::{PART_WEIGHT, Text};
use crate::{Attribute, Context, Location, Result, ensure, refuse};

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum LocationForm {
    Unknown,
    /// Positions are lines and columns. A point ends where it starts.
    File {
        name: Text,
        start: (u32, u32),
        end: (u32, u32),
    },
    Named(Text, Location),
    CallSite {
        callee: Location,
        caller: Location,
    },
    Fused(Vec<Location>, Option<Attribute>),
    Other,
}

impl LocationForm {
    pub fn of(it: Location) -> Self {
        if let Some((name, line, column)) = it.position() {
            Self::File {
                name: name.bytes().into(),
                start: (line, column),
                end: it.end().unwrap_or((line, column)),
            }
        } else if let Some((name, child)) = it.as_named() {
            Self::Named(name.bytes().into(), child)
        } else if let Some((callee, caller)) = it.as_call_site() {
            Self::CallSite { callee, caller }
        } else if let Some((parts, metadata)) = it.as_fused() {
            Self::Fused(parts, metadata)
        } else if it == Location::unknown(it.context()) {
            Self::Unknown
        } else {
            Self::Other
        }
    }

    /// About how many bytes it takes to hand the form over.
    pub fn weight(&self) -> usize {
        match self {
            Self::File { name, .. } | Self::Named(name, _) => name.len(),
            Self::Fused(parts, _) => PART_WEIGHT * parts.len(),
            _ => 0,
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
                Location::range(context, name, *start, *end)
            }
            Self::Named(name, child) => Location::named(context, name, *child),
            Self::CallSite { callee, caller } => Location::call_site(*callee, *caller),
            Self::Fused(parts, metadata) => Location::fused(context, parts, *metadata),
            Self::Other => refuse!("only builtin locations are built from their parts"),
        })
    }

    /// The location that an attribute such as `loc("a":1:2)` is.
    pub fn from_attribute(attribute: Attribute) -> Result<Location> {
        match Location::of_attribute(attribute) {
            Some(location) => Ok(location),
            None => refuse!("{attribute} is not a location"),
        }
    }
}
