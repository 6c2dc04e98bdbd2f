defmodule StableHLO.Rule do
  @moduledoc """
  What the dialect's verifiers and shape rules are written with.

  A rule gets an op's parts by name, with types for its values, and stops at the first `demand/2`
  that is not met.
  """

  alias Beaver.MLIR.{Operation, Type, Value}

  @type shape :: [non_neg_integer()]

  @doc "Makes a verifier of a rule."
  @spec check((map() -> term())) :: (Operation.t() -> :ok | {:error, String.t()})
  def check(rule) do
    fn op ->
      parts = Map.new(Beaver.Slang.fields(op), fn {name, part} -> {name, typed(part)} end)
      with {:ok, _anything} <- infer(rule).(parts), do: :ok
    end
  end

  defp typed(%Value{} = value), do: Value.type(value)
  defp typed(parts) when is_list(parts), do: Enum.map(parts, &typed/1)
  defp typed(other), do: other

  @doc "Makes result inference of a rule that gives types."
  @spec infer((map() -> types)) :: (map() -> {:ok, types} | {:error, String.t()}) when types: var
  def infer(rule) do
    fn parts ->
      try do
        {:ok, rule.(parts)}
      catch
        {__MODULE__, problem} -> {:error, problem}
      end
    end
  end

  @doc "Ends the rule with this message, unless the condition holds."
  @spec demand(as_boolean(term()), String.t()) :: :ok
  def demand(holds, problem), do: if(holds, do: :ok, else: throw({__MODULE__, problem}))

  @doc "Demands that these are distinct dimensions of a tensor of this rank."
  @spec dimensions([integer()], non_neg_integer(), String.t()) :: :ok
  def dimensions(list, rank, name) do
    demand(
      Enum.all?(list, &(&1 in 0..(rank - 1)//1)) and Enum.uniq(list) == list,
      "#{name} must be distinct dimensions below #{rank}, got #{show(list)}"
    )
  end

  @doc "Demands that each of the named lists has this many items."
  @spec lengths(keyword(list()), non_neg_integer()) :: :ok
  def lengths(lists, count) do
    Enum.each(lists, fn {name, list} ->
      demand(length(list) == count, "#{name} must have #{count} item(s), got #{length(list)}")
    end)
  end

  @doc "The shape that all of these have."
  @spec common_shape([Type.t()], String.t()) :: shape()
  def common_shape(types, name) do
    shapes = types |> Enum.map(&shape/1) |> Enum.uniq()
    demand(length(shapes) == 1, "#{name} must be one or more tensors of one shape")
    hd(shapes)
  end

  @doc "The shape of a tensor type."
  @spec shape(Type.t()) :: shape()
  def shape(type) do
    demand(Type.static_shape?(type), "needs static shapes, got #{type}")
    Type.shape(type)
  end

  @doc "The rank of a tensor type."
  @spec rank(Type.t()) :: non_neg_integer()
  def rank(type), do: length(shape(type))

  @doc "The items at these positions."
  @spec pick(list(), [non_neg_integer()]) :: list()
  def pick(items, positions), do: Enum.map(positions, &Enum.at(items, &1))

  @doc "The dimensions below `rank` that are not among `taken`."
  @spec others(non_neg_integer(), [integer()]) :: [non_neg_integer()]
  def others(rank, taken), do: Enum.to_list(0..(rank - 1)//1) -- taken

  @doc "Whether results differ at most in their element types."
  @spec same_shapes?([Type.t()], [Type.t()]) :: boolean()
  def same_shapes?(left, right),
    do: Enum.map(left, &Type.shape/1) == Enum.map(right, &Type.shape/1)

  @doc "A list of numbers, for a message."
  @spec show(list()) :: String.t()
  def show(list), do: inspect(list, charlists: :as_lists)
end
