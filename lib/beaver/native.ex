defmodule Beaver.Native do
  @moduledoc """
  Boxed scalars for `Beaver.MLIR.ExecutionEngine.invoke!/5`.

  A box is made by its type's module, such as `Beaver.Native.I32.make/1`. It is mutable: a call
  stores its result in the box that it was given. The modules also name element types, as in
  `Beaver.MLIR.Attribute.dense_array/3`.
  """

  alias Beaver.MLIR.Scalar

  @type box :: %{__struct__: module(), ref: :atomics.atomics_ref()}

  @doc "Reads a box. A plain number or boolean is returned as it is."
  @spec to_term(box() | Beaver.MLIR.Buffer.scalar()) :: Beaver.MLIR.Buffer.scalar()
  def to_term(%module{ref: _} = box),
    do: box |> bytes() |> Scalar.decode(type_name(module)) |> hd()

  def to_term(value) when is_number(value) or is_atom(value), do: value

  @doc "A C array for `Beaver.MLIR.CAPI`: the list itself, once its items prove to be `kind`s."
  @spec array([item], module(), keyword()) :: [item] when item: var
  def array(items, kind, opts \\ []) do
    Beaver.Options.validate!(opts, [mut: false], "array")

    Beaver.MLIR.Builtin.map!(items, fn
      item when is_struct(item, kind) -> item
      number when is_number(number) or is_boolean(number) -> kind |> new(number) |> to_term()
      other -> raise ArgumentError, "expected a #{inspect(kind)}, got: #{inspect(other)}"
    end)
  end

  @doc false
  @spec new(module(), Beaver.MLIR.Buffer.scalar()) :: box()
  def new(module, value) do
    box = struct!(module, ref: :atomics.new(1, signed: false))
    put_bytes(box, Scalar.encode!([value], type_name(module)))
  end

  @doc false
  @spec bytes(box()) :: binary()
  def bytes(%module{ref: cell}) do
    size = module |> type_name() |> Scalar.parse!() |> Scalar.size()
    binary_part(<<:atomics.get(cell, 1)::little-64>>, 0, size)
  end

  @doc false
  @spec put_bytes(box(), binary()) :: box()
  def put_bytes(box, bytes) do
    :atomics.put(box.ref, 1, :binary.decode_unsigned(bytes, :little))
    box
  end

  @doc false
  @spec type_name(module()) :: String.t()
  def type_name(module) do
    if is_atom(module) and Code.ensure_loaded?(module) and
         function_exported?(module, :mlir_type, 0) do
      module.mlir_type()
    else
      raise ArgumentError, "expected a type such as Beaver.Native.I32, got: #{inspect(module)}"
    end
  end
end
