//! Types, attributes and locations.

use super::{Checked, checked};
use crate::call::Call;
use crate::error::Result;
use zirium_mlir::{Attribute, Context, Location, Severity, Type};

natives! {
    quick: [attribute_of_type, location_unknown, location_emit],
    job: [type_parse, attribute_parse],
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
