//! What must hold for any bytes. The fuzz targets search for bytes that break it.

use std::sync::{Arc, LazyLock};
use zirium_syntax::format::Format;
use zirium_syntax::lower::{Mode, Rejection, lower};
use zirium_syntax::query::{Query, Subject};
use zirium_syntax::registry::{Config, Registry};
use zirium_syntax::tree::{Limits, Tree};
use zirium_syntax::{directives, print, stablehlo, text};

const PROGRAM: &str = include_str!("../inputs/lexer/generic.mlir");
const REGISTRY: &[u8] = include_bytes!("../inputs/registry/mill.json");

static MILL: LazyLock<Arc<Registry>> =
    LazyLock::new(|| load(Config::from_json(REGISTRY).unwrap()).unwrap());

fn load(config: Config) -> Option<Arc<Registry>> {
    Registry::from_configs(&[config], &()).ok().map(Arc::new)
}

/// Takes a source through the parser, the lowering and the formatter.
fn read(bytes: &[u8], registry: &Arc<Registry>) {
    let Ok(tree) = Tree::parse(bytes, registry, Limits::default()) else {
        return;
    };
    assert_eq!(tree.source().bytes(), bytes);
    for mode in [Mode::Strict, Mode::BestEffort] {
        lower(&tree, "input", mode, |_| Ok::<_, Rejection>(()));
    }
    print::format(&tree, 2);
}

/// Tokens are in order and not empty, and the tree loses no byte.
pub fn lexer(bytes: &[u8]) {
    let source = String::from_utf8_lossy(bytes);
    let mut end = 0;
    for token in text::tokens(&source) {
        assert!(token.span.start() >= end && !source[token.span.range()].is_empty());
        end = token.span.end();
    }
    read(bytes, &MILL);
}

/// The first line is a format, and the rest a source that may use it.
pub fn format(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let (format, source) = input.split_once('\n').unwrap_or((&input, ""));
    for vocabulary in [directives::VOCABULARY, stablehlo::VOCABULARY] {
        _ = Format::compile(format, vocabulary, "callee");
    }

    let mut config = Config::default();
    config.add_formats("mill.op".into(), vec![format.into()]);
    if let Some(registry) = load(config) {
        read(source.as_bytes(), &registry);
    }
}

/// A configuration that is read can be written, and reads back the same.
pub fn registry(bytes: &[u8]) {
    let Ok(config) = Config::from_json(bytes) else {
        return;
    };
    let json = config.to_json();
    assert_eq!(Config::from_json(json.as_bytes()).unwrap().to_json(), json);
    if let Some(registry) = load(config) {
        read(include_bytes!("../inputs/lexer/custom.mlir"), &registry);
    }
}

/// A query that parses gives an answer or an error.
pub fn query(bytes: &[u8]) {
    static TREE: LazyLock<Tree> =
        LazyLock::new(|| Tree::parse(PROGRAM, &MILL, Limits::default()).unwrap());

    let subject = Subject::new(&TREE, &TREE);
    if let Ok(answer) = Query::parse(bytes).and_then(|query| subject.run(&query)) {
        subject.render(&answer);
    }
}
