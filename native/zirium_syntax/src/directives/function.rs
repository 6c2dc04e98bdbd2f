//! The `func_like` shape: `private @name(%x: i32 {a}) -> f32 attributes {b} { ... }`.

use crate::format::{Directive, Matcher, Role, Writer};
use crate::text::{
    Cursor, Kind, function_type, join, quote, split_function_type, split_list, string_as_symbol,
    symbol_as_string, unquote,
};

pub(super) const DIRECTIVES: &[Directive] = &[Directive::new("Function", 0, read, write)];

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

/// The arguments or the results.
#[derive(Default)]
struct Side<'a> {
    types: Vec<&'a str>,
    dictionaries: Vec<&'a str>,
}

impl<'a> Side<'a> {
    fn read_item(&mut self, matcher: &mut Matcher<'a, '_>) -> Option<(usize, &'a str)> {
        let (at, ty) = matcher.step("a type", Cursor::type_)?;
        self.types.push(ty);
        let dictionary = matcher.cursor.group(b'{');
        self.dictionaries.push(dictionary.unwrap_or("{}"));
        Some((at, ty))
    }

    fn store(&self, matcher: &mut Matcher<'a, '_>, name: &'a str, at: usize) {
        let is_filled = |dictionary: &&str| !Cursor::new(dictionary).ahead().at(b'}');
        if self.dictionaries.iter().any(is_filled) {
            let list = format!("[{}]", join(&self.dictionaries));
            matcher.push(Role::Named(name.into()), at, list);
        }
    }
}

fn read<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    if let Some(word) = VISIBILITIES.into_iter().find(|word| matcher.eat(word)) {
        matcher.push(Role::Named("sym_visibility".into()), at, quote(word));
    }
    let (at, symbol) = matcher.take(Kind::Symbol, "a symbol")?;
    matcher.push(Role::Named("sym_name".into()), at, symbol_as_string(symbol));

    let (at, without_arguments) = (matcher.cursor.start(), matcher.captures.len());
    let (mut inputs, mut results) = (Side::default(), Side::default());
    matcher.token("(")?;
    let is_named = matcher.cursor.kind() == Kind::Value;
    matcher.until(")", |matcher| {
        if is_named {
            let (at, name) = matcher.take(Kind::Value, "an argument")?;
            matcher.push(Role::Argument(0), at, name);
            matcher.token(":")?;
        }
        let (at, ty) = inputs.read_item(matcher)?;
        matcher.push(Role::ArgumentType, at, ty);
        matcher.argument_location();
        Some(())
    })?;
    if matcher.eat("->") {
        if matcher.eat("(") {
            matcher.until(")", |matcher| results.read_item(matcher).map(drop))?;
        } else {
            results.types.push(matcher.step("a type", Cursor::type_)?.1);
        }
    }

    let with_arguments = matcher.captures.len();
    let ty = function_type(&inputs.types, &results.types);
    matcher.push(Role::Named("function_type".into()), at, ty);
    inputs.store(matcher, "arg_attrs", at);
    results.store(matcher, "res_attrs", at);
    matcher.dictionary(true)?;
    let has_body = matcher.cursor.at(b'{');
    if !(has_body && is_named) {
        matcher.captures.drain(without_arguments..with_arguments);
    }
    if has_body {
        let has_label = matcher.cursor.ahead().kind() == Kind::Block;
        if !is_named && !inputs.types.is_empty() && !has_label {
            matcher.push(
                Role::Problem,
                at,
                "it has a body, so its arguments need names",
            );
        }
        matcher.region(0)?;
    }
    Some(())
}

fn write(writer: &mut Writer, _: &[String]) -> Option<()> {
    let parts = writer.parts;
    let visibility = parts.attribute("sym_visibility").map(unquote);
    if let Some(word) = visibility.filter(|word| VISIBILITIES.contains(&word.as_ref())) {
        writer.take("sym_visibility");
        writer.word(&word);
    }
    let symbol = string_as_symbol(writer.take("sym_name")?)?;
    writer.word(&symbol);

    let (inputs, results) = split_function_type(writer.take("function_type")?)?;
    let mut inputs = with_dictionaries(writer, &inputs, "arg_attrs");
    if let Some(body) = parts.regions.first() {
        if body.arguments.len() != inputs.len() {
            return None;
        }
        for (input, argument) in inputs.iter_mut().zip(&body.arguments) {
            *input = format!("{}: {input}", argument.name.text);
            if let Some(location) = &argument.location {
                *input = format!("{input} {}", location.text);
            }
        }
    }
    writer.text(&format!("({})", join(inputs)));
    match &with_dictionaries(writer, &results, "res_attrs")[..] {
        [] => {}
        [only] if only == results[0].1 && !only.starts_with('(') => {
            writer.word(&format!("-> {only}"))
        }
        all => writer.word(&format!("-> ({})", join(all))),
    }
    writer.dictionary(true);
    if !parts.regions.is_empty() {
        writer.region();
    }
    Some(())
}

/// Each type with its dictionary. Lists that would not be read back stay attributes.
fn with_dictionaries(writer: &mut Writer, types: &[(usize, &str)], name: &str) -> Vec<String> {
    let mut items: Vec<_> = types.iter().map(|(_, ty)| (*ty).to_owned()).collect();
    let dictionaries = writer
        .parts
        .attribute(name)
        .map(split_list)
        .unwrap_or_default();
    if dictionaries.len() == types.len() && dictionaries.iter().any(|it| it.1 != "{}") {
        writer.take(name);
        for (item, (_, dictionary)) in items.iter_mut().zip(dictionaries) {
            if dictionary != "{}" {
                *item = format!("{item} {dictionary}");
            }
        }
    }
    items
}
