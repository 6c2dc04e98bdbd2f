//! StableHLO's notations for the dimensions of slices, products and convolutions.

use super::literals::{dense_array, dense_array_items, list, number, store};
use crate::format::{Directive, Matcher, Writer};
use crate::text::{Kind, join, split_list, split_typed};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive::new("SliceRanges", 3, slice, write_slice),
    Directive::new("DotDimensions", 1, dot, write_dot),
    Directive::new("ConvolutionLayout", 1, layout, write_layout),
    Directive::new("Window", 0, window, write_window),
];

/// `[start:limit:stride, ...]` for three arrays. A stride of one may be left out.
fn slice<'a>(matcher: &mut Matcher<'a, '_>, names: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let ranges = list(matcher, |matcher| {
        let start = number(matcher)?;
        matcher.token(":")?;
        let limit = number(matcher)?;
        let stride = if matcher.eat(":") {
            number(matcher)?
        } else {
            "1".to_owned()
        };
        Some([start, limit, stride])
    })?;
    for (index, name) in names.iter().enumerate() {
        let column: Vec<_> = ranges.iter().map(|range| range[index].clone()).collect();
        store(matcher, name, at, dense_array("i64", &column));
    }
    Some(())
}

fn write_slice(writer: &mut Writer, names: &[String]) -> Option<()> {
    let mut column = |index: usize| dense_array_items(writer.take(&names[index])?);
    let rows = column(0)?.into_iter().zip(column(1)?).zip(column(2)?);
    let ranges = rows.map(|((start, limit), stride)| match stride {
        "1" => format!("{start}:{limit}"),
        _ => format!("{start}:{limit}:{stride}"),
    });
    writer.word(&format!("[{}]", join(ranges)));
    Some(())
}

const DOT: &str = "#stablehlo.dot";

/// `batching_dims = [0] x [0], contracting_dims = [2] x [1]`, where the first is optional.
fn dot<'a>(matcher: &mut Matcher<'a, '_>, names: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let mut fields = Vec::new();
    let mut pair = |matcher: &mut Matcher, kind: &str| {
        matcher.token("=")?;
        let left = list(matcher, number)?;
        matcher.token("x")?;
        for (side, dimensions) in [("lhs", left), ("rhs", list(matcher, number)?)] {
            if !dimensions.is_empty() {
                fields.push(format!("{side}_{kind}_dimensions = [{}]", join(dimensions)));
            }
        }
        Some(())
    };
    if matcher.eat("batching_dims") {
        pair(matcher, "batching")?;
        matcher.token(",")?;
    }
    matcher.token("contracting_dims")?;
    pair(matcher, "contracting")?;
    store(matcher, &names[0], at, format!("{DOT}<{}>", join(fields)));
    Some(())
}

fn write_dot(writer: &mut Writer, names: &[String]) -> Option<()> {
    let fields = split_list(writer.take(&names[0])?.strip_prefix(DOT)?);
    let field = |side: &str, kind: &str| {
        let prefix = format!("{side}_{kind}_dimensions = ");
        let found = fields.iter().find_map(|(_, it)| it.strip_prefix(&prefix));
        found.unwrap_or("[]")
    };
    let pair = |kind: &str| format!("{} x {}", field("lhs", kind), field("rhs", kind));
    if pair("batching") != "[] x []" {
        writer.word(&format!("batching_dims = {},", pair("batching")));
    }
    writer.word(&format!("contracting_dims = {}", pair("contracting")));
    Some(())
}

const CONVOLUTION: &str = "#stablehlo.conv<";

/// `[b, 0, f]x[0, i, o]->[b, 0, f]`: the input, the kernel and the output.
fn layout<'a>(matcher: &mut Matcher<'a, '_>, names: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let mut value = CONVOLUTION.to_owned();
    for separator in ["x", "->", ">"] {
        let dimensions = list(matcher, |matcher| match matcher.cursor.kind() {
            Kind::Word | Kind::Integer | Kind::Punctuation(b'?') => Some(matcher.cursor.bump()),
            _ => matcher.fail("a dimension"),
        })?;
        if separator != ">" {
            matcher.token(separator)?;
        }
        value += &format!("[{}]{separator}", join(dimensions));
    }
    store(matcher, &names[0], at, value);
    Some(())
}

fn write_layout(writer: &mut Writer, names: &[String]) -> Option<()> {
    let value = writer.take(&names[0])?;
    writer.word(value.strip_prefix(CONVOLUTION)?.strip_suffix('>')?);
    Some(())
}

/// The keys of a window, and the attributes that they stand for.
const WINDOW: [(&str, &str); 5] = [
    ("stride", "window_strides"),
    ("pad", "padding"),
    ("lhs_dilate", "lhs_dilation"),
    ("rhs_dilate", "rhs_dilation"),
    ("reverse", "window_reversal"),
];

/// `{stride = [2], pad = [[0, 1]]}`.
fn window<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    matcher.token("{")?;
    matcher.until("}", |matcher| {
        let at = matcher.cursor.start();
        let Some((key, name)) = WINDOW.into_iter().find(|(key, _)| matcher.eat(key)) else {
            return matcher.fail("`stride`, `pad`, `lhs_dilate`, `rhs_dilate` or `reverse`");
        };
        matcher.token("=")?;
        let value = match key {
            "pad" => padding(&list(matcher, low_and_high)?),
            "reverse" => dense_array("i1", &list(matcher, boolean)?),
            _ => dense_array("i64", &list(matcher, number)?),
        };
        store(matcher, name, at, value);
        Some(())
    })
}

fn low_and_high(matcher: &mut Matcher) -> Option<[String; 2]> {
    matcher.token("[")?;
    let low = number(matcher)?;
    matcher.token(",")?;
    let high = number(matcher)?;
    matcher.token("]").map(|()| [low, high])
}

fn boolean(matcher: &mut Matcher) -> Option<String> {
    if matcher.eat("true") || matcher.eat("1") {
        Some("true".to_owned())
    } else if matcher.eat("false") || matcher.eat("0") {
        Some("false".to_owned())
    } else {
        matcher.fail("`true` or `false`")
    }
}

/// Spelled as MLIR prints it, so that the text can be compared.
fn padding(rows: &[[String; 2]]) -> String {
    let elements = match rows.as_flattened() {
        [] => String::new(),
        [first, rest @ ..] if rest.iter().all(|other| other == first) => first.clone(),
        _ => format!(
            "[{}]",
            join(rows.iter().map(|row| format!("[{}]", join(row))))
        ),
    };
    format!("dense<{elements}> : tensor<{}x2xi64>", rows.len())
}

fn padding_rows(attribute: &str) -> Option<String> {
    let (literal, ty) = split_typed(attribute);
    let elements = literal.strip_prefix("dense<")?.strip_suffix('>')?;
    if elements.starts_with('[') {
        return Some(elements.to_owned());
    }
    let rows: u8 = ty?
        .strip_prefix("tensor<")?
        .split('x')
        .next()?
        .parse()
        .ok()?;
    let rows = (0..rows).map(|_| format!("[{elements}, {elements}]"));
    Some(format!("[{}]", join(rows)))
}

fn write_window(writer: &mut Writer, _: &[String]) -> Option<()> {
    let mut fields = Vec::new();
    for (key, name) in WINDOW {
        let value = match writer.take(name) {
            None => continue,
            Some(value) if key == "pad" => padding_rows(value)?,
            Some(value) => format!("[{}]", join(dense_array_items(value)?)),
        };
        fields.push(format!("{key} = {value}"));
    }
    writer.word(&format!("{{{}}}", join(fields)));
    Some(())
}
