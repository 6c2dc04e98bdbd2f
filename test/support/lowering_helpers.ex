defmodule Zirium.LoweringHelpers do
  @moduledoc false
  # A small unregistered dialect `t`, and pieces of plans for it.

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{RewriterBase, Type}
  alias Beaver.MLIR.Conversion.Plan

  def doubling do
    """
    func.func @f(%x: i32) -> i32 {
      %y = "t.double"(%x) : (i32) -> i32
      %z = "t.double"(%y) : (i32) -> i32
      return %z : i32
    }
    """
  end

  @doc "Upstream is legal and `t` is not."
  def base_plan(opts \\ []) do
    ~w(builtin func arith cf scf)
    |> Enum.reduce(Plan.new(opts), &Plan.add_legal_dialect(&2, &1))
    |> Plan.add_illegal_dialect("t")
  end

  def double(op, [x], rewriter) do
    sum = insert(rewriter, "arith.addi", [x, x], MLIR.Value.type(x))
    RewriterBase.replace_op(rewriter, op, sum)
  end

  @doc "A conversion of one type to `to`, which declines all others."
  def converting(from, to) do
    fn type -> if "#{type}" == from, do: to, else: :declined end
  end

  @doc "Keeps every type but `!t.pair`, which becomes two integers."
  def with_pairs(plan) do
    plan
    |> Plan.add_conversion(& &1)
    |> Plan.add_1_to_n_conversion(converting("!t.pair", [Type.i32(), Type.i32()]))
    |> Plan.add_conversion_pattern("t.pack", fn op, values, rewriter ->
      MLIR.ConversionPatternRewriter.replace_op_with_multiple(rewriter, op, [values])
    end)
    |> Plan.add_conversion_pattern(
      "t.minus",
      fn op, [[first, second]], rewriter ->
        RewriterBase.replace_op(
          rewriter,
          op,
          insert(rewriter, "arith.subi", [first, second], :infer)
        )
      end,
      one_to_n: true
    )
  end

  def execute(module, name, arguments) do
    pipeline = "convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"
    lowered = module |> Beaver.Composer.append(pipeline) |> Beaver.Composer.run!()

    {:ok, result} =
      MLIR.ExecutionEngine.call(MLIR.ExecutionEngine.create!(lowered), name, arguments)

    result
  end
end
