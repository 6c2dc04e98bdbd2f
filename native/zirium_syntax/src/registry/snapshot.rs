//! A registry as bytes, so that it can be kept as plain data and compiled again anywhere. Equal
//! registries have equal snapshots.

use super::builder::{Builder, configured};
use super::entry::Definition;
use super::error::{Reason, Result};
use super::table::Registry;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Deserialize, Serialize)]
struct Saved<'a>(Cow<'a, str>, Cow<'a, Definition>, Cow<'a, Option<String>>);

impl Registry {
    pub fn snapshot(&self) -> Vec<u8> {
        let saved = self.entries.iter().map(|entry| {
            let (definition, target) = (&entry.definition, &entry.call_target);
            Saved(
                entry.name.as_str().into(),
                Cow::Borrowed(definition),
                Cow::Borrowed(target),
            )
        });
        serde_json::to_vec(&saved.collect::<Vec<_>>()).unwrap_or_default()
    }

    pub fn from_snapshot(bytes: &[u8]) -> Result<Self> {
        let saved: Vec<Saved> = serde_json::from_slice(bytes)
            .or_else(|error| Reason::Invalid.refuse(format!("this is not a registry: {error}")))?;
        let mut builder = Builder::default();
        for Saved(name, definition, target) in saved {
            match definition.into_owned() {
                Definition::Native => builder.native(&name)?,
                Definition::Preset(preset) => builder.preset(&preset, &())?,
                Definition::Configured(spellings) => {
                    builder.add(configured(&name, spellings, &target)?, None)?;
                }
            }
        }
        builder.finish()
    }
}
