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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Indices in the subject's tree, in order.
    Operations(Vec<usize>),
    Names(Vec<String>),
    Tally(std::collections::BTreeMap<String, usize>),
    Count(usize),
    Json(String),
}
