defmodule Beaver.MLIR.IRDL.TableGen.Tree do
  @moduledoc false
  # A constraint as a tree, with the kinds that the native schema has, and two more. `:cpp` holds
  # code that cannot run, above a part that accepts at least as much. All the `:variable`s of one
  # name match the same value.

  @type t :: {atom(), term(), [t()]}

  @typedoc "The nodes so far, latest first, each with its tree; their count; the variables' ids."
  @type graph :: {[{{atom(), term(), [id()]}, t()}], non_neg_integer(), %{term() => id()}}
  @type id :: non_neg_integer()

  @any {:any, nil, []}
  @integer {:base_name, "#builtin.integer", []}

  @spec any() :: t()
  def any, do: @any

  @spec type(String.t()) :: t()
  def type(text), do: {:type, text, []}

  @spec attribute(String.t()) :: t()
  def attribute(text), do: {:attribute, text, []}

  @doc "Any instance of one of these."
  @spec base(String.t() | [String.t()]) :: t()
  def base(names), do: any_of(for name <- List.wrap(names), do: {:base_name, name, []})

  @spec cpp(String.t(), t()) :: t()
  def cpp(code, looser \\ @any), do: {:cpp, code, [looser]}

  @spec wrap(atom(), t()) :: t()
  def wrap(kind, part), do: {kind, nil, [part]}

  @spec any_of([t()]) :: t()
  def any_of([only]), do: only
  def any_of(parts), do: {:any_of, nil, parts}

  @spec all_of([t()]) :: t()
  def all_of(parts), do: {:all_of, nil, parts}

  @doc "As `Beaver.Slang.Plain` has it. The class is `\"integer\"` or `\"float\"`."
  @spec number(String.t(), String.t()) :: t()
  def number(class, type),
    do: wrap(:plain, all_of([base("#builtin.#{class}"), wrap(:typed, type(type))]))

  @spec boolean() :: t()
  def boolean, do: wrap(:plain, all_of([wrap(:typed, type("i1")), @integer]))

  @spec string() :: t()
  def string, do: wrap(:plain, base("#builtin.string"))

  @doc "The code in it that cannot run."
  @spec code(t()) :: [String.t()]
  def code({:cpp, code, [part]}), do: Enum.uniq([code | code(part)])
  def code({_kind, _argument, parts}), do: parts |> Enum.flat_map(&code/1) |> Enum.uniq()

  @doc "Without that code, and as short as it gets."
  @spec settle(t()) :: t()
  def settle({:cpp, _code, [part]}), do: settle(part)
  def settle({:plain, _, _} = settled), do: settled

  def settle({:any_of, _, parts}) do
    parts = parts |> Enum.map(&settle/1) |> Enum.uniq()
    if parts == [] or @any in parts, do: @any, else: any_of(parts)
  end

  def settle({:all_of, _, parts}) do
    parts = Enum.flat_map(parts, &conjuncts(settle(&1)))
    {sets, others} = parts |> Enum.uniq() |> Enum.split_with(&bases/1)

    case Enum.reject(intersect(sets) ++ plain(others), &implied?(&1, parts)) do
      [] -> @any
      [only] -> only
      parts -> all_of(parts)
    end
  end

  def settle({kind, argument, parts}), do: {kind, argument, Enum.map(parts, &settle/1)}

  @doc "The trees that must all hold."
  @spec conjuncts(t()) :: [t()]
  def conjuncts({:all_of, _, parts}), do: parts
  def conjuncts(@any), do: []
  def conjuncts(tree), do: [tree]

  @spec size(t()) :: pos_integer()
  def size({_kind, _argument, parts}), do: 1 + Enum.sum(Enum.map(parts, &size/1))

  @spec new_graph() :: graph()
  def new_graph, do: {[], 0, %{}}

  @doc "Numbers a settled tree. Equal parts stay apart, since a shared one would be a variable."
  @spec add(t(), graph()) :: {id(), graph()}
  def add({:variable, name, _}, {_, _, known} = graph) when is_map_key(known, name),
    do: {known[name], graph}

  def add({:variable, name, [tree]}, graph) do
    {id, {nodes, count, known}} = add(tree, graph)
    {id, {nodes, count, Map.put(known, name, id)}}
  end

  def add({kind, argument, parts} = tree, graph) do
    {ids, {nodes, count, known}} = Enum.map_reduce(parts, graph, &add/2)
    {count, {[{{kind, argument, ids}, tree} | nodes], count + 1, known}}
  end

  # The names, if it is no more than a choice among builtin types.
  defp bases({:base_name, "!builtin." <> _ = name, []}), do: [name]

  defp bases({:any_of, _, parts}) do
    names = Enum.map(parts, &bases/1)
    if Enum.all?(names), do: Enum.concat(names)
  end

  defp bases(_other), do: nil

  defp intersect([_, _ | _] = sets) do
    case sets |> Enum.map(&bases/1) |> Enum.reduce(&(&2 -- &2 -- &1)) do
      [] -> sets
      names -> [base(names)]
    end
  end

  defp intersect(sets), do: sets

  defp implied?({:shaped_of, _, [@any]} = shaped, parts) do
    Enum.any?(parts -- [shaped], fn part ->
      match?({:shaped_of, _, _}, part) or
        Enum.all?(bases(part) || [""], &(&1 =~ ~r/tensor|memref|vector/))
    end)
  end

  defp implied?({:base_name, "#builtin.array", _}, parts),
    do: List.keymember?(parts, :array_of, 0)

  defp implied?({:base_name, "!builtin.complex", _}, parts),
    do: List.keymember?(parts, :complex_of, 0)

  defp implied?({:base_name, "#builtin.type", _}, parts),
    do: Enum.any?(parts, &(bases(&1) != nil))

  defp implied?({:base, own, _}, parts), do: Enum.any?(parts, &match?({:parametric, ^own, _}, &1))
  defp implied?(_part, _parts), do: false

  defp plain([{:base_name, "#builtin." <> class, []}, {:typed, _, [{:type, type, []}]} | rest])
       when class in ["integer", "float"],
       do: [number(class, type) | rest]

  defp plain(parts), do: parts
end
