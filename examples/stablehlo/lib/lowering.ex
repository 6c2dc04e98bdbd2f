defmodule StableHLO.Lowering do
  @moduledoc "Lowers StableHLO to upstream's dialects, and those to buffers."

  use Beaver

  alias Beaver.MLIR.{Operation, RewriterBase, Type, Value}
  alias Beaver.MLIR.Conversion.Plan

  alias __MODULE__.{
    Algebra,
    Control,
    Elementwise,
    Indexing,
    Movement,
    Random,
    Reductions,
    Sorting,
    Tensor
  }

  @typedoc """
  An op's name, and the function that gives its results.

  That gets the op's parts by name, with a `Tensor` for each value, and also the `:op` and its `:operands`.
  """
  @type pattern :: {String.t(), (map() -> Tensor.t() | [Tensor.t()])}

  @doc "The plan. The module must declare what `Functions.declarations/0` lists, and its custom calls."
  @spec plan() :: Plan.t()
  def plan do
    plan =
      Plan.new(build_materializations: false, folding_mode: :never)
      |> Plan.add_conversion(&signless/1)
      |> Plan.add_structural_conversions([:func])

    plan =
      Enum.reduce(
        ~w(arith builtin complex linalg math scf tensor),
        plan,
        &Plan.add_legal_dialect(&2, &1)
      )

    for group <- [Algebra, Control, Elementwise, Indexing, Movement, Random, Reductions, Sorting],
        {name, lower} <- group.patterns(),
        reduce: plan,
        do: (plan -> Plan.add_conversion_pattern(plan, name, &rewrite(lower, &1, &2, &3)))
  end

  @doc "The passes from the plan's result to what `ExecutionEngine.create!/2` takes with `lower: true`."
  @spec bufferization() :: [String.t()]
  def bufferization do
    [
      "reconcile-unrealized-casts,canonicalize,cse,symbol-dce,linalg-fuse-elementwise-ops",
      "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops " <>
        "function-boundary-type-conversion=identity-layout-map unknown-type-conversion=identity-layout-map}",
      "convert-linalg-to-loops,buffer-deallocation-pipeline,convert-bufferization-to-memref"
    ]
  end

  defp signless(type) do
    element = Type.tensor?(type) && Type.element_type(type)

    if element && Type.integer?(element),
      do: Type.with_element_type(type, Type.i(Type.width(element))),
      else: type
  end

  defp rewrite(lower, op, converted, rewriter) do
    operands = Enum.zip_with(Operation.operands(op), converted, &Tensor.of/2)
    results = Enum.map(Operation.results(op), &Tensor.of/1)

    parts =
      Map.new(Beaver.Slang.fields(op, operands), fn {name, part} -> {name, described(part)} end)

    mlir ip: rewriter, loc: op do
      lowered =
        Beaver.Env.lend(fn ->
          if results != [] and Enum.all?(results, &(0 in &1.shape)),
            do: Enum.map(results, &Tensor.empty/1),
            else: List.wrap(lower.(Map.merge(parts, %{op: op, operands: operands})))
        end)

      RewriterBase.replace_op(rewriter, op, Enum.map(lowered, & &1.value))
    end
  end

  defp described(%Value{} = result), do: Tensor.of(result)
  defp described(parts) when is_list(parts), do: Enum.map(parts, &described/1)
  defp described(other), do: other
end
