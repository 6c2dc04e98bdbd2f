rustler::atoms! {
    argument,
    error,
    id,
    index,
    internal,
    job,
    nil,
    ok,
    refused,
    retry,
    plain,
    unstarted,
    struct_key = "__struct__",
    ref_key = "ref",
    handle,
    zirium_callback,
    zirium_failed,
    zirium_handle,
    zirium_operand,
    zirium_packed,
    zirium_release,
    zirium_unsettled,
}

/// The struct of each kind of handle.
pub mod kinds {
    rustler::atoms! {
        attribute = "Elixir.Beaver.MLIR.Attribute",
        block = "Elixir.Beaver.MLIR.Block",
        context = "Elixir.Beaver.MLIR.Context",
        conversion_pattern_rewriter = "Elixir.Beaver.MLIR.ConversionPatternRewriter",
        location = "Elixir.Beaver.MLIR.Location",
        module = "Elixir.Beaver.MLIR.Module",
        op_operand = "Elixir.Beaver.MLIR.OpOperand",
        operation = "Elixir.Beaver.MLIR.Operation",
        pattern_rewriter = "Elixir.Beaver.MLIR.PatternRewriter",
        region = "Elixir.Beaver.MLIR.Region",
        rewriter_base = "Elixir.Beaver.MLIR.RewriterBase",
        ty = "Elixir.Beaver.MLIR.Type",
        value = "Elixir.Beaver.MLIR.Value",
    }
}
