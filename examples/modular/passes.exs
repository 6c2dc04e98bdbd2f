defmodule Modular.Simplify do
  @moduledoc "Algebra on residues."

  use Beaver.MLIR.PassPipeline, name: "mod-simplify", summary: "Simplifies modular arithmetic"
  use Beaver.Pattern

  @impl true
  def passes(_options), do: [[times_one(), times_two(), constant_product()]]

  defpat times_one() do
    {x, n, t} = {value(), attribute(), type()}
    {product, _} = Modular.mul(x, Modular.constant(value: n) >>> t) >>> {:op, t}

    rewrite product when Integer.mod(n, Modular.modulus(t)) == 1 do
      replace(product, with: x)
    end
  end

  defpat times_two() do
    {x, n, t} = {value(), attribute(), type()}
    {product, _} = Modular.mul(x, Modular.constant(value: n) >>> t) >>> {:op, t}

    rewrite product when n == 2 do
      replace(product, with: Modular.add(x, x) >>> t)
    end
  end

  defpat constant_product() do
    {a, b, t} = {attribute(), attribute(), type()}
    {left, right} = {Modular.constant(value: a) >>> t, Modular.constant(value: b) >>> t}
    {product, _} = Modular.mul(left, right) >>> {:op, t}

    rewrite product do
      residue = attribute(from: Integer.mod(a * b, Modular.modulus(t)))
      replace(product, with: Modular.constant(value: residue) >>> t)
    end
  end
end

defmodule Modular.Reductions do
  @moduledoc """
  Lowering takes a remainder after every op, and a division is slow. This removes the remainders of
  numbers that upstream's range analysis shows to be below the modulus already.
  """

  use Beaver.MLIR.Pass,
    on: "func.func",
    name: "mod-drop-reductions",
    summary: "Removes remainders that change nothing",
    options: [remarks: [type: :boolean, doc: "Tell of each one"]]

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.{Analysis, Operation}

  @impl true
  def run(function, options) do
    ranges = Analysis.integer_ranges(function)

    needless =
      for op <- Operation.descendants(function, "arith.remui"),
          [%{unsigned: _..most//_}, %{unsigned: modulus.._//_}] <-
            [Enum.map(Walker.operands(op), &ranges[&1])],
          most < modulus,
          do: {op, most}

    for {op, most} <- needless do
      if options.remarks,
        do: MLIR.Diagnostic.emit(Operation.location(op), "at most #{most}", :remark)

      MLIR.Value.replace_all_uses(Operation.result(op, 0), Enum.at(Walker.operands(op), 0))
      Operation.erase(op)
    end

    options
  end
end

defmodule Modular.Compile do
  @moduledoc "The whole compiler."

  use Beaver.MLIR.PassPipeline,
    name: "mod-compile",
    summary: "Compiles the mod dialect",
    options: [
      to: [type: {:enum, [:arith, :llvm]}, default: :llvm, doc: "Where to stop"],
      optimize: [type: :boolean, default: true]
    ]

  alias Beaver.MLIR.Conversion.Plan

  @impl true
  def passes(%{to: :arith, optimize: false}), do: [Modular.Lowering.plan()]

  def passes(%{to: :arith}),
    do: [Modular.Simplify, Modular.Lowering.plan(), Modular.Reductions, "cse"]

  def passes(%{to: :llvm} = options) do
    to_llvm = Plan.add_llvm_conversions(Plan.new(), [:func, :scf, :arith])
    passes(%{options | to: :arith}) ++ [to_llvm]
  end
end
