defmodule Beaver.MLIR.IRDLTest do
  use ExUnit.Case, async: true

  import ExUnit.CaptureLog
  import Zirium.Dialects

  alias Beaver.MLIR
  alias Beaver.MLIR.IRDL

  @moduletag :tmp_dir

  @seed """
  irdl.dialect @seed {
    irdl.type @pod { %0 = irdl.any  irdl.parameters(content: %0) }
  }
  """

  @plot """
  irdl.dialect @plot {
    irdl.operation @sow {
      %content = irdl.any
      %pod = irdl.parametric @seed::@pod<%content>
      %bed = irdl.region(%content) with size 1
      irdl.operands(pod: %pod)
      irdl.regions(bed: %bed)
    }
    irdl.operation @water attributes {zirium.traits = ["terminator"]}
  }
  """

  defp sow(argument) do
    """
    %0 = builtin.unrealized_conversion_cast to !seed.pod<i8>
    "plot.sow"(%0) ({^bed(%a: #{argument}): "plot.water"() : () -> ()}) : (!seed.pod<i8>) -> ()
    """
  end

  defp refusal(result) do
    assert {:error, [_ | _] = diagnostics} = result
    MLIR.Diagnostic.format(diagnostics)
  end

  defp operation(body, attributes \\ ""),
    do: "irdl.dialect @d { irdl.operation @o attributes {#{attributes}} {\n#{body}\n} }"

  describe "load" do
    test "takes text, bytecode, a module or one dialect op" do
      bytecode = MLIR.Bytecode.write!(parse!(context(), @seed))

      for source <- [
            &{&1, @seed},
            &{&1, bytecode},
            &{&1, parse!(&1, @seed)},
            &{&1, hd(ops(parse!(&1, @seed), "irdl.dialect"))}
          ] do
        {ctx, source} = source.(context())
        assert IRDL.load(ctx, source) == {:ok, ["seed"]}
        assert to_string(MLIR.Type.get("!seed.pod<1>", ctx: ctx)) == "!seed.pod<1 : i64>"
      end
    end

    test "lets dialects refer to each other, in one load or across two" do
      for loads <- [[@plot <> @seed], [@seed, @plot], [@seed, @seed <> @plot]] do
        ctx = context()
        for source <- loads, do: assert({:ok, [_ | _]} = IRDL.load(ctx, source))

        [op] = ops(parse!(ctx, sow("i8")), "plot.sow")
        assert MLIR.equal?(Beaver.Slang.fetch!(op, :pod), MLIR.Operation.operand(op, 0))

        assert error(ctx, sow("i1")) =~
                 "expected 'i8' but got 'i1'; it must agree with operand 'pod'"
      end
    end

    test "is all or nothing" do
      ctx = context()

      assert refusal(IRDL.load(ctx, @seed <> String.replace(@plot, "@pod<", "@pot<"))) =~
               "-:7:12: symbol '@seed::@pot' not found"

      assert MLIR.Context.dialects(ctx) == MLIR.Context.dialects(context())
      assert IRDL.load(ctx, @seed <> @plot) == {:ok, ["seed", "plot"]}
    end

    test "does nothing for the same definition, however it is laid out, and refuses another" do
      ctx = context()
      {:ok, _} = IRDL.load(ctx, @seed)
      pod = MLIR.Type.get("!seed.pod<i1>", ctx: ctx)

      assert IRDL.load(ctx, "\n\n" <> String.replace(@seed, "%0", "%other")) == {:ok, ["seed"]}

      assert refusal(IRDL.load(ctx, String.replace(@seed, "any", "is i1"))) =~
               "different definition"

      assert MLIR.equal?(pod, MLIR.Type.get("!seed.pod<i1>", ctx: ctx))
    end

    test "takes a base by name and by reference for the same definition" do
      ctx = context()
      assert {:ok, _} = IRDL.load(ctx, @seed <> operation("%0 = irdl.base @seed::@pod"))
      assert IRDL.load(ctx, operation(~s(%0 = irdl.base "!seed.pod"))) == {:ok, ["d"]}
    end

    test "refuses the name of every upstream dialect" do
      ctx = context()

      for name <- MLIR.Context.dialects(ctx) do
        assert refusal(IRDL.load(ctx, "irdl.dialect @#{name} {}")) =~ "is already taken"
      end
    end

    test "names what is wrong with a malformed schema" do
      any = "%0 = irdl.any\n"

      for {source, message} <- [
            {@plot, "'seed' is neither in this schema nor loaded"},
            {"module { module { #{@seed} } }\nmodule {}", "must be at the top level"},
            {"irdl.dialect @Upper {}", ~s(invalid dialect name "Upper")},
            {"irdl.dialect @d { irdl.type @a  irdl.operation @a }", "defines 'a' twice"},
            {"irdl.dialect @d { %0 = irdl.any }", "may appear in a dialect"},
            {"irdl.dialect @d { irdl.type @a { irdl.results() } }", "in a type or attribute"},
            {operation("irdl.results()\nirdl.results()"), "appears twice"},
            {operation("%0 = irdl.all_of(%1)\n%1 = irdl.all_of(%0)"),
             "from earlier in its definition"},
            {operation(any <> "irdl.operands(a: %0)\nirdl.results(a: %0)"), "duplicate name 'a'"},
            {operation(any <> ~s|"irdl.results"(%0) : (!irdl.attribute) -> ()|),
             "one name for each"},
            {operation(~s|%0 = "irdl.is"() : () -> !irdl.attribute|),
             "needs the attribute 'expected'"},
            {operation(~s|"irdl.any"() : () -> ()|), "exactly one result"},
            {operation("%0 = irdl.base @d::@o"), "symbol '@d::@o' not found"},
            {operation("%0 = irdl.region with size 0"), "at least 1"},
            {operation("", ~s(zirium.traits = ["puer"])),
             "'puer', which is not one of 'terminator'"},
            {operation("", ~s(zirium.traits = "pure")), "an array of strings"},
            {operation("", ~s(zirium.trait = [])), "unknown 'zirium.trait'"},
            {operation(~s(%0 = irdl.any {zirium.typed = "c"})), "labels no earlier constraint"},
            {operation("", ~s(zirium.successors = [{name = "a", arguments = "b"}])),
             "no operand 'b'"}
          ] do
        assert refusal(IRDL.load(context(), source)) =~ message
      end
    end

    test "keeps a plain schema's attributes out of <{...}>, as stock tools do" do
      ctx = context()
      {:ok, _} = IRDL.load(ctx, operation(~s(%0 = irdl.any\nirdl.attributes {"a" = %0})))
      assert error(ctx, ~s|"d.o"() <{a = 1}> : () -> ()|) =~ "its attributes go in {...}"
    end

    test "is what the C API's name does" do
      ctx = context()
      assert MLIR.LogicalResult.success?(MLIR.CAPI.mlirLoadIRDLDialects(parse!(ctx, @seed)))
      assert "seed" in MLIR.Context.dialects(ctx)
      empty = parse!(ctx, "")

      assert capture_log(fn ->
               refute MLIR.LogicalResult.success?(MLIR.CAPI.mlirLoadIRDLDialects(empty))
             end) =~ "no irdl.dialect"
    end
  end

  describe "load_file" do
    test "reads a file as Windows saves it, and names the file in errors", %{tmp_dir: dir} do
      path = Path.join(dir, "schéma.mlir")
      File.write!(path, "\uFEFF// é\r\n" <> String.replace(@seed, "\n", "\r\n"))
      assert IRDL.load_file(context(), path) == {:ok, ["seed"]}

      File.write!(path, @plot)
      assert refusal(IRDL.load_file(context(), path)) =~ "#{path}:4:12: "
      assert refusal(IRDL.load_file(context(), path <> "x")) =~ "no such file"
    end
  end

  describe "to_cpp" do
    defmodule Orchard do
      use Beaver.Slang, name: "orchard"
      deftype tree(height = base("#builtin.integer"))
      defop prune(tree = base(tree())), results: [pruned: tree]
      defop pick(variadic(any()))
    end

    test "gives what mlir-translate gives", %{tmp_dir: dir} do
      source =
        operation("%0 = irdl.any\n%1 = irdl.any\nirdl.operands(seed: %0)\nirdl.results(crop: %1)")

      path = Path.join(dir, "d.mlir")
      File.write!(path, source)

      {expected, 0} =
        System.cmd(Zirium.Runtime.Toolchain.tool!("mlir-translate"), ["--irdl-to-cpp", path])

      assert expected =~ "class OOp"
      assert IRDL.to_cpp(source) == {:ok, expected}
      assert IRDL.to_cpp(parse!(context(), source)) == {:ok, expected}
    end

    test "refuses what upstream cannot translate, unless asked for a skeleton" do
      assert refusal(IRDL.to_cpp(Orchard)) =~ "does not yet support translation of irdl.base"
      assert {{:ok, code}, log} = with_log(fn -> IRDL.to_cpp(Orchard, skeleton: true) end)

      assert code =~ "class PruneOp" and code =~ "class TreeType"
      refute code =~ "PickOp"
      assert log =~ "'orchard.prune' does not check" and log =~ "'orchard.pick' is left out"
    end
  end

  describe "from_tablegen" do
    setup %{tmp_dir: dir} do
      path = Path.join(dir, "field ops.td")

      File.write!(path, """
      include "mlir/IR/OpBase.td"
      include "mlir/IR/AttrTypeBase.td"
      def Field : Dialect { let name = "field"; }
      def Row : TypeDef<Field, "Row"> { let mnemonic = "row"; }
      def Till : Op<Field, "soil.till"> { let arguments = (ins Row:$topRow, AnyFloat:$depth); }
      """)

      %{path: path}
    end

    test "gives IRDL, which loads once its C++ predicates are dropped", %{path: path} do
      ctx = context()
      assert {:ok, exact} = IRDL.from_tablegen(path, dialect: "field")
      assert refusal(IRDL.load(ctx, exact)) =~ "'irdl.c_pred' holds C++"

      assert {:ok, loose} = IRDL.from_tablegen(path, dialect: "field", predicates: :drop)
      assert IRDL.load(ctx, loose) == {:ok, ["field"]}

      till =
        &~s|%0:2 = builtin.unrealized_conversion_cast to #{&1}, f32\n"field.soil.till"(%0#0, %0#1) : (#{&1}, f32) -> ()|

      parse!(ctx, till.("!field.row"))
      assert error(ctx, till.("f32")) =~ "operand #0 ('topRow'): expected base type 'field.row'"
    end

    test "reads an upstream dialect" do
      path =
        Path.join(Zirium.Runtime.Toolchain.include_dir(), "mlir/Dialect/Index/IR/IndexOps.td")

      {:ok, text} = IRDL.from_tablegen(path, dialect: "index", predicates: :drop)
      ctx = MLIR.Context.create(all_dialects: false)

      assert IRDL.load(ctx, text) == {:ok, ["index"]}
      assert MLIR.Dialect.Registry.ops("index", ctx: ctx) == MLIR.Dialect.Registry.ops("index")
    end

    test "reports a bad file and a wrong dialect name", %{path: path} do
      assert refusal(IRDL.from_tablegen(path, dialect: "feild")) =~ ~s(a dialect named "feild")
      assert refusal(IRDL.from_tablegen(path <> "x", dialect: "field")) =~ "No such file"
      File.write!(path, "def Broken : Missing;")
      assert refusal(IRDL.from_tablegen(path, dialect: "field")) =~ "Missing"
    end
  end

  test "collect_matching finds the ops that mlir-opt finds, in its order", %{tmp_dir: dir} do
    script = """
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        %found = transform.irdl.collect_matching in %root : (!transform.any_op) -> !transform.any_op {
          irdl.dialect @any { irdl.operation @pair {
            %int = irdl.base "!builtin.integer"
            irdl.operands(a: %int, b: %int)
            irdl.results(r: %int)
          } }
        }
        %first, %rest = transform.split_handle %found {overflow_result = 1}
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        transform.annotate %first "first" : !transform.any_op
        transform.annotate %rest "later" : !transform.any_op
        transform.yield
      }
      #{function("arith.addi %i8, %i8 : i8\narith.addf %f32, %f32 : f32\narith.cmpi eq, %i8, %i8 : i8\narith.muli %i1, %i1 : i1\nreturn")}
    }
    """

    assert {expected, "", 0} = stock(dir, @seed, script, ["--transform-interpreter"])
    assert expected =~ ~r/addi [^\n]*first.*muli [^\n]*later/s
    assert {text, []} = run(parse!(context(), script), "transform-interpreter")
    assert String.trim(text) == String.trim(expected)
  end
end
