defmodule Beaver.MLIR.Type do
  @moduledoc """
  The type of a value. It lives as long as its context.
  """

  use Zirium.Handle

  alias Beaver.{Deferred, MLIR}
  alias Zirium.Native

  @doc "Parses a type. Bad text raises `RuntimeError`."
  @spec get(String.t(), Deferred.opts()) :: Deferred.t(t())
  def get(text, opts \\ []) do
    Deferred.from_opts(opts, fn ctx ->
      case Native.call(:type_parse, {ctx, text}) do
        {:ok, type} -> type
        {:error, diagnostics} -> raise MLIR.Diagnostic.format(diagnostics, "fail to parse type")
      end
    end)
  end
end
