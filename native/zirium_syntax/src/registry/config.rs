//! The JSON form of a registry. The comments on its fields go into the JSON Schema.

use super::error::{Reason, Result};
use super::shape::Shape;
use crate::text::utf8_text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Says how operations with custom syntax are written.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
#[schemars(title = "Zirium dialect registry")]
pub struct Config {
    /// Where an editor finds this schema. It has no other effect.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// Other registry files, relative to this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<String>,
    /// Bundled registries: `stablehlo`, or the name of a dialect of MLIR.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub presets: Vec<String>,
    /// Single operations of the baseline registry.
    pub builtins: Vec<String>,
    /// Operations that have a ready-made syntax.
    pub operation_shapes: Vec<ShapeEntry>,
    /// Operations whose syntax a format describes.
    #[serde(default)]
    pub operation_formats: Vec<FormatEntry>,
    /// Operations that can be written in several ways.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operation_alternatives: Vec<AlternativesEntry>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with a name and a shape")]
pub struct ShapeEntry {
    pub name: String,
    pub shape: Shape,
    /// The attribute that holds the callee of a `call_like` shape, if not `callee`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub callee_attribute: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with a name and a format")]
pub struct FormatEntry {
    pub name: String,
    pub format: String,
    /// The attribute that holds `$callee`, if not `callee`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub callee_attribute: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with a name and alternatives"
)]
pub struct AlternativesEntry {
    pub name: String,
    /// Tried in this order.
    #[schemars(length(min = 2))]
    pub alternatives: Vec<Alternative>,
    /// The attribute that holds the callee, if every alternative is a direct call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub callee_attribute: Option<String>,
}

/// Either a shape or a format.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with a shape or a format")]
#[schemars(extend("oneOf" = [{"required": ["shape"]}, {"required": ["format"]}]))]
pub struct Alternative {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
}

impl Config {
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        let text = utf8_text(bytes).or_else(|message| Reason::Invalid.refuse(message))?;
        // Serde would read an array as the fields in order.
        if text.trim_start().starts_with('[') {
            return Reason::Invalid
                .refuse("invalid registry: expected a JSON object, not an array");
        }
        serde_json::from_str(text)
            .or_else(|error| Reason::Invalid.refuse(format!("invalid registry: {error}")))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn json_schema() -> String {
        serde_json::to_string_pretty(&schemars::schema_for!(Self)).unwrap_or_default() + "\n"
    }

    /// Adds an operation with one format, or with several as alternatives.
    pub fn add_formats(&mut self, name: String, mut formats: Vec<String>) {
        if formats.len() == 1 {
            self.operation_formats.push(FormatEntry {
                name,
                format: formats.remove(0),
                callee_attribute: None,
            });
        } else {
            let alternative = |format| Alternative {
                shape: None,
                format: Some(format),
            };
            self.operation_alternatives.push(AlternativesEntry {
                name,
                alternatives: formats.into_iter().map(alternative).collect(),
                callee_attribute: None,
            });
        }
    }
}
