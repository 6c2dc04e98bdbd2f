//! Types, attributes and locations.

use super::{Checked, checked};
use crate::session::Call;
use crate::terms::Result;
use zirium_mlir::{Attribute, Context, Location, Severity, Type};

natives! {
    quick: [attribute_of_type / 1, location_unknown / 1, location_emit / 3],
    job: [type_parse / 2, attribute_parse / 2],
}

fn type_parse(call: &mut Call, context: Context, text: &[u8]) -> Result<Checked<Type>> {
    let parsed = call.with_callbacks(|| context.parse_type(text))?;
    checked(parsed.map_err(Into::into), Location::unknown(context))
}

fn attribute_parse(call: &mut Call, context: Context, text: &[u8]) -> Result<Checked<Attribute>> {
    let parsed = call.with_callbacks(|| context.parse_attribute(text))?;
    checked(parsed.map_err(Into::into), Location::unknown(context))
}

fn attribute_of_type(_: &mut Call, ty: Type) -> Result<Attribute> {
    Ok(Attribute::of_type(ty))
}

fn location_unknown(_: &mut Call, context: Context) -> Result<Location> {
    Ok(Location::unknown(context))
}

fn location_emit(
    _: &mut Call,
    location: Location,
    severity: Severity,
    message: &str,
) -> Result<()> {
    location.emit(severity, message);
    Ok(())
}
