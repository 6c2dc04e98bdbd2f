defmodule Beaver.MLIR.Dialect.MemRef do
  @moduledoc "The ops of MLIR's `memref` dialect, and the parts of its type. See `Beaver.MLIR.Dialect`."

  use Beaver.MLIR.Dialect, dialect: "memref", except: ["global"]

  alias Beaver.MLIR
  alias Beaver.MLIR.{AffineMap, Attribute, Type}
  alias Beaver.SSA
  alias Zirium.Runtime.Native

  @doc """
  Builds `memref.global` from its attributes, or from a binary and any attributes to override.

  A binary gives a `memref<Nxi8>` of its bytes, whose name is their MD5 in hexadecimal.
  """
  @spec global(SSA.t()) :: term()
  def global(%SSA{arguments: [bytes | rest]} = ssa) when is_binary(bytes) do
    defaults = [
      sym_name: Attribute.string(Base.encode16(:erlang.md5(bytes), case: :lower)),
      type: Type.memref!([byte_size(bytes)], Type.i8()),
      initial_value: Attribute.dense_elements(bytes)
    ]

    given = List.flatten(rest)
    arguments = Enum.reject(defaults, &List.keymember?(given, elem(&1, 0), 0)) ++ given
    global(%{ssa | arguments: arguments})
  end

  def global(%SSA{results: [:infer]} = ssa), do: global(%{ssa | results: []})
  def global(ssa), do: SSA.evaluate(ssa, global())

  @doc "The layout of a ranked memref type. Unlike `Beaver.MLIR.Type.layout/1`, it gives the identity."
  @spec layout(Type.t()) :: Attribute.t()
  def layout(type) do
    rank = Type.memref?(type) && Type.rank(type)
    if !rank, do: raise(ArgumentError, "expected a ranked memref type, got: #{type}")
    Type.layout(type) || Attribute.identity_map(rank, ctx: MLIR.context(type))
  end

  @doc "The layout as an affine map."
  @spec affine_map(Type.t()) :: AffineMap.t()
  def affine_map(type) do
    layout(type)
    %AffineMap{attribute: Native.memref_map(type)}
  end

  @doc "The strides and the offset, whatever the form of the layout."
  @spec strides_and_offset(Type.t()) :: {[integer() | :dynamic], integer() | :dynamic}
  def strides_and_offset(type), do: Native.memref_strides(type)

  @doc "See `Beaver.MLIR.Type.memory_space/1`."
  @spec memory_space(Type.t()) :: Attribute.t() | nil
  defdelegate memory_space(type), to: Type
end
