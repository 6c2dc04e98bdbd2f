defmodule Beaver.Slang.DirectivesTest do
  # What an op's format has beyond operands, types and whole attributes.
  use ExUnit.Case, async: true

  import ExUnit.CaptureLog
  import Zirium.Dialects

  alias Beaver.MLIR

  defmodule Long do
    use Beaver.Slang, name: "long"

    defattr tone(level = any())

    defop note(),
      attributes: [octave: typed(Type.i8()), tone: optional(base(tone()))],
      format: "$octave (`in` $tone^)? attr-dict"

    defop hold(x = any()), attributes: [how: any()], format: "$x `as` $how `:` type($x)"
  end

  defmodule Band do
    use Beaver.Slang, name: "band", short_forms: true

    defenum mode, [:major, :minor]
    defenum effects, [:echo, :fuzz], bits: true

    defop note(),
      attributes: [
        octave: typed(Type.i8()),
        tone: optional(base(Long.tone(any()))),
        math: optional(base("#arith.fastmath"))
      ],
      format: "$octave (`in` $tone^)? (`with` $math^)? attr-dict"

    defop key(),
      attributes: [mode: mode(), full: mode()],
      format: "$mode qualified($full) attr-dict"

    defop play(volume = optional(Type.i8())),
      attributes: [
        effects: optional(effects()),
        bars: optional(list_of(integer(Type.i32()))),
        tempo: optional(integer(Type.i16()), default: 90),
        loud: optional(Attribute.unit())
      ],
      format:
        "oilist(`at` $volume | `fx` $effects | `bars` $bars | `bpm` $tempo | `loud` $loud) attr-dict"

    defop tune(), attributes: [pitch: optional(integer())], format: "prop-dict attr-dict"

    defop song(),
      regions: [body: {:sized, 1}],
      traits: [:symbol, implicit_terminator: :fin],
      interfaces: [default_dialect: "band", names: [arguments: [body: [:beat]]]],
      format: "visibility $sym_name $body"

    defop fin(), traits: [:terminator], format: "attr-dict"

    defop rest(),
      results: [a: Type.i8(), b: Type.i8()],
      attributes: [count: integer()],
      interfaces: [names: &["rest#{rest_count(&1)}", :more]],
      format: "$count attr-dict"

    defop voices(),
      regions: [lead: :any, others: variadic(:any)],
      traits: [:no_terminator],
      format: "$lead `and` $others"

    defop mix(tracks = variadic(any(), mixed: true)),
      attributes: [gains: list_of(integer(Type.i32()))],
      format: "custom<Weighted>($tracks, $gains, type($tracks)) attr-dict"

    defop solo(), attributes: [how: string()], format: "custom<Moody>($how)"

    def parse_weighted("[" <> text) do
      [inside, rest] = String.split(text, "]", parts: 2)
      items = Regex.scan(~r/(-?\d+) \* (%[\w#]+) : (\w+)/, inside, capture: :all_but_first)
      [gains, tracks, types] = for at <- 0..2, do: Enum.map(items, &Enum.at(&1, at))
      {:ok, [tracks, Enum.map(gains, &String.to_integer/1), types], rest}
    end

    def parse_weighted(_text), do: :error

    def print_weighted(tracks, gains, types) do
      items = Enum.zip_with([gains, tracks, types], fn [g, x, t] -> "#{g} * #{x} : #{t}" end)
      "[#{Enum.join(items, ", ")}]"
    end

    def parse_moody("raise"), do: raise("no mood")
    def parse_moody("refuse"), do: {:error, "not in the mood"}
    def parse_moody("many"), do: {:ok, [1, 2], ""}
    def parse_moody(word), do: {:ok, [word], ""}
    def print_moody("forgetful"), do: "other"
    def print_moody(word), do: word
  end

  setup do: [ctx: context(Band)]

  defp reprint(ctx, line) do
    module = parse!(ctx, function(line <> "\nreturn"))
    text = to_string(module)

    assert MLIR.to_string(parse!(ctx, text), generic: true) ==
             MLIR.to_string(module, generic: true)

    text |> String.split("\n") |> Enum.slice(2..-5//1) |> Enum.map_join(" ", &String.trim/1)
  end

  test "an attribute is read without what its constraint fixes, and printed so if asked", %{
    ctx: ctx
  } do
    for text <- ["4 in <2>", "4 : i8 in #long.tone<2>"] do
      assert reprint(ctx, "long.note #{text}") == "long.note 4 : i8 in #long.tone<2 : i64>"
      assert reprint(ctx, "band.note #{text}") == "band.note 4 in <2 : i64>"
    end

    assert reprint(ctx, "band.note 1 with #arith.fastmath<nnan,ninf>") ==
             "band.note 1 with <nnan,ninf>"

    assert reprint(ctx, "band.key <minor> major") == "band.key minor #band.mode<major>"
  end

  test "the colon after a Slang attribute is the format's, even before an alias", %{ctx: ctx} do
    source = "!byte = i8\n" <> function("long.hold %i8 as #long.tone<1> : !byte\nreturn")
    assert to_string(parse!(ctx, source)) =~ "long.hold %arg1 as #long.tone<1 : i64> : i8"
  end

  test "the clauses of an oilist come in any order, and print in theirs", %{ctx: ctx} do
    assert reprint(ctx, "band.play loud bars [1, 2] fx fuzz|echo at %i8 bpm 60") ==
             "band.play at %arg1 fx echo|fuzz bars [1, 2] bpm 60 loud"

    assert reprint(ctx, "band.play bpm 90") == "band.play"
    assert error(ctx, "band.play loud loud") =~ "found `loud`"
    assert error(ctx, "band.play fx wah") =~ "one of none, echo, fuzz"
  end

  test "prop-dict holds the declared attributes", %{ctx: ctx} do
    assert reprint(ctx, "band.tune {pitch = 3, by = 1}") ==
             "band.tune <{pitch = 3 : i64}> {by = 1 : i64}"

    assert error(ctx, "band.tune <{pich = 3}>") =~ "'pich' is not among its attributes: 'pitch'"
  end

  test "a region has a default dialect, names, and an implicit terminator", %{ctx: ctx} do
    source = """
    module {
      band.song private @one {
      ^bb0(%beat: i8):
        %rest2, %more = rest 2
        play at %more
      }
      band.song @two {
        fin {early}
      }
    }
    """

    assert to_string(parse!(ctx, source)) == source
    assert length(ops(parse!(ctx, source), "band.fin")) == 2
  end

  test "an op that falls back to the generic form has no default dialect", %{ctx: ctx} do
    text =
      to_string(
        parse!(
          ctx,
          ~s|"band.song"() ({ band.play loud band.fin }) {sym_name = "a", odd} : () -> ()|
        )
      )

    assert text =~ ~s("band.song") and text =~ "band.play loud"
    assert to_string(parse!(ctx, text)) == text
  end

  test "regions may be variadic", %{ctx: ctx} do
    for count <- 0..2 do
      others = Enum.map_join(1..count//1, ", ", &"{ band.tune <{pitch = #{&1}}> }")
      [op] = ops(parse!(ctx, "band.voices { band.play } and #{others}"), "band.voices")
      assert length(Band.voices_others(op)) == count
      assert reprint(ctx, "band.voices { band.play } and #{others}") =~ "band.voices {"
    end

    assert error(ctx, ~s|"band.voices"() : () -> ()|) =~ "at least 1 regions"
  end

  describe "a custom directive" do
    test "reads and prints operands, types and attributes", %{ctx: ctx} do
      assert reprint(ctx, "band.mix [2 * %i8 : i8,\n -3 * %f32 : f32] {a}") ==
               "band.mix [2 * %arg1 : i8, -3 * %arg4 : f32] {a}"

      assert reprint(ctx, "band.mix []") == "band.mix []"
      assert error(ctx, "band.mix 3") =~ "expected Weighted, found `3`"
    end

    test "that fails gives an error at its text", %{ctx: ctx} do
      capture_log(fn ->
        assert error(ctx, "band.solo raise") =~ "no mood"
        assert error(ctx, "band.solo refuse") == "custom op 'band.solo' not in the mood"
        assert error(ctx, "band.solo many") =~ "with 1 value(s)"
      end)
    end

    test "that would lose a value gives the generic form", %{ctx: ctx} do
      assert reprint(ctx, "band.solo sad") == "band.solo sad"

      assert reprint(ctx, "band.solo forgetful") ==
               ~s|"band.solo"() {how = "forgetful"} : () -> ()|
    end
  end

  test "a registry leaves out what it cannot spell" do
    registry = Zirium.DialectRegistry.from_config!(Zirium.DialectRegistry.export(Band))
    assert Zirium.DialectRegistry.operation_names(registry) == ["band.fin"]
  end

  test "a format that cannot be read back does not compile" do
    for {declaration, cause} <- [
          {~s|attributes: [a: optional(integer()), b: integer()], format: "($a^)? qualified($b)"|,
           "cannot be read back: an op"},
          {~s|attributes: [a: any()], format: "custom<Gone>($a)"|, "needs def parse_gone/1"},
          {~s|name: "a-b", format: "attr-dict"|, "a name with a dash"},
          {~s|format: "visibility"|, "needs an op with the trait :symbol"},
          {~s|attributes: [a: optional(any())], format: "oilist(`a` $a \| `a`)"|, "two clauses"}
        ] do
      module = "Faulty#{System.unique_integer([:positive])}"

      source =
        ~s(defmodule #{module} do\nuse Beaver.Slang, name: "f"\ndefop o\(\), #{declaration}\nend)

      error = assert_raise ArgumentError, fn -> Code.compile_string(source) end
      assert error.message =~ cause
    end
  end
end
