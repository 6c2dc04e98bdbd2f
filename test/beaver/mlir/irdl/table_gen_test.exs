defmodule Beaver.MLIR.IRDL.TableGenTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Beaver.MLIR.IRDL

  @fixtures Path.expand("test/fixtures/tablegen")
  @valid File.read!("#{@fixtures}/glass.mlir")

  setup_all do
    {:ok, import} =
      IRDL.import_tablegen("#{@fixtures}/GlassOps.td", include_dirs: ["#{@fixtures}/include"])

    %{import: import}
  end

  setup %{import: import} do
    ctx = MLIR.Context.create()
    {:ok, ["glass"]} = IRDL.load(ctx, import.irdl)
    %{ctx: ctx}
  end

  defp print(ctx, text, options \\ []),
    do: MLIR.to_string(MLIR.Module.create!(text, ctx: ctx), options)

  defp refusal(ctx, text) do
    assert {:error, [{:error, _, message, _} | _]} = MLIR.Module.create(text, ctx: ctx)
    message
  end

  defp import_text(dir, text, options \\ []) do
    path = Path.join(dir, "Small.td")

    File.write!(
      path,
      ~s(include "mlir/IR/OpBase.td"\ninclude "mlir/IR/AttrTypeBase.td"\n) <> text
    )

    IRDL.import_tablegen(path, options)
  end

  test "custom and generic forms are read, and printed again", %{ctx: ctx} do
    assert print(ctx, @valid) == @valid
    generic = print(ctx, @valid, generic: true)
    assert print(ctx, generic) == @valid

    for part <- [
          "side = 3 : i32",
          "tint = #glass<tint sea.green>",
          "coats = #glass.coats<none>",
          ~s("glass.close")
        ],
        do: assert(generic =~ part)
  end

  test "bytecode keeps everything", %{ctx: ctx} do
    {:ok, bytecode} = MLIR.Bytecode.write(MLIR.Module.create!(@valid, ctx: ctx))
    assert print(ctx, bytecode) == @valid
  end

  test "a type may lack the name that its constraint fixes", %{ctx: ctx} do
    assert print(ctx, String.replace(@valid, "i32] : !glass.pane<", "i32] : <")) == @valid
  end

  test "what TableGen itself rules out is refused", %{ctx: ctx} do
    for {right, wrong, problem} <- [
          {"tensor<2xf32>", "tensor<2xf64>", "operand #0 ('topSheet')"},
          {"score back", "score inside", "expected one of front, back"},
          {"<wax,silver>", "<wax,gold>", "expected `>`"},
          {"times 3", ~s(times "three"), "passes"},
          {"[4 : i32]", "[4 : i8]", "attribute 'marks'"},
          {"depth = 6", "depth = true", "depth"},
          {"!glass.float", "i8", "operand #1 ('goods')"},
          {"crates = 2 : i64", ~s(crates = "two"), "attribute 'crates'"},
          {"#glass.route<", "#glass.road<", "unknown attribute '#glass.road'"},
          {"    return", "    glass.close", "expects parent op 'glass.shop'"},
          {"@send", "@north", "redefinition of symbol"}
        ] do
      assert refusal(ctx, String.replace(@valid, right, wrong)) =~ problem
    end

    generic = print(ctx, @valid, generic: true)
    assert refusal(ctx, String.replace(generic, "side = 3", "side = 2")) =~ "attribute 'side'"
    assert refusal(ctx, String.replace(generic, ") -> i8", ") -> i16")) =~ "result #0 ('shard')"
  end

  test "traits let passes work", %{ctx: ctx} do
    source = """
    func.func @f(%a: tensor<2xi8>) -> tensor<2xi8> {
      %0 = glass.take dense<1> : tensor<2xi8>
      %unused = glass.bond %a, %a : tensor<2xi8>
      %1 = glass.bond %0, %a : tensor<2xi8>
      return %1 : tensor<2xi8>
    }
    """

    module =
      source
      |> MLIR.Module.create!(ctx: ctx)
      |> Beaver.Composer.append("canonicalize")
      |> Beaver.Composer.run!()

    assert Regex.scan(~r/glass\.bond [^:]*/, to_string(module)) == [["glass.bond %arg0, %0 "]]
  end

  describe "verbatim text" do
    test "is one type whatever its spaces, and another for other tokens", %{ctx: ctx} do
      type = &MLIR.Type.get("!glass.cut.Mosaic<#{&1}>", ctx: ctx)
      first = type.("a: 4 x i8, b c")
      assert MLIR.equal?(first, type.("a:4xi8,\n  b  c"))
      refute MLIR.equal?(first, type.("a: 4 x i8, bc"))
      refute MLIR.equal?(type.(~s("a b")), type.(~s("a  b")))
    end

    test "has its aliases written out", %{ctx: ctx} do
      source = """
      !byte = i8
      #how = "by hand"
      func.func private @f(!glass.cut.Mosaic<4x!byte, #how, !glass.pane<!byte>, [?]>)
      """

      assert print(ctx, source) =~ ~s(!glass.cut.Mosaic<4xi8, "by hand", !glass.pane<i8>, [?]>)
    end
  end

  test "the report lists what only C++ can do", %{import: import} do
    assert import.formats == %{carried: 6, declarative: 7, custom: 7}

    assert IRDL.Import.report(import) == """
           glass: 6 of 7 ops keep their syntax. Left to C++: 1 behaviour, 3 constraint, 1 format, 2 property, 3 syntax, 1 trait, 2 verifier.
           !glass.cut.Mosaic keeps its text verbatim: its syntax is C++
           !glass.cut.Mosaic has a verifier in C++
           #glass.route keeps its text verbatim: its format has a custom directive
           !glass.other_type stands for any type that the file does not declare
           glass.bond has a folder in C++
           glass.score attribute 'passes' is not held to cast<IntegerAttr>($_self).getValue().isStrictlyPositive()
           glass.take attribute 'value' is not held to isa<TypedAttr>
           glass.3day.ship operand 'operand_2' is not held to isa<TicketType>
           glass.3day.ship prints the property 'crates' in {...}, and C++ reads it only from <{...}>
           glass.3day.ship prints the property 'urgent' in {...}, and C++ reads it only from <{...}>
           glass.3day.ship has a verifier in C++
           glass.3day.ship lacks works::OpTrait::IsCommutative
           glass.3day.ship keeps the generic form: custom<Goods> is C++
           """
  end

  @tag :tmp_dir
  test "a dialect is chosen by name, and may get another", %{tmp_dir: dir} do
    two = """
    def A : Dialect { let name = "a"; }
    def B : Dialect { let name = "b"; }
    def One : Op<A, "one">;
    def Two : Op<B, "two">;
    """

    assert {:error, [{_, _, ~s(name one of the file's dialects: ["a", "b"]), _}]} =
             import_text(dir, two)

    assert {:ok, %{name: "c", losses: [], irdl: irdl}} =
             import_text(dir, two, dialect: "b", as: "c")

    ctx = MLIR.Context.create()
    assert IRDL.load(ctx, irdl) == {:ok, ["c"]}
    assert MLIR.Dialect.Registry.ops("c", ctx: ctx) == ["two"]

    assert {:error, [{_, _, message, _}]} = import_text(dir, two, dialect: "b", as: "Not one")
    assert message =~ "invalid dialect name"
  end

  @tag :tmp_dir
  test "a negated predicate, an unknown one and an unknown default refuse nothing", %{
    tmp_dir: dir
  } do
    {:ok, import} =
      import_text(dir, """
      def S : Dialect { let name = "s"; }
      def Odd : Type<Or<[F32.predicate, CPred<"isOdd($_self)">]>>;
      def Other : Type<Neg<AnySignlessInteger.predicate>>;
      def Use : Op<S, "use"> {
        let arguments = (ins Odd:$a, Other:$b, DefaultValuedAttr<I8Attr, "kLimit">:$limit,
                             DefaultValuedAttr<I8Attr, "1000">:$wide, DefaultValuedAttr<F32Attr, "1e-5f">:$rate);
      }
      """)

    ctx = MLIR.Context.create()
    {:ok, _} = IRDL.load(ctx, import.irdl)
    use = ~s|%0 = ub.poison : ui8\n"s.use"(%0, %0) : (ui8, ui8) -> ()|
    assert print(ctx, use) =~ "{rate = 9.99999974E-6 : f32}"
    assert Enum.map(import.losses, &elem(&1, 1)) == [:constraint, :constraint, :default, :default]
  end

  @tag :tmp_dir
  test "a default that breaks its constraint is left out, and a keyed enum keeps its key", %{
    tmp_dir: dir
  } do
    {:ok, import} =
      import_text(dir, """
      include "mlir/IR/EnumAttr.td"
      def S : Dialect { let name = "s"; let useDefaultAttributePrinterParser = 1; }
      def Way : I32Enum<"Way", "", [I32EnumCase<"up", 0>, I32EnumCase<"down", 1>]>;
      def Lift : AttrDef<S, "Lift"> {
        let mnemonic = "lift";
        let parameters = (ins EnumParameter<Way>:$way);
        let assemblyFormat = "`<` struct(params) `>`";
      }
      def One : Attr<I32EnumAttrCase<"one", 1>.predicate> {
        let storageType = "::mlir::IntegerAttr";
        let valueType = I32;
      }
      def Use : Op<S, "use"> {
        let arguments = (ins DefaultValuedAttr<Lift, "Way::up">:$lift, DefaultValuedAttr<One, "2">:$n);
        let assemblyFormat = "attr-dict";
      }
      """)

    ctx = MLIR.Context.create()
    {:ok, _} = IRDL.load(ctx, import.irdl)

    assert print(ctx, "s.use {lift = #s.lift<way = down>}") =~
             "s.use {lift = #s.lift<way = down>}\n"

    assert Enum.map(import.losses, &elem(&1, 1)) == [:default, :default]
  end

  @tag :tmp_dir
  test "a byte order mark is named as the cause", %{tmp_dir: dir} do
    File.write!("#{dir}/Marked.td", "\uFEFFdef A;")
    assert {:error, [{_, _, message, _}]} = IRDL.import_tablegen("#{dir}/Marked.td")
    assert message =~ "byte order mark"
  end

  test "a dialect may be in several files" do
    folder = Path.join(Zirium.Runtime.Toolchain.include_dir(), "mlir/Dialect/Complex/IR")
    number = &Enum.find_value(&1.losses, fn {it, kind, _} -> if kind == :syntax, do: it end)
    assert {:ok, ops} = IRDL.import_tablegen("#{folder}/ComplexOps.td")

    assert {:ok, all} =
             IRDL.import_tablegen(["#{folder}/ComplexOps.td", "#{folder}/ComplexAttributes.td"])

    assert {number.(ops), number.(all)} == {"#complex.other_attribute", "#complex.number"}
  end

  test "a schema's own format is checked when it loads" do
    for {attributes, problem} <- [
          {~s(zirium.format = "$missing"), "unknown name `$missing`"},
          {~s(zirium.implicit_terminator = "d.gone"), "'d.gone' is not an op of 'd'"}
        ] do
      schema = "irdl.dialect @d { irdl.operation @op attributes {#{attributes}} }"
      assert {:error, [{_, _, message, _}]} = IRDL.load(MLIR.Context.create(), schema)
      assert message =~ problem
    end
  end
end
