//! Builtin locations.

use super::*;
use melior::ir;

impl Location {
    pub fn context(self) -> Context {
        self.melior().context().ours()
    }

    pub fn as_attribute(self) -> Attribute {
        self.melior().to_attribute().ours()
    }

    /// The file, line and column, for a location of that kind.
    pub fn position(self) -> Option<(Identifier, u32, u32)> {
        let it = Some(self.melior()).filter(ir::Location::is_file_line_col_range)?;
        Some((
            it.file_line_col_range_filename().ours(),
            it.file_line_col_range_start_line() as u32,
            it.file_line_col_range_start_column() as u32,
        ))
    }

    pub(crate) fn end(self) -> Option<(u32, u32)> {
        let it = Some(self.melior()).filter(ir::Location::is_file_line_col_range)?;
        Some((
            it.file_line_col_range_end_line() as u32,
            it.file_line_col_range_end_column() as u32,
        ))
    }

    pub(crate) fn as_named(self) -> Option<(Identifier, Location)> {
        let it = Some(self.melior()).filter(ir::Location::is_name)?;
        Some((it.name_value().ours(), it.name_child_location().ours()))
    }

    /// The callee and the caller.
    pub(crate) fn as_call_site(self) -> Option<(Location, Location)> {
        let it = Some(self.melior()).filter(ir::Location::is_call_site)?;
        Some((it.call_site_callee().ours(), it.call_site_caller().ours()))
    }

    /// The parts and the metadata.
    pub(crate) fn as_fused(self) -> Option<(Vec<Location>, Option<Attribute>)> {
        let it = Some(self.melior()).filter(ir::Location::is_fused)?;
        let mut parts = vec![self; it.fused_num_locations()];
        // SAFETY: the location is fused, and the list has room for its parts.
        unsafe {
            mlirLocationFusedGetLocations(self.c(), parts.as_mut_ptr().cast());
            Some((parts, mlirLocationFusedGetMetadata(self.c()).rust()))
        }
    }

    pub(crate) fn of_attribute(attribute: Attribute) -> Option<Location> {
        // SAFETY: the attribute is live.
        let is_location = unsafe { mlirAttributeIsALocation(attribute.c()) };
        is_location.then(|| ir::Location::from_attribute(attribute.melior()).ours())
    }

    pub fn unknown(context: Context) -> Location {
        context.lend(|it| ir::Location::unknown(it).ours())
    }

    pub fn file(context: Context, name: &[u8], line: u32, column: u32) -> Location {
        // SAFETY: MLIR copies the name.
        unsafe { mlirLocationFileLineColGet(context.c(), name.c(), line, column).rust() }
    }

    pub(crate) fn range(
        context: Context,
        name: &[u8],
        from: (u32, u32),
        to: (u32, u32),
    ) -> Location {
        // SAFETY: MLIR copies the name.
        unsafe {
            mlirLocationFileLineColRangeGet(context.c(), name.c(), from.0, from.1, to.0, to.1)
                .rust()
        }
    }

    pub(crate) fn named(context: Context, name: &[u8], child: Location) -> Location {
        // SAFETY: MLIR copies the name.
        unsafe { mlirLocationNameGet(context.c(), name.c(), child.c()).rust() }
    }

    pub(crate) fn call_site(callee: Location, caller: Location) -> Location {
        ir::Location::call_site(callee.melior(), caller.melior()).ours()
    }

    pub(crate) fn fused(
        context: Context,
        parts: &[Location],
        metadata: Option<Attribute>,
    ) -> Location {
        // SAFETY: the count is the list's.
        unsafe {
            mlirLocationFusedGet(context.c(), parts.len().c(), parts.c(), metadata.c()).rust()
        }
    }
}
