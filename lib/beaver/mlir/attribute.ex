defmodule Beaver.MLIR.Attribute do
  @moduledoc """
  A constant that an op carries. It lives as long as its context.
  """

  use Zirium.Handle

  alias Beaver.{Deferred, MLIR}
  alias Zirium.Native

  @doc "Parses an attribute. Bad text raises `ArgumentError`."
  @spec get(String.t(), Deferred.opts()) :: Deferred.t(t())
  def get(text, opts \\ []) do
    Deferred.from_opts(opts, fn ctx ->
      case Native.call(:attribute_parse, {ctx, text}) do
        {:ok, attribute} ->
          attribute

        {:error, diagnostics} ->
          raise ArgumentError, MLIR.Diagnostic.format(diagnostics, "fail to parse attribute")
      end
    end)
  end

  @doc "A type as an attribute."
  @spec type(MLIR.Type.t()) :: t()
  def type(type), do: Native.call(:attribute_of_type, {type})

  @doc "An array of 32-bit integers."
  @spec dense_array([integer()], module(), Deferred.opts()) :: Deferred.t(t())
  def dense_array(elements, Beaver.Native.I32, opts \\ []) do
    get("array<i32: #{Enum.join(elements, ", ")}>", opts)
  end
end
