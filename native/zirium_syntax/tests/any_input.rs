//! Whatever the input, nothing panics, nothing is lost, and nothing takes long.

use proptest::prelude::*;
use std::sync::{Arc, LazyLock};
use zirium_syntax::format::{Format, Vocabulary};
use zirium_syntax::lower::{Mode, Rejection, lower};
use zirium_syntax::query::{Query, Subject};
use zirium_syntax::registry::{Config, Registry};
use zirium_syntax::text::{Position, tokens};
use zirium_syntax::tree::{Limits, Tree};
use zirium_syntax::{directives, print, stablehlo};

const CONFIG: &str = r#"{
  "presets": ["stablehlo", "baseline"],
  "builtins": [],
  "operation_shapes": [
    {"name": "k.fn", "shape": "func_like"},
    {"name": "k.call", "shape": "call_like"},
    {"name": "k.many", "shape": "variadic_operands"},
    {"name": "k.out", "shape": "optional_typed_operands"},
    {"name": "k.lit", "shape": "literal_attribute"},
    {"name": "k.mix", "shape": "operand_clauses"},
    {"name": "k.in", "shape": "region_clauses"}
  ]
}"#;

const SHAPES: &str = r#"#a = loc("é":1:1)
k.fn private @f(%x: i32 {a}, %y: f32 loc(#a)) -> (i32 {b}) attributes {c} { // note
  %0:2 = k.many %x, %x : (i32, i32) -> (i1, i1)
  %1 = k.lit 1 : i8 {d} : i32 loc(#a)
  %2 = k.mix LT, %0#1[%1], dims = [1, {e}] x [0], by = {%y}, way = up : (i1, i32, f32) -> i8
  k.in (%z = %x) n = 2 -> () { cf.br ^b(%z : i32) ^b(%w: i32): k.out %w : i32 } else (%v: i1) {}
  "k.call"(%y) <{p}> ({ u.op %y { return } }) {callee = @f::@g} : (f32) -> ()
  k.call @f(%2) : (i8) -> ()
}
{-# external_resources: {} #-}"#;

const STABLEHLO: &str = include_str!("../../../test/fixtures/stablehlo/forms.mlir");
const GENERIC: &str = include_str!("../../../test/fixtures/stablehlo/forms.generic.mlir");

const FORMAT_WORDS: &str = "$operands $operands[0] $operands[1] $results $result $value $attr(a) \
    $attr( $callee $ attr-dict type( types( ( ) , `,` `:` `{` `}` ` `a` ^ ? : é custom<Types>";

const QUERY_WORDS: &str = r#"filter ( ) | op dialect attr "a" , and or not 1 # names json é "#;

static REGISTRY: LazyLock<Arc<Registry>> = LazyLock::new(|| {
    let config = Config::from_json(CONFIG.as_bytes()).unwrap();
    Arc::new(Registry::from_configs(&[config], &()).unwrap())
});

fn parse(bytes: &[u8]) -> Tree {
    Tree::parse(bytes, &REGISTRY, Limits::default()).unwrap()
}

/// Takes the input through every stage that needs no MLIR.
fn exercise(bytes: &[u8]) {
    let tree = parse(bytes);
    assert_eq!(tree.source().bytes(), bytes);
    for (index, operation) in tree.operations().iter().enumerate() {
        let around = tree.regions()[operation.parent()].span;
        assert!(around.start() <= operation.span.start() && operation.span.end() <= around.end());
        assert_eq!(tree.operation_at(operation.name.start()), Some(index));
    }

    let formatted = print::format(&tree, 2);
    assert_eq!(print::format(&parse(&formatted), 2), formatted);
    let visible = |text: &[u8]| -> Vec<u8> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        text.iter()
            .copied()
            .filter(|it| *it != 0 && !it.is_ascii_whitespace())
            .collect()
    };
    assert_eq!(visible(&formatted), visible(bytes));

    // A parser that refuses a few places has the lowering give up more and more.
    let mut refusals = 0..6;
    let outcome = lower(&tree, "in", Mode::BestEffort, |_| match refusals.next() {
        None => Ok(()),
        Some(count) => Err(Rejection {
            position: Some(Position {
                line: 1 + count / 2,
                column: bytes.len() % 20,
            }),
            message: "refused".to_owned(),
            notes: Vec::new(),
            repeats: vec![Position {
                line: count,
                column: 3,
            }],
        }),
    });
    assert!(!outcome.diagnostics.is_empty());

    print::custom(&tree);
    let subject = Subject::new(&tree, &tree);
    for query in ["users | defs | subtree", "closure | json"] {
        let answer = subject.run(&Query::parse(query.as_bytes()).unwrap());
        answer.iter().for_each(|it| drop(subject.render(it)));
    }
}

/// A stretch of real text, with some tokens dropped, repeated or exchanged for others.
fn damaged(text: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let ends: Vec<_> = tokens(text).map(|token| token.span.end()).collect();
    let starts = [0].into_iter().chain(ends.clone());
    let pieces: Vec<_> = starts
        .zip(ends)
        .map(|(start, end)| &text[start..end])
        .collect();
    let changes = prop::collection::vec((0..250usize, 0..3, 0..pieces.len()), 0..5);
    (0..pieces.len(), changes).prop_map(move |(start, changes)| {
        let start = if pieces.len() < 400 { 0 } else { start };
        let mut chosen: Vec<_> = pieces[start..].iter().copied().take(250).collect();
        for (at, change, other) in changes {
            match (at % chosen.len(), change) {
                (at, 0) => chosen[at] = "",
                (at, 1) => chosen[at] = pieces[other],
                (at, _) => chosen.insert(at, pieces[other]),
            }
        }
        chosen.concat().into_bytes()
    })
}

fn words(all: &'static str) -> impl Strategy<Value = String> {
    let word = prop::sample::select(all.split_whitespace().collect::<Vec<_>>());
    prop::collection::vec(word, 0..12).prop_map(|words| words.join(" "))
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_bytes_come_back(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        exercise(&bytes);
    }

    #[test]
    fn punctuation_comes_back(text in r#"([(){}\[\]<>"/\\%^@#!:=,\n\r a1é-]|k\.in|k\.mix|\{-#){0,40}"#) {
        exercise(text.as_bytes());
    }

    #[test]
    fn damaged_programs_come_back(bytes in prop_oneof![damaged(SHAPES), damaged(STABLEHLO), damaged(GENERIC)]) {
        exercise(&bytes);
    }

    #[test]
    fn a_format_compiles_or_has_a_column(text in words(FORMAT_WORDS)) {
        for vocabulary in [Vocabulary::Registry, directives::VOCABULARY, stablehlo::VOCABULARY] {
            if let Err(error) = Format::compile(&text, vocabulary, "callee") {
                prop_assert!((1..=text.chars().count() + 1).contains(&error.column));
            }
        }
    }

    #[test]
    fn a_query_parses_or_has_a_column(text in words(QUERY_WORDS)) {
        if let Err(error) = Query::parse(text.as_bytes()) {
            prop_assert!(error.column <= text.len() + 1);
        }
    }
}

#[test]
fn the_samples_are_sound_before_they_are_damaged() {
    let unknown: Vec<_> = parse(SHAPES.as_bytes()).diagnostics();
    assert_eq!(unknown.len(), 1);
    assert_eq!(unknown[0].message, "the registry has no syntax for `u.op`");
    assert_eq!(parse(STABLEHLO.as_bytes()).diagnostics(), []);
}

#[test]
fn every_prefix_comes_back() {
    (0..SHAPES.len()).for_each(|end| exercise(&SHAPES.as_bytes()[..end]));
}

#[test]
fn depth_needs_no_stack() {
    const DEPTH: usize = 100_000;
    let text = "k.in {".repeat(DEPTH) + &"}".repeat(DEPTH);
    let limits = |max_depth| Limits {
        max_depth,
        ..Limits::default()
    };
    assert!(Tree::parse(text.clone(), &REGISTRY, limits(DEPTH - 1)).is_err());

    let tree = Tree::parse(text, &REGISTRY, limits(DEPTH)).unwrap();
    let count = |text: &str| Ok(text.matches("\"k.in\"() ({").count());
    assert_eq!(lower(&tree, "in", Mode::Strict, count).module, Some(DEPTH));
}

/// Were any of these quadratic, the test would run for hours.
#[test]
fn long_broken_input_is_read_in_linear_time() {
    const COUNT: usize = 100_000;
    for (line, operations) in [
        ("%0 = k.many %a : (\n", COUNT),
        ("\"u.a\"(\n%0 = u.b\n", 2 * COUNT),
        ("k.mix a<\n", COUNT),
        ("%0 = k.mix a = [\n", COUNT),
        ("a<", 1),
        ("%a,\n", 0),
        ("%a:1,\n", 0),
        ("^a(\n", 0),
        ("u.a loc(", 1),
    ] {
        let tree = parse(line.repeat(COUNT).as_bytes());
        assert_eq!(tree.operations().len(), operations, "{line}");
        assert!(!tree.diagnostics().is_empty());
        assert!(
            lower(&tree, "in", Mode::BestEffort, |_| Ok(()))
                .module
                .is_some()
        );
    }
}
