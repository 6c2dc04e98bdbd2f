defmodule Toy.Lowering.Loops do
  @moduledoc """
  Turns tensors into memrefs, and the ops on them into loops that fill a new memref.

  Nothing writes to a memref once it is filled, so literals and reshapes need no copy.
  """

  use Beaver

  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.{ConversionPatternRewriter, Operation, SymbolTable, Type, Value}
  alias Beaver.MLIR.Dialect.{Arith, MemRef, SCF}
  alias Toy.Dialect

  import ConversionPatternRewriter, only: [replace_op: 3, with_insertion_point: 3]

  @doc "Lowers a module that has no structs, in place."
  @spec run!(MLIR.Module.t()) :: MLIR.Module.t()
  def run!(module), do: Plan.run!(plan(), module)

  defp plan do
    ~w(builtin arith memref scf)
    |> Enum.reduce(Plan.new(folding_mode: :never), &Plan.add_legal_dialect(&2, &1))
    |> Plan.add_illegal_dialect("toy")
    |> Plan.add_conversion(&memref/1)
    |> Plan.add_structural_conversions([:func])
    |> Plan.add_conversion_pattern(Dialect.constant(), &constant/3)
    |> Plan.add_conversion_pattern(Dialect.add(), elementwise(&Arith.addf/1))
    |> Plan.add_conversion_pattern(Dialect.sub(), elementwise(&Arith.subf/1))
    |> Plan.add_conversion_pattern(Dialect.mul(), elementwise(&Arith.mulf/1))
    |> Plan.add_conversion_pattern(Dialect.matmul(), &matmul/3)
    |> Plan.add_conversion_pattern(Dialect.transpose(), &transpose/3)
    |> Plan.add_conversion_pattern(Dialect.reshape(), &reshape/3)
  end

  defp memref(type), do: Type.memref!(Type.shape(type), Type.element_type(type))

  defp constant(op, [], rewriter) do
    mlir ip: rewriter, loc: op do
      value = Dialect.constant_value(op)
      digest = value |> to_string() |> :erlang.md5() |> Base.encode16(case: :lower)
      name = "literal.#{digest}"

      if SymbolTable.lookup(op, name) == nil do
        with_insertion_point(rewriter, {:before, Operation.parent(op)}, fn ->
          MemRef.global(
            sym_name: name,
            sym_visibility: :private,
            type: result_type(op),
            initial_value: value,
            constant: true
          ) >>> []
        end)
      end

      global = MemRef.get_global(name: name) >>> result_type(op)
      replace_op(rewriter, op, global)
    end
  end

  defp reshape(op, [input], rewriter) do
    mlir ip: rewriter, loc: op do
      shape = Type.shape(result_type(op))
      strides = for axis <- 1..length(shape)//1, do: Enum.product(Enum.drop(shape, axis))

      view =
        MemRef.reinterpret_cast(
          source: input,
          static_offsets: [0],
          static_sizes: shape,
          static_strides: strides
        ) >>> result_type(op)

      replace_op(rewriter, op, view)
    end
  end

  defp elementwise(combine) do
    fn op, [left, right], rewriter ->
      tabulate(op, rewriter, fn at, indices ->
        mlir at do
          combine.(load(at, left, indices), load(at, right, indices)) >>> Type.f64()
        end
      end)
    end
  end

  defp transpose(op, [input], rewriter),
    do: tabulate(op, rewriter, &load(&1, input, Enum.reverse(&2)))

  defp matmul(op, [left, right], rewriter) do
    [_rows, inner] = Type.shape(Value.type(left))

    tabulate(op, rewriter, fn at, [row, column] ->
      mlir at do
        zero = Arith.constant(value: ~a{0.0}f64) >>> :infer

        loop(at, inner, [zero], fn at, k, [sum] ->
          mlir at do
            product =
              Arith.mulf(load(at, left, [row, k]), load(at, right, [k, column])) >>> :infer

            [Arith.addf(sum, product) >>> :infer]
          end
        end)
      end
    end)
  end

  # Replaces `op` with a new memref, each of whose elements is built by `element`.
  # Here and below, `at` holds the options of `mlir`: where ops go, and their location.
  defp tabulate(op, rewriter, element) do
    at = [ip: rewriter, loc: Operation.location(op)]

    mlir at do
      output = MemRef.alloc(dynamic_sizes: []) >>> result_type(op)

      nest(at, Type.shape(result_type(op)), [], fn at, indices ->
        mlir(at, do: MemRef.store(element.(at, indices), output, indices) >>> [])
      end)

      replace_op(rewriter, op, output)
    end
  end

  defp nest(at, [], indices, body), do: body.(at, indices)

  defp nest(at, [size | inner], indices, body) do
    loop(at, size, [], fn at, index, [] ->
      nest(at, inner, indices ++ [index], body)
      []
    end)
  end

  # Counts up to `size`. `body` gets the values that it gave the time before, or `initial`.
  defp loop(at, size, initial, body) do
    mlir at do
      bounds = for n <- [0, size, 1], do: Arith.constant(value: Attribute.index(n)) >>> :infer
      types = Enum.map(initial, &Value.type/1)

      SCF.for bounds, initial do
        region do
          block step(index >>> Type.index(), carried >>> types) do
            SCF.yield(body.(Keyword.put(at, :ip, Beaver.Env.ip()), index, carried)) >>> []
          end
        end
      end >>> types
    end
  end

  # A scalar stands for every element.
  defp load(at, memref, indices) do
    indices = if Type.rank(Value.type(memref)) == 0, do: [], else: indices
    mlir(at, do: MemRef.load(memref, indices) >>> Type.f64())
  end

  defp result_type(op), do: op |> Operation.result(0) |> Value.type() |> memref()
end
