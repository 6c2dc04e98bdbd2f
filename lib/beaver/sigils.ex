defmodule Beaver.Sigils do
  @moduledoc """
  Sigils for MLIR text. Each gives a function of the context, which builders accept as it is.
  """

  alias Beaver.MLIR

  @doc """
  A module, parsed and verified: `~m"module {}".(ctx)`.
  """
  @spec sigil_m(String.t(), charlist()) :: (MLIR.Context.t() -> MLIR.Module.t())
  def sigil_m(text, []), do: &MLIR.Module.create!(text, ctx: &1)

  def sigil_m(_text, modifiers),
    do: raise(ArgumentError, "~m takes no modifiers, got: #{modifiers}")

  @doc """
  An attribute. The modifiers are its type: `~a{1}i32` is `1 : i32`.
  """
  @spec sigil_a(String.t(), charlist()) :: (MLIR.Context.t() -> MLIR.Attribute.t())
  def sigil_a(text, []), do: MLIR.Attribute.get(text)
  def sigil_a(text, type), do: MLIR.Attribute.get("#{text} : #{type}")

  @doc """
  A type. The modifiers wrap it: `~t{2x3xf32}tensor` is `tensor<2x3xf32>`.
  """
  @spec sigil_t(String.t(), charlist()) :: (MLIR.Context.t() -> MLIR.Type.t())
  def sigil_t(text, []), do: MLIR.Type.get(text)
  def sigil_t(text, wrapper), do: MLIR.Type.get("#{wrapper}<#{text}>")
end
