defmodule Beaver.MLIR.DataFlow.Lattice do
  @moduledoc false
  # An analysis as the solver sees it: its facts are numbers, and equal facts get the same one.

  alias Beaver.{MLIR, Options}
  alias Zirium.Runtime.Trace

  defstruct [:direction, :table, :transfer, :join, :unknown, :widen]

  @type t :: %__MODULE__{}

  @arities [transfer: 2, join: 2, unknown: 1, widen: 2]
  @no_fact 0
  @unknown 0
  @join 1
  @transfer 2

  @spec with_lattice(MLIR.DataFlow.analysis(), :forward | :backward, (t() -> result)) :: result
        when result: var
  def with_lattice(analysis, direction, fun) do
    table = {__MODULE__, make_ref()}
    lattice = struct!(__MODULE__, [direction: direction, table: table] ++ functions!(analysis))
    Process.put(table, {%{nil => @no_fact}, %{@no_fact => nil}})

    try do
      fun.(lattice)
    after
      Process.delete(table)
    end
  end

  @doc "The keys of the callbacks, in the order that the solver takes them."
  @spec keys() :: [non_neg_integer()]
  def keys, do: [@unknown, @join, @transfer]

  @spec answer(t(), non_neg_integer(), term()) :: term()
  def answer(lattice, @unknown, value), do: number(lattice, fact!(lattice, :unknown, [value]))

  def answer(lattice, @join, {held, incoming, widen?}) do
    [held, incoming] = facts(lattice, [held, incoming])
    joined = fact!(lattice, :join, [held, incoming])
    grows? = widen? and joined !== held
    number(lattice, if(grows?, do: fact!(lattice, :widen, [held, joined]), else: joined))
  end

  def answer(lattice, @transfer, {op, given}) do
    case Trace.apply(lattice.transfer, [op, facts(lattice, given)]) do
      :unknown ->
        nil

      derived when is_list(derived) ->
        # The solver would take the result for unreachable, and leave it out of every join.
        if lattice.direction == :forward and nil in derived, do: refuse_nil(:transfer)
        Enum.map(derived, &number(lattice, &1))

      other ->
        raise ArgumentError,
              "transfer/2 must return a list of facts or :unknown, got: #{inspect(other)}"
    end
  end

  @doc "Puts facts in place of their numbers."
  @spec spell(t(), [{subject, pos_integer()}]) :: [{subject, term()}] when subject: var
  def spell(lattice, found) do
    {_numbers, facts} = Process.get(lattice.table)
    for {subject, number} <- found, do: {subject, Map.fetch!(facts, number)}
  end

  defp facts(lattice, numbers) do
    {_numbers, facts} = Process.get(lattice.table)
    Enum.map(numbers, &Map.fetch!(facts, &1))
  end

  defp number(lattice, fact) do
    case Process.get(lattice.table) do
      {%{^fact => number}, _facts} ->
        number

      {numbers, facts} ->
        next = map_size(numbers)
        Process.put(lattice.table, {Map.put(numbers, fact, next), Map.put(facts, next, fact)})
        next
    end
  end

  defp fact!(lattice, name, arguments) do
    with nil <- Trace.apply(Map.fetch!(lattice, name), arguments), do: refuse_nil(name)
  end

  @spec refuse_nil(atom()) :: no_return()
  defp refuse_nil(name),
    do: raise(ArgumentError, "#{name}/#{@arities[name]} gave nil, which is not a fact")

  defp functions!(module) when is_atom(module) do
    if not Code.ensure_loaded?(module),
      do: raise(ArgumentError, "the analysis #{inspect(module)} is not a module")

    functions!(
      for {name, arity} <- @arities,
          function_exported?(module, name, arity),
          do: {name, Function.capture(module, name, arity)}
    )
  end

  defp functions!(given) do
    given = Options.validate!(given, for({name, _} <- @arities, do: {name, nil}), "analysis")

    for {name, arity} <- @arities,
        not (is_function(given[name], arity) or (name == :widen and given[name] == nil)),
        do: raise(ArgumentError, "an analysis needs the function #{name}/#{arity}")

    given
  end
end
