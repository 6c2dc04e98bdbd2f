defmodule Zirium.Runtime.Packing do
  @moduledoc false
  # Handles cross to and from native code as tuples, since a NIF is slow with maps. Compiled Elixir
  # reads a handle in 55 instructions and makes one in 100, where a NIF takes 250 and 450.

  require Record

  Record.defrecord(:packed, :zirium_handle, [:kind, :ref, :id])

  @type t :: record(:packed, kind: module(), ref: reference(), id: non_neg_integer())

  @kinds for name <- ~w(Value Operation Type Attribute Location Context Block Region Module
                        ConversionPatternRewriter PatternRewriter RewriterBase),
             do: Module.concat("Beaver.MLIR", name)

  @doc "Whether a struct is a handle that has only a `ref` and an `id`."
  defguard is_packable(kind) when kind in @kinds

  @doc "Packs a handle, or those in a list or a pair. Natives also take any that is left."
  @spec pack(term()) :: term()
  def pack([head | tail]), do: [pack(head) | pack(tail)]
  def pack({left, right}), do: {pack(left), pack(right)}

  def pack(%{__struct__: kind, id: id, ref: ref}) when is_packable(kind),
    do: packed(kind: kind, ref: ref, id: id)

  def pack(other), do: other

  @doc "Makes structs of all the handles in what native code gave."
  @spec unpack(term()) :: term()
  def unpack(packed(kind: kind, ref: ref, id: id)), do: %{__struct__: kind, id: id, ref: ref}
  def unpack({:zirium_operand, owner, index}), do: Map.put(unpack(owner), :index, index)
  def unpack({first, second}), do: {unpack(first), unpack(second)}
  def unpack({first, second, third}), do: {unpack(first), unpack(second), unpack(third)}
  def unpack([head | tail]), do: [unpack(head) | unpack(tail)]
  def unpack(tuple) when is_tuple(tuple), do: List.to_tuple(unpack(Tuple.to_list(tuple)))
  def unpack(map) when is_map(map), do: :maps.map(fn _key, value -> unpack(value) end, map)
  def unpack(other), do: other
end
