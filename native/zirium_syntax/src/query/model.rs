//! A query, and what comes of it.

/// A mistake in a query, or a stage that cannot be carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("query:{line}:{column}: {message}")]
pub struct Error {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Predicate {
    Operation(String),
    Dialect(String),
    Attribute(String, Option<String>),
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Filter(Predicate),
    Children,
    Subtree,
    Users,
    Defs,
    Reachable,
    Closure,
    Names,
    Tally,
    Count,
    Json,
}

#[derive(Clone, Debug)]
pub struct Query {
    /// Each with its position.
    pub(super) stages: Vec<(Stage, crate::text::Position)>,
}

impl Predicate {
    fn is_structural(&self) -> bool {
        match self {
            Self::Operation(_) | Self::Dialect(_) => true,
            Self::Attribute(..) => false,
            Self::Not(inner) => inner.is_structural(),
            Self::All(all) | Self::Any(all) => all.iter().all(Self::is_structural),
        }
    }
}

impl Query {
    /// Whether it needs only names, nesting and uses, and so no attribute, symbol or type.
    pub fn is_structural(&self) -> bool {
        let mut has_operations = true;
        self.stages.iter().all(|(stage, _)| match stage {
            Stage::Filter(predicate) => predicate.is_structural(),
            Stage::Children | Stage::Subtree | Stage::Users | Stage::Defs => true,
            Stage::Reachable | Stage::Closure => false,
            Stage::Names | Stage::Tally | Stage::Count => {
                has_operations = false;
                true
            }
            Stage::Json => !has_operations,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Indices in the subject's tree, in order.
    Operations(Vec<usize>),
    Names(Vec<String>),
    Tally(std::collections::BTreeMap<String, usize>),
    Count(usize),
    Json(String),
}
