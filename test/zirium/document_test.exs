defmodule Zirium.DocumentTest do
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Beaver.MLIR
  alias Zirium.{DialectRegistry, Document, ParsedFile}

  @source """
  !word = i32
  // A vendor function.
  k.fn @outer(%in: !word) {
    k.fn @inner()
    k.call   @missing(%in) : (i32) -> ()
  }

  func.func @main(%x: i32, %flag: i1) -> i32 {  // entry
    %one  = arith.constant 0x1 : i32
    // Never used.
    %dead = k.add %x,%x : i32  // goes with it
    %sum  = k.add %x,   %one : i32 loc("model.py":3:1)
    cf.cond_br %flag, ^left, ^exit(%sum : i32)
  ^left:
    %twice = arith.addi %sum,%sum : i32 // kept
    cf.br ^exit(%twice : i32)
  ^exit(%result: !word):
    return %result : i32
  }
  """

  setup do
    registry =
      shapes(%{"k.fn" => :func_like, "k.call" => :call_like, "k.add" => :binary_operands})

    {:ok, registry: registry, document: lower(@source, registry)}
  end

  defp named(document, name), do: Document.query!(document, ~s[filter(op("#{name}"))])

  test "lowering does not verify, and verifying gives positions", %{
    registry: registry,
    document: document
  } do
    assert Document.verify_semantics(document) == :ok
    wrong = lower(String.replace(@source, "-> i32 {", "-> i64 {"), registry)

    assert {:error, [%{kind: :verification, file: "in.mlir", line: 18, column: 3}]} =
             Document.verify_semantics(wrong)

    assert canonical(Document.custom_bytes(wrong), registry) == Document.canonical_bytes(wrong)
  end

  test "symbols are found through vendor ops", %{document: document} do
    [outer, inner] = named(document, "k.fn")
    [call] = named(document, "k.call")
    assert MLIR.equal?(Document.lookup_symbol(document, :outer), outer)
    assert MLIR.equal?(Document.lookup_symbol(document, "@outer::@inner"), inner)
    assert MLIR.equal?(Document.lookup_symbol(document, "inner", from: call), inner)
    assert Document.lookup_symbol(document, "inner") == nil

    assert Enum.map(Document.symbol_diagnostics(document), &to_string/1) ==
             ["in.mlir:5:3: error: 'k.call' calls @missing, which is not defined"]
  end

  test "dominance follows control flow", %{document: document, registry: registry} do
    [[one], [twice], [return], [main]] =
      Enum.map(~w(arith.constant arith.addi func.return func.func), &named(document, &1))

    root = MLIR.Operation.from_module(document.module)
    assert Document.dominates?(document, one, return)
    assert Document.dominates?(document, main, twice)
    assert Document.dominates?(document, root, one)
    assert Document.dominates?(document, MLIR.Operation.result(one, 0), twice)
    refute Document.dominates?(document, MLIR.Operation.result(one, 0), one)
    refute Document.dominates?(document, twice, return)
    refute Document.dominates?(document, one, root)

    other = ParsedFile.lower_strict!(parse(@source, registry), ctx: document.ctx)

    assert_raise ArgumentError, ~r/in the document/, fn ->
      Document.dominates?(other, one, return)
    end
  end

  test "the canonical form is what mlir-opt prints", %{document: document} do
    canonical = Document.canonical_bytes(document)
    assert mlir_opt_generic(canonical) == {canonical, 0}
    assert Document.canonical_bytes(document, locations: true) =~ ~s[loc("model.py":3:1)]
  end

  test "the custom form can keep locations", %{document: document, registry: registry} do
    again = lower(Document.custom_bytes(document, locations: true), registry)

    assert Document.canonical_bytes(again, locations: true) ==
             Document.canonical_bytes(document, locations: true)
  end

  test "an upstream op outside the registry stays generic", %{registry: registry} do
    printed =
      round_trip(
        String.replace(
          @source,
          "arith.addi %sum,%sum : i32",
          ~s["arith.muli"(%sum, %sum) : (i32, i32) -> i32]
        ),
        registry
      )

    assert printed =~ ~s["arith.muli"(]
    assert printed =~ "arith.constant 1 : i32"
    assert round_trip("", DialectRegistry.empty()) =~ ~s["builtin.module"]
  end

  test "formatting takes any of the three forms", %{document: document} do
    assert Document.formatted_bytes(document, indent: 3) =~
             "\n   %one = arith.constant 0x1 : i32\n"

    assert Document.formatted_bytes(document, assembly: :generic, indent: 1) =~
             ~s[\n  %0 = "arith.constant"()]
  end

  describe "preserving_bytes" do
    test "gives the source while nothing has changed", %{document: document} do
      assert Document.preserving_bytes(document) == @source
    end

    test "leaves out an erased op with its comments", %{document: document} do
      MLIR.Operation.erase(hd(named(document, "k.add")))

      assert Document.preserving_bytes(document) ==
               String.replace(@source, ~r/  \/\/ Never.*\n.*with it\n/, "")
    end

    test "prints a changed op anew, under its old names", %{document: document} do
      [_dead, sum] = named(document, "k.add")
      _ = put_in(sum["fast"], MLIR.Attribute.unit(ctx: document.ctx))

      _ =
        put_in(
          hd(named(document, "func.func"))["sym_visibility"],
          MLIR.Attribute.string("private", ctx: document.ctx)
        )

      assert Document.preserving_bytes(document) ==
               @source
               |> String.replace("%sum  = k.add %x,   %one :", "%sum = k.add %x, %one {fast} :")
               |> String.replace("func.func @main", "func.func private @main")
    end

    test "keeps the names that a header gives to its regions" do
      source = File.read!("test/fixtures/stablehlo/forms.mlir")
      document = lower(source, presets(["stablehlo"]))

      for name <- ~w(func.call stablehlo.subtract) do
        _ = put_in(hd(named(document, name))["hot"], MLIR.Attribute.unit(ctx: document.ctx))
      end

      assert Document.preserving_bytes(document) ==
               source
               |> String.replace("@twice(%total)", "@twice(%total) {hot}")
               |> String.replace("subtract %a, %b", "subtract %a, %b {hot}")
    end

    test "follows a pass, and keeps line ends" do
      source = """
      module {
        func.func @f(%n: index) -> i32 {
          %0 = arith.constant 2 : i32
          %four = arith.addi %0, %0 : i32
          scf.for %step = %n to %n step %n {
            "k.use"( %step,%four ) : (index, i32) -> ()  // stays
            scf.yield
          }
          "k.other"(  %n ) : (index) -> ()
          return   %four : i32
        }
      }
      """

      document = lower(String.replace(source, "\n", "\r\n"), presets(~w(arith scf)))
      document.module |> Beaver.Composer.append("sccp") |> Beaver.Composer.run!()
      printed = Document.preserving_bytes(document)
      assert printed =~ "    %c4_i32 = arith.constant 4 : i32\r\n"

      assert printed =~
               ~s[      "k.use"(%step, %c4_i32) : (index, i32) -> ()  // stays\r\n      scf.yield\r\n]

      assert printed =~ ~s[    "k.other"(  %n ) : (index) -> ()\r\n]
      assert canonical(printed, document.source.registry) == Document.canonical_bytes(document)
    end
  end

  @tag :tmp_dir
  test "each form can be written", %{document: document, registry: registry, tmp_dir: dir} do
    path = Path.join(dir, "out.mlir")
    {:ok, incomplete} = ParsedFile.lower_best_effort(parse("u.a", registry))

    for {write, bytes} <- [
          write_canonical: :canonical_bytes,
          write_custom: :custom_bytes,
          write_preserving: :preserving_bytes
        ] do
      assert apply(Document, write, [document, path]) == :ok
      assert {:error, %ArgumentError{}} = apply(Document, write, [incomplete, path])

      assert {:error, %File.Error{}} =
               apply(Document, write, [document, Path.join(path, "under")])

      assert File.read!(path) == apply(Document, bytes, [document])
    end

    assert File.ls!(dir) == ["out.mlir"]
  end

  describe "what is printed reads back" do
    # MLIR's syntax for this expression names an argument twice, and for @f loses `arg_attrs`.
    @awkward """
    func.func @square(%side: i8) -> i8 {
      %area = "emitc.expression"(%side, %side) ({
      ^bb0(%width: i8, %height: i8):
        %product = emitc.mul %width, %height : (i8, i8) -> i8
        emitc.yield %product : i8
      }) : (i8, i8) -> i8
      %less = emitc.expression %area : (i8) -> i8 {
        %0 = emitc.unary_minus   %area : (i8) -> i8
        emitc.yield %0 : i8
      }
      return %less : i8
    }
    "func.func"() <{sym_name = "f", function_type = (i8) -> (), arg_attrs = [{}]}> ({
    ^bb0(%x: i8):
      func.return
    }) : () -> ()
    """

    test "only the ops whose custom form loses something are generic" do
      printed = round_trip(@awkward, presets(["emitc"]))

      assert Regex.scan(~r/"(\w+\.\w+)"\(/, printed, capture: :all_but_first) == [
               ["emitc.expression"],
               ["emitc.mul"],
               ["func.func"]
             ]

      assert mlir_opt_generic(printed) == mlir_opt_generic(@awkward)
    end

    test "an edit of such an op changes no other" do
      document = lower(@awkward, presets(["emitc"]))
      [op, _] = Document.query!(document, ~s[filter(op("emitc.expression"))])
      MLIR.Operation.set_attribute(op, "u.mark", MLIR.Attribute.unit(ctx: document.ctx))
      [_, _, _, _, _, end_line | _] = lines = String.split(@awkward, "\n")
      printed = String.split(Document.preserving_bytes(document), "\n")
      assert Enum.at(printed, 5) == String.replace(end_line, "})", "}) {u.mark}")

      assert List.delete_at(printed, 1) |> List.delete_at(4) ==
               List.delete_at(lines, 1) |> List.delete_at(4)
    end

    test "an edit leaves the ops around it in the form that the source has" do
      source = """
      "func.func"() <{sym_name = "f", function_type = (index) -> ()}> ({
      ^start(%n: index):  // generic
        "scf.for"(%n, %n, %n) ({
        ^body(%i: index):
          %c = arith.constant true
          scf.if  %c {
          ^only:
            %0 = arith.addi %i, %n : index
          }
          "scf.yield"() : () -> ()
        }) : (index, index, index) -> ()
        "func.return"() : () -> ()
      }) : () -> ()
      """

      document = lower(source, presets(~w(arith scf)))
      [op] = Document.query!(document, ~s[filter(op("arith.addi"))])
      MLIR.Operation.set_attribute(op, "u.mark", MLIR.Attribute.unit(ctx: document.ctx))

      assert Document.preserving_bytes(document) ==
               String.replace(source, "%n :", "%n {u.mark} :")
    end

    test "upstream's ops are preserved, and read back in custom form" do
      registry = presets(MLIR.Context.dialects(MLIR.Context.create()))

      for seed <- 1..25 do
        source = Zirium.RandomText.generate(seed)
        assert Document.preserving_bytes(lower(source, registry)) == source
        round_trip(source, registry)
      end
    end
  end
end
