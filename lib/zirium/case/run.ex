defmodule Zirium.Case.Run do
  @moduledoc false
  # Takes the source of a test through its steps.

  alias Beaver.MLIR
  alias Zirium.{Diagnostic, SourceReport, Steps}

  @doc "The module, or `nil` after a failure, and all diagnostics. A failure always has an error."
  @spec source(binary(), String.t(), MLIR.Context.t(), Steps.t()) ::
          {MLIR.Module.t() | nil, [Diagnostic.t()]}
  def source(source, file, ctx, steps) do
    with {:ok, module} <- MLIR.Module.create(source, ctx: ctx, file: file),
         {:ok, found} <- Steps.run(steps, module) do
      {module, SourceReport.detach(found)}
    else
      {:error, found} ->
        {nil, SourceReport.detach(found)}

      {:error, found, message} ->
        silent =
          if List.keymember?(found, :error, 0),
            do: [],
            else: [SourceReport.new(:error, message, nil)]

        {nil, SourceReport.detach(found) ++ silent}
    end
  end
end
