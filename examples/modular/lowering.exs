defmodule Modular.Lowering do
  @moduledoc "Lowers the `mod` dialect to `arith`, on 64-bit integers."

  use Beaver
  use Beaver.Pattern

  alias Beaver.MLIR.{ConversionPatternRewriter, Operation, Type}
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Dialect.Arith

  @doc "The plan. Upstream's patterns carry the new type through calls and loops."
  @spec plan() :: Plan.t()
  def plan do
    Plan.new()
    |> Plan.add_legal_dialect("builtin")
    |> Plan.add_legal_dialect("arith")
    |> Plan.add_illegal_dialect("mod")
    |> Plan.add_conversion(&convert_type/1, version: 1)
    |> Plan.add_structural_conversions([:func, :scf])
    |> Plan.add_declared_conversion(constant(), version: 1)
    |> Plan.add_conversion_pattern(Modular.unwrap(), &forward/3, version: 1)
    |> Plan.add_conversion_pattern(Modular.wrap(), &reduce/3, version: 1)
    |> Plan.add_conversion_pattern(Modular.add(), &reduce/3, version: 1)
    |> Plan.add_conversion_pattern(Modular.sub(), &reduce/3, version: 1)
    |> Plan.add_conversion_pattern(Modular.mul(), &reduce/3, version: 1)
  end

  defpat constant() do
    {n, t} = {attribute(), type()}
    {op, _} = Modular.constant(value: n) >>> {:op, t}

    rewrite op do
      residue = attribute(from: Integer.mod(n, Modular.modulus(t)))
      replace(op, with: Arith.constant(value: residue) >>> t)
    end
  end

  defp convert_type(type) do
    if String.starts_with?(to_string(type), "!mod.int<"), do: Type.i64(), else: type
  end

  defp forward(op, [residue], rewriter) do
    ConversionPatternRewriter.replace_op(rewriter, op, residue)
  end

  # Computes the exact result, and takes its remainder.
  defp reduce(op, operands, rewriter) do
    modulus = op |> Operation.result(0) |> MLIR.Value.type() |> Modular.modulus()

    mlir ip: rewriter, loc: op do
      m = Arith.constant(value: Attribute.integer(Type.i64(), modulus)) >>> Type.i64()

      exact =
        case {Operation.name(op), operands} do
          {"mod.wrap", [value]} -> value
          {"mod.add", [a, b]} -> Arith.addi(a, b) >>> Type.i64()
          {"mod.sub", [a, b]} -> Arith.subi(Arith.addi(a, m) >>> Type.i64(), b) >>> Type.i64()
          {"mod.mul", [a, b]} -> Arith.muli(a, b) >>> Type.i64()
        end

      ConversionPatternRewriter.replace_op(rewriter, op, Arith.remui(exact, m) >>> Type.i64())
    end
  end
end
