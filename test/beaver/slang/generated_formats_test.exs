defmodule Beaver.Slang.GeneratedFormatsTest do
  # For random formats, many of them ambiguous, printing and then parsing gives the same IR.
  use ExUnit.Case, async: false

  alias Beaver.MLIR

  @seeds 1..String.to_integer(System.get_env("ZIRIUM_FORMAT_SEEDS", "60"))

  @tokens [nil, nil, nil, "`,`", "`:`", "`->`", "`by`", "`=`", "`(` `)`", "`[` `]`", "`<`"]
  @types ["i32", "i1", "(i8) -> i8", "tensor<2xf32>"]
  @attributes [
    "1",
    "-2 : i8",
    "1.5",
    "true",
    ~s("s"),
    "[1]",
    "{a}",
    "@f",
    "i32",
    "unit",
    "(i1) -> ()",
    "dense<1> : tensor<2xi8>",
    "#arith.overflow<nsw>",
    "array<i8: 1>"
  ]

  test "print, then parse, is the identity" do
    printed = Enum.flat_map(@seeds, &try_seed/1)
    custom = Enum.count(printed, &(not (&1 =~ ~s("gen.op"))))
    assert length(printed) > 4 * Enum.count(@seeds)
    assert custom > div(length(printed), 2)
  end

  defp try_seed(seed) do
    :rand.seed(:exsss, seed)
    formats = for _ <- 1..Enum.random([1, 1, 2]), do: format()

    for dialect <- compile(formats, seed), ctx = load(dialect), _ <- 1..12 do
      module = MLIR.Module.create!(program(), ctx: ctx)
      text = MLIR.to_string(module)
      context = "seed #{seed}, #{inspect(formats)}:\n#{text}"
      again = with {:ok, read} <- MLIR.Module.create(text, ctx: ctx), do: generic(read)
      assert again == generic(module), context <> inspect(again)
      text
    end
  end

  defp generic(module), do: MLIR.to_string(module, generic: true)

  defp load(dialect),
    do: tap(MLIR.Context.create(allow_unregistered: true), &Beaver.Slang.load(&1, dialect))

  defp format do
    values = Enum.shuffle(["$one", maybe_group("$some"), maybe_group("$maybe")])

    types = [
      [
        "type($one)",
        maybe_group("type($some)"),
        maybe_group("type($maybe)"),
        maybe_group("type($out)")
      ]
    ]

    others = [
      "$needed",
      group("$extra"),
      "(`flag` $flag^)?",
      maybe_group("$body"),
      Enum.random(["attr-dict", "attr-dict-with-keyword"])
    ]

    (values ++ List.flatten(types))
    |> interleave(others)
    |> Enum.map_join(" ", &"#{Enum.random(@tokens)} #{&1}")
  end

  defp interleave(ordered, others),
    do: Enum.reduce(others, ordered, &List.insert_at(&2, Enum.random(0..length(&2)), &1))

  defp maybe_group(element), do: Enum.random([element, group(element)])
  defp group(element), do: "(#{Enum.random(@tokens)} #{element}^)?"

  defp compile(formats, seed) do
    source = """
    defmodule #{inspect(__MODULE__)}.Seed#{seed} do
      use Beaver.Slang, name: "gen"

      defop op(one = any(), some = variadic(any(), mixed: true), maybe = optional(any())),
        results: [out: variadic(any(), mixed: true)],
        attributes: [needed: any(), extra: optional(any()), flag: optional(base("#builtin.unit"))],
        regions: [body: :any],
        format: #{inspect(formats)}
    end
    """

    # Some are ambiguous, and say so.
    {modules, _warnings} =
      ExUnit.CaptureIO.with_io(:stderr, fn -> Code.compile_string(source) end)

    Keyword.keys(modules)
  rescue
    error in ArgumentError ->
      assert error.message =~ "the operands before would take this one"
      []
  end

  defp program do
    [some, maybe, out] = Enum.map([0..2, 0..1, 0..2], &Enum.random/1)
    types = fn count -> for _ <- 1..count//1, do: Enum.random(@types) end
    inputs = types.(1 + some + maybe)
    names = Enum.map_join(0..(length(inputs) - 1), ", ", &"%v##{&1}")

    optional =
      Enum.filter(["extra = #{Enum.random(@attributes)}", "flag", "other"], fn _ ->
        :rand.uniform(2) == 1
      end)

    attributes = [
      "needed = #{Enum.random(@attributes)}",
      "operandSegmentSizes = array<i32: 1, #{some}, #{maybe}>" | optional
    ]

    body = Enum.random(["{}", ~s[{"u.end"() : () -> ()}], ~s[{^a(%x: i1): "u.end"() : () -> ()}]])

    op =
      ~s["gen.op"(#{names}) (#{body}) {#{Enum.join(attributes, ", ")}} : (#{Enum.join(inputs, ", ")}) -> (#{Enum.join(types.(out), ", ")})\n]

    ~s[%v:#{length(inputs)} = "u.values"() : () -> (#{Enum.join(inputs, ", ")})\n] <>
      op <> op <> ~s["u.last"() : () -> ()]
  end
end
