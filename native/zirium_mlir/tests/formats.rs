//! For generated formats, printing and then parsing gives the same IR.

use proptest::prelude::*;
use proptest::sample::select;
use std::sync::Arc;
use zirium_mlir::{Node, OwnedContext, text};
use zirium_syntax::lower::Mode;
use zirium_syntax::registry::{Config, Registry};
use zirium_syntax::tree::{Limits, Tree};

const TYPES: [&str; 6] = [
    "i32",
    "i64",
    "f32",
    "tensor<2x?xi8>",
    "!k.t<\"}\">",
    "(i1) -> i1",
];
const TOKENS: [&str; 14] = [
    ":", ",", "->", "=", "(", ")", "[", "]", "<", ">", "*", "-", "to", "as",
];
const TYPED_LITERALS: [&str; 6] = [
    "7 : i8",
    "-1 : i64",
    "2.5 : f64",
    "true",
    "\"é\" : i1",
    "dense<1> : tensor<2xi8>",
];
const PLAIN_LITERALS: [&str; 8] = [
    "\"s\"",
    "[1, @a]",
    "@a::@b",
    "unit",
    "f32",
    "(i1) -> i1",
    "#k.a<1>",
    "{a = 1}",
];

/// A format, with an operation in generic form that has the parts it asks for.
#[derive(Debug)]
struct Case {
    format: String,
    source: String,
}

#[derive(Clone, Debug)]
struct Choices {
    /// Zero stands for `$operands`.
    indexed: usize,
    type_style: usize,
    result_style: usize,
    literal: Option<(&'static str, bool)>,
    has_callee: bool,
    dictionary: Option<(usize, bool)>,
    types: Vec<&'static str>,
    tokens: Vec<&'static str>,
    counts: (usize, usize),
}

fn choices(tokens: &'static [&'static str]) -> impl Strategy<Value = Choices> {
    let literal = prop_oneof![
        (select(&TYPED_LITERALS[..]), any::<bool>()),
        (select(&PLAIN_LITERALS[..]), Just(false)),
    ];
    (
        (0..4usize, 0..3usize, 0..3usize),
        (prop::option::of(literal), any::<bool>()),
        prop::option::of((0..8usize, any::<bool>())),
        prop::collection::vec(select(&TYPES[..]), 6),
        prop::collection::vec(select(tokens), 12),
        (0..4usize, 0..3usize),
    )
        .prop_map(
            |(styles, (literal, has_callee), dictionary, types, tokens, counts)| Choices {
                indexed: styles.0,
                type_style: styles.1,
                result_style: styles.2,
                literal,
                has_callee,
                dictionary,
                types,
                tokens,
                counts,
            },
        )
}

fn build(choices: Choices) -> Case {
    let (mut parts, mut attributes) = (Vec::new(), Vec::new());
    let operand = |index| format!("$operands[{index}]");
    if choices.has_callee {
        parts.push("$callee".to_owned());
        attributes.push("callee = @\"a b\"".to_owned());
    }
    if let Some((value, is_bound)) = choices.literal {
        parts.push(
            if is_bound {
                "$value `of` type($value)"
            } else {
                "$value"
            }
            .to_owned(),
        );
        attributes.push(format!("value = {value}"));
    }
    let count = if choices.indexed > 0 {
        choices.indexed
    } else {
        choices.counts.0
    };
    match choices.indexed {
        0 => parts.push("`(` $operands `)`".to_owned()),
        _ => parts.extend((0..count).map(operand)),
    }

    let (mut inputs, mut results) = (
        choices.types[..count].to_vec(),
        choices.types[3..][..choices.counts.1].to_vec(),
    );
    match (choices.type_style, choices.indexed) {
        (0, _) => parts.push("type($operands)".to_owned()),
        (1, 0) => parts.push("`[` types($operands) `]`".to_owned()),
        (1, _) => parts.extend((0..count).map(|index| format!("type({})", operand(index)))),
        _ => {
            parts.push("type($operands, $results)".to_owned());
            inputs.fill(TYPES[0]);
            results.fill(TYPES[0]);
        }
    }
    match choices.result_style {
        _ if choices.type_style == 2 => {}
        0 => results.clear(),
        1 => parts.push("type($results)".to_owned()),
        _ => {
            parts.push("type($result)".to_owned());
            results = vec![choices.types[5]];
        }
    }

    let joined = choices.tokens.iter().zip(&parts);
    let mut elements: Vec<_> = joined
        .map(|(token, part)| format!("`{token}` {part}"))
        .collect();
    if let Some((place, is_filled)) = choices.dictionary {
        elements.insert(place.min(elements.len()), "attr-dict".to_owned());
        attributes.extend(is_filled.then(|| "\"x y\" = 1, z".to_owned()));
    }
    let names: Vec<_> = (0..count).map(|index| format!("%v{index}")).collect();
    let definitions = names.iter().zip(&inputs);
    let definitions =
        definitions.map(|(name, ty)| format!("{name} = \"k.value\"() : () -> ({ty})\n"));
    let [names, attributes] = [names.clone(), attributes].map(|list| list.join(", "));
    let (inputs, results) = (inputs.join(", "), results.join(", "));
    let operation = format!("\"k.op\"({names}) {{{attributes}}} : ({inputs}) -> ({results})\n");
    Case {
        format: elements.join(" "),
        source: definitions.collect::<String>() + &operation.repeat(2),
    }
}

/// The custom form, after checking that it reads back as the same IR.
fn round_trip(case: &Case) -> String {
    let mut config = Config::default();
    config.add_formats("k.op".to_owned(), vec![case.format.clone()]);
    let registry = Arc::new(Registry::from_configs(&[config], &()).unwrap());
    let context = OwnedContext::new(false);
    let read = |source: &[u8]| {
        let tree = Tree::parse(source, &registry, Limits::default()).unwrap();
        let lowered = text::lower(context.get(), &tree, "in", Mode::Strict);
        assert_eq!(lowered.diagnostics, [], "{}", tree.text());
        let module = lowered.module.unwrap();
        let printed = (
            text::canonical(module, false),
            text::custom(module, false, &tree, false).unwrap(),
        );
        Node::free_all(&[module.into()]);
        printed
    };
    let (canonical, custom) = read(case.source.as_bytes());
    assert_eq!(read(&custom), (canonical, custom.clone()));
    String::from_utf8(custom).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_format_is_faithful(case in choices(&TOKENS).prop_map(build)) {
        round_trip(&case);
    }

    /// Falling back to the generic form would be faithful too, so here it must not happen.
    #[test]
    fn an_unambiguous_format_is_used(case in choices(&["with", "*", "="]).prop_map(build)) {
        let is_bare_function_type = case.format.contains("$value") && case.source.contains("value = (");
        let printed = round_trip(&case);
        prop_assert!(is_bare_function_type || !printed.contains("\"k.op\""), "{printed}");
    }
}
