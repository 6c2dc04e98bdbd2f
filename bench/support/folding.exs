defmodule Bench.Calc do
  @moduledoc "Integer ops that fold and canonicalize as `arith`'s do, in Elixir."
  use Beaver
  use Beaver.Slang, name: "calc"

  alias Beaver.MLIR.{Attribute, Operation, RewriterBase, Value}

  defop constant(),
    attributes: [value: typed(Type.i32())],
    results: [Type.i32()],
    traits: [:pure, :constant_like]

  defop muli(Type.i32(), Type.i32()), results: [Type.i32()], traits: [:pure]

  defop addi(lhs = Type.i32(), rhs = Type.i32()),
    results: [Type.i32()],
    traits: [:pure],
    fold: &fold/2,
    fold_when: {:constant, :rhs},
    canonicalize: &merge_constants/2

  defop eager(Type.i32(), Type.i32()), results: [Type.i32()], traits: [:pure], fold: &fold/2

  defop choosy(Type.i32(), Type.i32()),
    results: [Type.i32()],
    traits: [:pure],
    fold: &fold/2,
    fold_when: :any_constant

  defp fold(_op, [_left, nil]), do: :no_match

  defp fold(op, [nil, right]),
    do: if(Attribute.value(right) == 0, do: addi_lhs(op), else: :no_match)

  defp fold(_op, [left, right]), do: sum(left, right)

  # (x + a) + b becomes x + (a + b).
  defp merge_constants(op, rewriter) do
    with {:ok, inner} <- defined_by(addi_lhs(op), addi()),
         {:ok, first} <- defined_by(addi_rhs(inner), constant()),
         {:ok, second} <- defined_by(addi_rhs(op), constant()) do
      mlir ip: rewriter do
        both = constant(value: sum(first[:value], second[:value])) >>> :infer
        RewriterBase.replace_op(rewriter, op, addi(addi_lhs(inner), both) >>> :infer)
      end
    else
      _other -> :no_match
    end
  end

  defp defined_by(value, name),
    do: with({:ok, op} <- Value.owner(value), ^name <- Operation.name(op), do: {:ok, op})

  defp sum(left, right),
    do: Attribute.integer(Attribute.type_of(left), Attribute.value(left) + Attribute.value(right))
end

defmodule Bench.Folding do
  @moduledoc "`canonicalize` with folders and patterns in Elixir."

  import Bench.Measure

  @functions 100
  @repeats 3

  @spec measure() :: [Bench.Rows.row()]
  def measure do
    [plain, eager, choosy] =
      for op <- ~w(muli eager choosy), do: samples(chain(op), %{"calc.#{op}" => 1000})

    [ours, theirs] =
      for dialect <- ~w(calc arith),
          do: samples(foldable(dialect), %{"#{dialect}.addi" => 125, "#{dialect}.muli" => 125})

    [
      {"A folder that declines, over no folder", eager, plain, {:at_most, 3}},
      {"The same with fold_when", choosy, plain, {:at_most, 3}},
      {"Folders and patterns that apply, over upstream's", ours, theirs, {:at_most, 5}}
    ]
  end

  # `counts` is what each function must be left with.
  defp samples(source, counts) do
    check =
      &Enum.all?(counts, fn {name, count} ->
        length(:binary.matches(&1, name)) == count * @functions
      end)

    work = &(&1 |> Beaver.Composer.append("canonicalize") |> Beaver.Composer.run!())
    for _ <- 1..@repeats, do: on_module(source, work, check, context([Bench.Calc]))
  end

  defp chain(op), do: functions(1000, &binary("%v#{&1}", "calc.#{op}", "%v#{&1 - 1}", "%v0"))

  # Of each seven ops two fold and one is rewritten.
  defp foldable(dialect) do
    constant = &~s|  #{&1} = "#{dialect}.constant"() {value = #{&2} : i32} : () -> i32\n|

    functions(125, fn n ->
      [
        constant.("%k#{n}", n),
        constant.("%z#{n}", 0),
        binary("%s#{n}", "#{dialect}.addi", "%k#{n}", "%k#{n}"),
        binary("%a#{n}", "#{dialect}.addi", "%v#{n - 1}", "%z#{n}"),
        binary("%b#{n}", "#{dialect}.addi", "%a#{n}", "%k#{n}"),
        binary("%c#{n}", "#{dialect}.addi", "%b#{n}", "%s#{n}"),
        binary("%v#{n}", "#{dialect}.muli", "%c#{n}", "%c#{n}")
      ]
    end)
  end

  defp binary(name, op, left, right),
    do: ~s|  #{name} = "#{op}"(#{left}, #{right}) : (i32, i32) -> i32\n|

  defp functions(count, step) do
    for index <- 1..@functions, into: "" do
      "func.func @f#{index}(%v0: i32) -> i32 {\n#{Enum.map(1..count, step)}  return %v#{count} : i32\n}\n"
    end
  end
end
