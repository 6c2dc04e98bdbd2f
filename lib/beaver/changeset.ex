defmodule Beaver.Changeset do
  @moduledoc """
  The parts of an op that does not exist yet. `Beaver.MLIR.Operation.create/1` makes it.

  Give `name`, and at least one of `context` and `location`.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, Block, Location, Region, Type, Value}

  defstruct [
    :name,
    :context,
    :location,
    operands: [],
    results: [],
    attributes: [],
    successors: [],
    regions: []
  ]

  @type t :: %__MODULE__{
          name: String.t() | nil,
          context: MLIR.Context.t() | nil,
          location: Beaver.Deferred.t(Location.t()) | nil,
          operands: [Value.t() | {atom(), Value.t() | [Value.t()]}],
          results: [term()] | :infer,
          attributes: [{atom() | String.t(), term()}],
          successors: [Block.t()],
          regions: [Region.t() | (() -> Region.t() | [Region.t()])]
        }

  defguardp is_handle(term, kind) when is_map(term) and :erlang.map_get(:__struct__, term) == kind

  defguardp is_deferred(term)
            when is_function(term, 1) or (tuple_size(term) == 4 and elem(term, 0) == :parametric)

  @doc """
  Adds a result's type, or a list of them. A type may be deferred, or from a Slang dialect.

  `:infer` has the op work all of them out.
  """
  @spec add_result(t(), term()) :: t()
  def add_result(%__MODULE__{results: []} = changeset, %{__struct__: Type} = type) do
    %{changeset | results: [type]}
  end

  def add_result(%__MODULE__{results: results} = changeset, type)
      when is_list(results) and (is_handle(type, Type) or is_deferred(type)) do
    %{changeset | results: results ++ [type]}
  end

  def add_result(changeset, []), do: changeset

  def add_result(%__MODULE__{results: results} = changeset, [%{__struct__: Type} | _] = list)
      when is_list(results) do
    {types, rest} = Enum.split_while(list, &is_handle(&1, Type))
    add_result(%{changeset | results: append(results, types)}, rest)
  end

  def add_result(changeset, [type | rest]), do: changeset |> add_result(type) |> add_result(rest)
  def add_result(%__MODULE__{results: []} = changeset, :infer), do: %{changeset | results: :infer}

  def add_result(changeset, {:ok, type}) when is_handle(type, Type),
    do: add_result(changeset, type)

  def add_result(%__MODULE__{results: results}, type) when results == :infer or type == :infer do
    raise ArgumentError, "an op's result types are either all given or all inferred"
  end

  def add_result(%__MODULE__{}, other) do
    raise ArgumentError, "expected a result type or :infer, got: #{inspect(other)}"
  end

  @doc """
  Adds one of these, or a list of them:

  | Argument | Adds |
  |---|---|
  | a value, or a walker of values | operands |
  | `name: value_or_values` | the operands of that name, in the op's declared order |
  | `name: attribute` | an attribute: also a type, a deferred one of either, or text to parse |
  | `name: plain_value` | an attribute whose type the op fixes: a number, boolean, atom, string or list |
  | a block, or `{block, values}` | a successor, and operands for it |
  | a region, or a function of no arguments that gives regions | regions |
  | `loc: location`, or a location | the op's location |
  | `operand_segment_sizes: :infer` | the sizes of its operand groups |

  A name may be in snake case. Named operands cannot be mixed with unnamed ones.
  """
  @spec add_argument(t(), term()) :: t()
  def add_argument(%__MODULE__{} = changeset, []), do: changeset

  def add_argument(changeset, [%{__struct__: Value} | _] = list) do
    add_values(changeset, list, [])
  end

  def add_argument(%{attributes: attributes} = changeset, [{name, %{__struct__: Attribute}} = it])
      when is_atom(name) and name != :loc do
    %{changeset | attributes: append(attributes, [it])}
  end

  def add_argument(changeset, [argument | rest]) do
    changeset |> add_argument(argument) |> add_argument(rest)
  end

  def add_argument(changeset, value) when is_handle(value, Value) do
    %{changeset | operands: changeset.operands ++ [value]}
  end

  def add_argument(changeset, {:loc, location})
      when is_handle(location, Location) or is_function(location, 1) do
    %{changeset | location: location}
  end

  def add_argument(changeset, {name, value}) when is_atom(name) or is_binary(name) do
    add_named(changeset, name, value)
  end

  def add_argument(changeset, {block, values}) when is_handle(block, Block) do
    changeset |> add_argument(block) |> add_argument(operand_list!(values, {block, values}))
  end

  def add_argument(changeset, block) when is_handle(block, Block) do
    %{changeset | successors: changeset.successors ++ [block]}
  end

  def add_argument(changeset, region) when is_handle(region, Region) or is_function(region, 0) do
    %{changeset | regions: changeset.regions ++ [region]}
  end

  def add_argument(changeset, location) when is_handle(location, Location) do
    %{changeset | location: location}
  end

  def add_argument(changeset, walker) when is_handle(walker, Beaver.Walker) do
    add_argument(changeset, Enum.to_list(walker))
  end

  def add_argument(changeset, {identifier, attribute})
      when is_handle(identifier, MLIR.Identifier) do
    add_named(changeset, identifier.name, attribute)
  end

  def add_argument(%__MODULE__{}, other), do: refuse(other)

  defp add_values(changeset, [%{__struct__: Value} = value | rest], values) do
    add_values(changeset, rest, [value | values])
  end

  defp add_values(%{operands: operands} = changeset, rest, values) do
    add_argument(%{changeset | operands: append(operands, :lists.reverse(values))}, rest)
  end

  # Every new op passes through here, and `++` is a call into the VM.
  defp append([], items), do: items
  defp append(list, items), do: list ++ items

  defp add_named(changeset, :operandSegmentSizes, :infer),
    do: add_named(changeset, :operand_segment_sizes, :infer)

  defp add_named(changeset, name, attribute)
       when is_handle(attribute, Attribute) or is_handle(attribute, Type) or is_binary(attribute) or
              (name == :operand_segment_sizes and attribute == :infer) or is_deferred(attribute) do
    %{changeset | attributes: changeset.attributes ++ [{name, attribute}]}
  end

  defp add_named(changeset, name, values) do
    if plain?(values) do
      %{changeset | attributes: changeset.attributes ++ [{name, values}]}
    else
      named = {name, operand_list!(values, {name, values})}
      %{changeset | operands: changeset.operands ++ [named]}
    end
  end

  defp plain?([first | _]), do: not is_struct(first, Value)

  defp plain?(value),
    do: is_number(value) or is_atom(value) or (is_map(value) and not is_struct(value))

  defp operand_list!(walker, argument) when is_handle(walker, Beaver.Walker) do
    operand_list!(Enum.to_list(walker), argument)
  end

  defp operand_list!(values, argument) do
    list = if is_list(values), do: values, else: [values]
    if Enum.all?(list, &is_handle(&1, Value)), do: list, else: refuse(argument)
  end

  @spec refuse(term()) :: no_return()
  defp refuse(argument) do
    raise ArgumentError,
          "invalid argument for an op: #{inspect(argument)}; expected a value, a block, " <>
            "a region, or a name with an attribute or with values"
  end
end
