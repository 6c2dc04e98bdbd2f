defmodule Toy.Types do
  @moduledoc "The language's types as plain terms, which are easier to match on than handles."

  alias Beaver.MLIR.{Attribute, Operation, Type, Value}
  alias Toy.Dialect

  @type shape :: [pos_integer()]
  @type t :: :open | {:tensor, shape()} | {:struct, String.t(), [{String.t(), t()}]}

  @doc "The term for a type, or for the type of a value."
  @spec of(Type.t() | Value.t()) :: t()
  def of(%Value{} = value), do: of(Value.type(value))

  def of(type) do
    cond do
      Type.shaped?(type) ->
        {:tensor, Type.shape(type)}

      Beaver.MLIR.equal?(type, Dialect.open()) ->
        :open

      true ->
        types = Enum.map(Dialect.struct_types(type), &of/1)
        {:struct, Dialect.struct_name(type), Enum.zip(Dialect.struct_fields(type), types)}
    end
  end

  @doc "The type that a term stands for, deferred."
  @spec build(t()) :: Type.like()
  def build(:open), do: Dialect.open()
  def build({:tensor, shape}), do: Type.ranked_tensor!(shape, Type.f64())

  def build({:struct, name, fields}) do
    {names, types} = Enum.unzip(fields)
    Dialect.struct(name, names, Enum.map(types, &build/1))
  end

  @doc "The type of a `toy.func`'s result."
  @spec result_of(Operation.t()) :: t()
  def result_of(function),
    do: function[:function_type] |> Attribute.value() |> Type.results() |> hd() |> of()

  @doc "The tensors in a type, depth first."
  @spec leaves(t()) :: [t()]
  def leaves({:struct, _name, fields}), do: Enum.flat_map(fields, &leaves(elem(&1, 1)))
  def leaves(tensor), do: [tensor]

  @doc "A type as messages write it."
  @spec show(t()) :: String.t()
  def show(:open), do: "an open type"
  def show({:tensor, shape}), do: "[#{Enum.join(shape, ", ")}]"
  def show({:struct, name, _fields}), do: "struct `#{name}`"
end
