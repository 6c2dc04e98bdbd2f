//! Dialect and pass plugins.

use crate::session::{Call, Plain};
use crate::terms::Result;
use rustler::NifUnitEnum;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use zirium_mlir::plugins::{self, Active, Kind, Plugin, Reason, Refusal};
use zirium_mlir::{Context, ensure};

natives!(job: [plugin_load_dialect / 2, plugin_load_pass / 1, pass_is_registered / 1]);

#[derive(NifUnitEnum)]
enum Why {
    NotAPlugin,
    ApiVersion,
    UnresolvedSymbols,
    NamespaceTaken,
    Changed,
}

/// The plugin's name, version and dialects, or why not.
type Loaded = std::result::Result<(String, String, Vec<String>), (Plain<Why>, String)>;

fn plugin_load_dialect(call: &mut Call, context: Context, path: &[u8]) -> Result<Loaded> {
    let session = call.session();
    ensure!(
        !session.has_open_scope(),
        "a context cannot load a plugin from inside one of its callbacks"
    );
    let active = session.extension::<Active>();
    let opened = plugins::open(OsStr::from_bytes(path).as_ref(), Kind::Dialect);
    Ok(answer(opened.and_then(|plugin| {
        active.add(context, plugin).map(|()| plugin)
    })))
}

fn plugin_load_pass(_: &mut Call, path: &[u8]) -> Result<Loaded> {
    let opened = plugins::open(OsStr::from_bytes(path).as_ref(), Kind::Pass);
    Ok(answer(opened))
}

fn pass_is_registered(_: &mut Call, flag: &str) -> Result<bool> {
    Ok(plugins::has_pass(flag))
}

fn answer(outcome: std::result::Result<&Plugin, Refusal>) -> Loaded {
    let plugin = outcome.map_err(|Refusal(reason, text)| {
        let why = match reason {
            Reason::NotAPlugin => Why::NotAPlugin,
            Reason::ApiVersion => Why::ApiVersion,
            Reason::UnresolvedSymbols => Why::UnresolvedSymbols,
            Reason::NamespaceTaken => Why::NamespaceTaken,
            Reason::Changed => Why::Changed,
        };
        (Plain(why), text)
    })?;
    Ok((
        plugin.name.clone(),
        plugin.version.clone(),
        plugin.dialects.clone(),
    ))
}
