defmodule Beaver.SSA do
  @moduledoc """
  An op that is about to be built: what `>>>` hands to the function on its left.

  A function of your own can stand there. It may change the struct, and then pass it to an op's
  function or to `evaluate/2`:

      def double(%Beaver.SSA{arguments: [x]} = ssa), do: Arith.addi(%{ssa | arguments: [x, x]})

  | Field | Holds |
  |---|---|
  | `op` | the op's full name |
  | `arguments` | the call's arguments, as `Beaver.Changeset.add_argument/2` takes them |
  | `results` | the right side of `>>>`, as a list |
  | `filler` | `nil`, or a function that runs the `do` block and gives its regions |
  | `ip`, `ctx`, `loc` | the insertion point, the context and the call site |
  | `evaluator` | `nil`, or a function of the struct that takes the place of building |
  """

  alias Beaver.DSL.Direct
  alias Beaver.MLIR
  alias Beaver.MLIR.{Operation, Value}
  alias Zirium.Runtime.Native

  defstruct [:op, :filler, :ip, :ctx, :loc, :evaluator, arguments: [], results: []]

  @type t :: %__MODULE__{
          op: String.t() | nil,
          arguments: list(),
          results: list(),
          filler: (() -> [MLIR.Region.t()]) | nil,
          ip: struct() | nil,
          ctx: MLIR.Context.t() | nil,
          loc: MLIR.Location.t() | nil,
          evaluator: (t() -> term()) | nil
        }

  @doc "Adds arguments."
  @spec put_arguments(t(), list()) :: t()
  def put_arguments(%__MODULE__{} = ssa, arguments) when is_list(arguments) do
    %{ssa | arguments: ssa.arguments ++ arguments}
  end

  @doc "Adds a result type or a list of them, `:infer`, or `{:op, types}`."
  @spec put_results(t(), term()) :: t()
  def put_results(%__MODULE__{} = ssa, types) when is_list(types),
    do: %{ssa | results: ssa.results ++ types}

  def put_results(ssa, type), do: put_results(ssa, [type])

  @doc "Sets the insertion point: a block or a rewriter."
  @spec put_ip(t(), struct()) :: t()
  def put_ip(%__MODULE__{} = ssa, ip), do: %{ssa | ip: ip}

  @doc "Sets the context."
  @spec put_ctx(t(), MLIR.Context.t()) :: t()
  def put_ctx(%__MODULE__{} = ssa, ctx), do: %{ssa | ctx: ctx}

  @doc "Sets the location."
  @spec put_location(t(), MLIR.Location.t()) :: t()
  def put_location(%__MODULE__{} = ssa, location), do: %{ssa | loc: location}

  @doc """
  Builds and inserts the op of this name.

  Gives the op if it has no results, its result if it has one, and otherwise a list of them. For
  `{:op, types}` it gives `{op, results}`, where the results are a list if `types` is.
  """
  @spec evaluate(t(), String.t()) :: term()
  def evaluate(
        %__MODULE__{evaluator: nil, filler: nil, ctx: %_{}, loc: %MLIR.Location{}} = ssa,
        name
      )
      when is_binary(name),
      do:
        Direct.build(ssa.ip, ssa.loc, ssa.ctx, name, ssa.arguments, ssa.results, nil) ||
          by_changeset(ssa, name)

  def evaluate(%__MODULE__{evaluator: nil} = ssa, name), do: by_changeset(ssa, name)

  def evaluate(%__MODULE__{evaluator: evaluator} = ssa, name), do: evaluator.(%{ssa | op: name})

  def evaluate(other, name) do
    raise ArgumentError,
          "#{name} is built with `>>>` and its result types, inside `mlir do`; got: #{inspect(other)}"
  end

  @doc """
  Builds the op whose name is the first argument, for when that is data.

      Beaver.SSA.op("arith.addi", a, b) >>> :infer
  """
  @spec op(t()) :: term()
  def op(%__MODULE__{arguments: [name | rest]} = ssa) when is_binary(name),
    do: evaluate(%{ssa | arguments: rest}, name)

  def op(other),
    do:
      evaluate(
        with(%__MODULE__{arguments: given} <- other, do: given),
        "an op whose name is given first"
      )

  @doc false
  @spec result_types(t()) :: list()
  def result_types(%__MODULE__{results: [{:op, types}]}), do: List.wrap(types)
  def result_types(%__MODULE__{results: types}), do: types

  @doc false
  @spec shape_results(t(), term(), [Value.t()]) :: term()
  def shape_results(ssa, op, values) do
    case ssa.results do
      [{:op, types}] when is_list(types) -> {op, values}
      [{:op, _type}] -> {op, unwrap(values)}
      _types when values == [] -> op
      _types -> unwrap(values)
    end
  end

  defp by_changeset(ssa, name) do
    op = Operation.create(%{ssa | op: name, results: result_types(ssa)})
    shape_results(ssa, op, Native.op_list(op, :results))
  end

  defp unwrap([value]), do: value
  defp unwrap(values), do: values
end
