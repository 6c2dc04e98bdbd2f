//! Answers as text and as JSON.

use super::evaluate::Subject;
use super::model::Answer;
use crate::print::align;
use crate::text::unquote;
use crate::tree::Tree;
use serde_json::{Map, Value, json};

impl Subject<'_> {
    pub(super) fn json(&self, answer: &Answer) -> String {
        let value = match answer {
            Answer::Operations(all) => all.iter().map(|&index| self.describe(index)).collect(),
            Answer::Names(names) => json!(names),
            Answer::Tally(counts) => json!(counts),
            Answer::Count(count) => json!(count),
            Answer::Json(text) => return text.clone(),
        };
        serde_json::to_string_pretty(&value).unwrap_or_default()
    }

    fn describe(&self, index: usize) -> Value {
        let parts = self.parts(index);
        let attributes = parts.attributes.iter();
        let attributes =
            attributes.map(|it| (unquote(&it.name.text).into_owned(), json!(it.value())));
        json!({
            "name": self.name(index),
            "attributes": attributes.collect::<Map<_, _>>(),
            "operand_types": parts.operand_type_list(),
            "result_types": parts.result_type_list(),
            "regions": parts.regions.len(),
            "recovered": self.is_recovered(index),
        })
    }

    /// An answer for a terminal. Operations appear as the source has them, which is right as long
    /// as the module has not changed.
    pub fn render(&self, answer: &Answer) -> String {
        let lines = match answer {
            Answer::Operations(selection) => self.fragments(selection),
            Answer::Names(names) => names.clone(),
            Answer::Tally(counts) => counts
                .iter()
                .map(|(name, count)| format!("{count} {name}"))
                .collect(),
            Answer::Count(count) => vec![count.to_string()],
            Answer::Json(text) => vec![text.clone()],
        };
        lines.into_iter().map(|line| line + "\n").collect()
    }

    /// An operation within another that is shown is not shown again.
    fn fragments(&self, selection: &[usize]) -> Vec<String> {
        let origins = (!self.is_written()).then(|| align(self.source, self.tree));
        let (mut fragments, mut shown) = (Vec::new(), 0);
        for &index in selection {
            if index >= shown {
                shown = self.tree.operations()[index].subtree_end();
                fragments.push(match origins.as_ref().and_then(|all| all[index]) {
                    Some(origin) => dedented(self.source, origin),
                    None => dedented(self.tree, index),
                });
            }
        }
        fragments
    }
}

fn dedented(tree: &Tree, index: usize) -> String {
    let span = tree.operations()[index].span;
    let indent = tree.lines().position(span.start()).column - 1;
    let dedent = |line: &'_ str| {
        let blanks = line.len() - line.trim_start_matches([' ', '\t']).len();
        line[blanks.min(indent)..].to_owned()
    };
    tree.slice(span)
        .lines()
        .map(dedent)
        .collect::<Vec<_>>()
        .join("\n")
}
