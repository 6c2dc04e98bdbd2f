defmodule Bench.Plans do
  @moduledoc "The lowerings that are timed. `baseline.cpp` has the same ones."

  use Beaver

  import Beaver.Pattern

  alias Beaver.Changeset
  alias Beaver.MLIR.{Attribute, ConversionPatternRewriter, Operation, RewriterBase, Type}
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Dialect.{Arith, SCF}

  @doc "The plan of that name."
  @spec get(:callback | :interpreted | :changesets | :defpat | :rename | :mixed | :declared) ::
          Plan.t()
  def get(:callback), do: Plan.add_conversion_pattern(flat(), "tally.next", &add_one/3)
  def get(:interpreted), do: Plan.add_conversion_pattern(flat(), "tally.next", typed_in())
  def get(:changesets), do: Plan.add_conversion_pattern(flat(), "tally.next", &add_one_by_hand/3)
  def get(:defpat), do: Plan.add_pattern(flat(), add_one_in_pdl())
  def get(:rename), do: Plan.add_rename(flat(), "tally.sum", "arith.addi")

  def get(:mixed) do
    mixed()
    |> Plan.add_conversion_pattern("mix.const", &constant/3)
    |> Plan.add_conversion_pattern("mix.add", &binary(&1, &2, &3, :add))
    |> Plan.add_conversion_pattern("mix.mul", &binary(&1, &2, &3, :mul))
    |> Plan.add_conversion_pattern("mix.repeat", &repeat/3)
    |> Plan.add_conversion_pattern("mix.yield", &yield/3)
  end

  def get(:declared) do
    [constant_in_pdl(), add_in_pdl(), mul_in_pdl(), repeat_in_pdl(), yield_in_pdl()]
    |> Enum.reduce(mixed(), &Plan.add_declared_conversion(&2, &1))
  end

  defp mixed do
    base(~w(builtin arith scf), "mix")
    |> Plan.add_conversion(&if(to_string(&1) =~ "!mix.num", do: Type.i64(), else: &1))
    |> Plan.add_structural_conversions([:func])
  end

  defp flat, do: Plan.add_conversion(base(~w(builtin func arith), "tally"), & &1)

  defp base(legal, illegal) do
    legal
    |> Enum.reduce(Plan.new(folding_mode: :after_patterns), &Plan.add_legal_dialect(&2, &1))
    |> Plan.add_illegal_dialect(illegal)
  end

  # As the README writes a pattern.
  defp add_one(op, [count], rewriter) do
    mlir ip: rewriter do
      one = Arith.constant(value: Attribute.integer(MLIR.Value.type(count), 1)) >>> :infer
      RewriterBase.replace_op(rewriter, op, Arith.addi(count, one) >>> :infer)
    end
  end

  # The same, as IEx or a notebook runs a function that is outside a module.
  defp typed_in do
    source = """
    fn op, [count], rewriter ->
      mlir ip: rewriter do
        one = Arith.constant(value: Attribute.integer(MLIR.Value.type(count), 1)) >>> :infer
        RewriterBase.replace_op(rewriter, op, Arith.addi(count, one) >>> :infer)
      end
    end
    """

    elem(Code.eval_string(source, [], __ENV__), 0)
  end

  # The long way round, with changesets and an explicit insertion point: twelve library calls.
  defp add_one_by_hand(op, [count], conversion) do
    blank = %Changeset{context: MLIR.context(op), location: Operation.location(op)}
    type = MLIR.Value.type(count)
    unit = make(blank, "arith.constant", [value: Attribute.integer(type, 1)], type)
    total = make(blank, "arith.addi", [count, Operation.result(unit, 0)], type)

    rewriter = ConversionPatternRewriter.as_base(conversion)
    RewriterBase.set_insertion_point_before(rewriter, op)
    RewriterBase.insert(rewriter, unit)
    RewriterBase.insert(rewriter, total)
    ConversionPatternRewriter.replace_op(conversion, op, total)
  end

  defp make(blank, name, arguments, type) do
    changeset = Changeset.add_argument(%{blank | name: name}, arguments)
    Operation.create(Changeset.add_result(changeset, type))
  end

  defpat add_one_in_pdl() do
    count = value()
    {next, _} = Bench.Tally.next(count) >>> {:op, Type.i32()}

    rewrite next do
      unit = Arith.constant(value: Attribute.integer(Type.i32(), 1)) >>> Type.i32()
      replace(next, with: Arith.addi(count, unit) >>> Type.i32())
    end
  end

  defpat constant_in_pdl() do
    {n, t} = {attribute(), type()}
    {op, _} = Bench.Mix.const(value: n) >>> {:op, t}

    rewrite op when n >= 0 do
      replace(op, with: Arith.constant(value: n) >>> t)
    end
  end

  defpat add_in_pdl() do
    {lhs, rhs, t} = {value(), value(), type()}
    {op, _} = Bench.Mix.add(lhs, rhs) >>> {:op, t}
    rewrite op, do: replace(op, with: Arith.addi(lhs, rhs) >>> t)
  end

  defpat mul_in_pdl() do
    {lhs, rhs, t} = {value(), value(), type()}
    {op, _} = Bench.Mix.mul(lhs, rhs) >>> {:op, t}
    rewrite op, do: replace(op, with: Arith.muli(lhs, rhs) >>> t)
  end

  defpat repeat_in_pdl() do
    {times, start, t} = {value(), value(), type()}
    {op, _} = Bench.Mix.repeat(times, start) >>> {:op, t}

    rewrite op do
      [zero, one] = for n <- 0..1, do: Arith.constant(value: Attribute.index(n)) >>> Type.index()
      replace(op, with: SCF.for(zero, times, one, start, regions: op) >>> t)
    end
  end

  defpat yield_in_pdl() do
    next = value()
    {op, _} = Bench.Mix.yield(next) >>> {:op, []}

    rewrite op do
      {new, _} = SCF.yield(next) >>> {:op, []}
      replace(op, with: new)
    end
  end

  defp constant(op, [], rewriter) do
    mlir ip: rewriter do
      RewriterBase.replace_op(rewriter, op, Arith.constant(value: op[:value]) >>> :infer)
    end
  end

  defp binary(op, [lhs, rhs], rewriter, kind) do
    mlir ip: rewriter do
      value =
        if kind == :add,
          do: Arith.addi(lhs, rhs) >>> :infer,
          else: Arith.muli(lhs, rhs) >>> :infer

      RewriterBase.replace_op(rewriter, op, value)
    end
  end

  defp repeat(op, [times, start], rewriter) do
    mlir ip: rewriter do
      index = MLIR.Value.type(times)

      [zero, one] =
        for n <- 0..1, do: Arith.constant(value: Attribute.integer(index, n)) >>> :infer

      body = MLIR.Region.create(MLIR.context(op))
      last = SCF.for(zero, times, one, start, body) >>> MLIR.Value.type(start)
      RewriterBase.inline_region_before(rewriter, Operation.region(op, 0), body)
      ConversionPatternRewriter.convert_region_types(rewriter, body)
      RewriterBase.replace_op(rewriter, op, last)
    end
  end

  defp yield(op, [next], rewriter) do
    mlir ip: rewriter do
      RewriterBase.replace_op(rewriter, op, SCF.yield(next) >>> [])
    end
  end
end
