defmodule Beaver.MLIR.IRDL.HazardsTest do
  # Each fixture crashes, hangs or misleads MLIR 22's own loader or verifier.
  use ExUnit.Case, async: true

  import Zirium.Dialects

  alias Beaver.MLIR
  alias Beaver.MLIR.IRDL

  @dir "test/fixtures/irdl/hazards"

  @refused_schemas [
    clash_builtin: "'builtin' is already taken",
    clash_arith: "'arith' is already taken",
    clash_later: "'complex' is already taken",
    clash_shadow: "'math' is already taken",
    op_twice: "'kiln' is defined twice",
    dialect_twice_merge: "'kiln' is defined twice",
    empty_type_name: "the name of 'irdl.type' is empty",
    c_pred_result: "'irdl.c_pred' holds C++",
    c_pred_ignored: "'irdl.c_pred' holds C++",
    c_pred_attribute: "'irdl.c_pred' holds C++",
    foreign_constraint: "'builtin.unrealized_conversion_cast' is not an IRDL op",
    duplicate_attribute: "duplicate attribute 'heat'",
    parametric_count: "'!kiln.pot' has 1 parameter(s), but the constraint gives 0",
    attr_as_result: "'out' is a value and needs a type",
    swapped_name: "accepts only an attribute: '#kiln.glaze<anything>'",
    region_args_unconstrained: "constrainedArguments is not set",
    type_name_digit: ~s(invalid type name "3d"),
    no_dialect: "there is no irdl.dialect",
    is_own_type: "use irdl.parametric"
  ]

  @refused_payloads [
    segments_overflow: "must add up to the 1 operand(s) but gives 4294967297",
    trailing_tokens: "unexpected text after 'pot'",
    attribute_type_dropped: "has no type, but got 'f32'",
    custom_syntax: "has no custom syntax, so write its generic form",
    unknown_type: "unknown type '!kiln.vase'; the types of 'kiln' are 'pot'",
    variadic_reuse: "'kiln.fire' op operand #1 ('a'): expected 'i32' but got 'f32'; a variadic",
    terminator_needed: "block with no terminator",
    conversion_typo: ~s(no dialect "klin". Did you mean "kiln"?)
  ]

  @fire ~s|%0 = "kiln.fire"() : () -> |

  # A schema that works, a payload that it accepts, and one that it rejects.
  @working [
    any_of_stale:
      {~s|%0:2 = "kiln.fire"() : () -> (i8, f32)|, ~s|%0:2 = "kiln.fire"() : () -> (i64, f32)|},
    type_name_sigil: {"func.func private @f(!kiln.pot)", "func.func private @f(!kiln.pot<i1>)"},
    any_of_same_base: {@fire <> "!kiln.pot<f32>", @fire <> "!kiln.pot<f64>"},
    any_of_order: {@fire <> "i32", @fire <> "i64"},
    base_unloaded: {@fire <> "!llvm.ptr", @fire <> "i64"},
    base_dynamic_name: {@fire <> "!kiln.pot<i1>", @fire <> "i1"}
  ]

  @refused_scripts [
    match_c_pred: "'irdl.c_pred' holds C++",
    match_base_unknown: ~s(!builtin.intger. Did you mean "!builtin.integer"?)
  ]

  @others ~w(match_other_name cpp_keyword cpp_same_var cpp_none)a

  defp schema(name), do: File.read!("#{@dir}/#{name}.irdl.mlir")

  defp refusal(result) do
    assert {:error, [_ | _] = diagnostics} = result
    MLIR.Diagnostic.format(diagnostics)
  end

  defp chain(combinator, levels, operands) do
    links =
      for level <- 1..levels do
        "%c#{level} = irdl.#{combinator}(#{String.replace(operands, "@", "%c#{level - 1}")})\n"
      end

    """
    irdl.dialect @kiln { irdl.operation @fire {
      %c0 = irdl.is i32
      #{links}
      irdl.results(out: %c#{levels})
    }}
    """
  end

  test "every fixture is covered" do
    tested = Keyword.keys(@refused_schemas ++ @refused_payloads ++ @working ++ @refused_scripts)

    files =
      for path <- Path.wildcard("#{@dir}/*.irdl.mlir"), do: Path.basename(path, ".irdl.mlir")

    assert Enum.sort(files) == Enum.sort(Enum.map(tested ++ @others, &Atom.to_string/1))
  end

  for {name, cause} <- @refused_schemas do
    test "#{name} is refused, and leaves no trace" do
      ctx = context()
      assert refusal(IRDL.load(ctx, schema(unquote(name)))) =~ unquote(cause)
      assert IRDL.load(ctx, "irdl.dialect @kiln {}") == {:ok, ["kiln"]}
    end
  end

  for {name, cause} <- @refused_payloads do
    test "#{name} loads, and its payload is refused" do
      ctx = context()
      assert IRDL.load(ctx, schema(unquote(name))) == {:ok, ["kiln"]}
      assert error(ctx, File.read!("#{@dir}/#{unquote(name)}.input.mlir")) =~ unquote(cause)
    end
  end

  for {name, {good, bad}} <- @working do
    test "#{name} works" do
      ctx = context()
      assert IRDL.load(ctx, schema(unquote(name))) == {:ok, ["kiln"]}
      parse!(ctx, unquote(good))
      assert error(ctx, unquote(bad)) =~ "expect"
    end
  end

  for {name, cause} <- @refused_scripts do
    test "the script #{name} is refused" do
      ctx = MLIR.Context.create(allow_unregistered: true)
      assert error(ctx, schema(unquote(name))) =~ unquote(cause)
    end
  end

  test "collect_matching goes by constraints and not by name, as upstream does" do
    module = parse!(MLIR.Context.create(allow_unregistered: true), schema(:match_other_name))
    assert {_, ["matched", "matched"]} = run(module, "transform-interpreter")
  end

  test "collect_matching survives segment sizes that overflow" do
    script =
      String.replace(
        schema(:match_other_name),
        ["irdl.results(out: %c)", ~s|%1 = "shelf.put"() : () -> i32|],
        fn
          "irdl" <> _ ->
            "irdl.operands(a: variadic %c, b: variadic %c, c: variadic %c)"

          _ ->
            ~s|"shelf.put"(%0) {operandSegmentSizes = array<i32: 2147483647, 2147483647, 3>} : (i32) -> ()
                  "shelf.put"(%0) {operandSegmentSizes = array<i32: 0, 1, 0>} : (i32) -> ()|
        end
      )

    module = parse!(MLIR.Context.create(allow_unregistered: true), script)
    assert {_, ["matched"]} = run(module, "transform-interpreter")
  end

  test "to_cpp refuses a keyword and an empty schema, and warns of lost constraints" do
    assert refusal(IRDL.to_cpp(schema(:cpp_keyword))) =~ "'class' is a C++ keyword"
    assert refusal(IRDL.to_cpp(schema(:cpp_none))) =~ "there is no irdl.dialect"

    assert ExUnit.CaptureLog.capture_log(fn -> {:ok, _} = IRDL.to_cpp(schema(:cpp_same_var)) end) =~
             "the C++ for 'kiln.fire' does not check its constraints"
  end

  test "an any_of that repeats its alternative loads and fails quickly" do
    ctx = context()
    assert {:ok, _} = IRDL.load(ctx, chain("any_of", 40, "@, @"))
    parse!(ctx, @fire <> "i32")
    assert error(ctx, @fire <> "f32") =~ "but got 'f32'"
  end

  test "an any_of whose work doubles at each level is refused" do
    schema =
      String.replace(
        chain("any_of", 40, "@, @x"),
        ~r/%c(\d+) = irdl.any_of\((%c\d+),/,
        "\\2x = irdl.all_of(\\2)\n\\0"
      )

    assert refusal(IRDL.load(context(), schema)) =~ "has an any_of that expands to more than"
  end

  test "constraints may nest 1,000 deep, and 26,000 is refused" do
    ctx = context()
    assert refusal(IRDL.load(ctx, chain("all_of", 26_000, "@"))) =~ "max_constraint_depth"
    assert {:ok, _} = IRDL.load(ctx, chain("all_of", 1_000, "@"))
    parse!(ctx, @fire <> "i32")
    assert error(ctx, @fire <> "f32") =~ "but got 'f32'"
  end

  test "regions and types may nest 1,000 deep, and far deeper is refused" do
    ctx = context()

    {:ok, _} =
      IRDL.load(ctx, """
      irdl.dialect @kiln {
        irdl.type @pot { %0 = irdl.any  irdl.parameters(clay: %0) }
        irdl.operation @fire attributes {zirium.traits = ["no_terminator"]} {
          %0 = irdl.region  irdl.regions(body: %0)
        }
      }
      """)

    nest = &(String.duplicate(&1, &4) <> &2 <> String.duplicate(&3, &4))
    regions = &nest.(~s|"kiln.fire"() ({\n|, "", "}) : () -> ()\n", &1)
    types = &"func.func private @f(#{nest.("!kiln.pot<", "i1", ">", &1)})"

    for payload <- [regions, types] do
      assert length(String.split(MLIR.to_string(parse!(ctx, payload.(1_000))), "kiln.")) == 1_001
      assert error(ctx, payload.(5_000)) =~ "max_nesting"
    end
  end

  test "a type with an empty name cannot be parsed, built or renamed into being" do
    ctx = context()
    assert error(ctx, schema(:empty_type_name)) =~ "is empty"

    [type] = ops(parse!(ctx, "irdl.dialect @kiln { irdl.type @pot }"), "irdl.type")
    empty = MLIR.Attribute.string("", ctx: ctx)

    assert_raise ArgumentError, ~r/is empty/, fn -> put_in(type[:sym_name], empty) end
    assert MLIR.to_string(type) =~ "@pot"

    assert_raise ArgumentError, ~r/is empty/, fn ->
      MLIR.Operation.create(
        %Beaver.Changeset{name: "irdl.type", context: ctx}
        |> Beaver.Changeset.add_argument(sym_name: empty)
      )
    end
  end

  test "irdl.is on an opaque type is refused" do
    ctx = MLIR.Context.create(allow_unregistered: true)
    assert refusal(IRDL.load(ctx, schema(:is_own_type))) =~ "would never match"
  end

  test "an op that was parsed before its dialect was loaded stays unregistered" do
    ctx = MLIR.Context.create(allow_unregistered: true)
    early = parse!(ctx, ~s|"kiln.fire"() : () -> ()|)
    assert {:ok, _} = IRDL.load(ctx, schema(:custom_syntax))

    assert refusal(MLIR.verify(early)) =~ "unregistered operation 'kiln.fire'"
    parse!(ctx, MLIR.to_string(early))
  end
end
