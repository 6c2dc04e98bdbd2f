defmodule Beaver.MLIR.ODS.UpstreamTest do
  use ExUnit.Case, async: true

  alias Beaver.MLIR
  alias Beaver.MLIR.ODS.{OpRecord, TableGen, Upstream}
  alias Beaver.MLIR.{Attribute, Context, Dialect, Pass}

  defp attribute(op, name), do: Enum.find(Upstream.get(op).attributes, &(&1.name == name))

  defp ops do
    for {dialect, ops} <- Upstream.by_dialect(), op <- ops, do: Upstream.get("#{dialect}.#{op}")
  end

  test "the ops are those that a context registers" do
    ctx = Context.create()
    dialects = Context.dialects(ctx)
    Enum.each(dialects, &Context.load_dialect(ctx, &1))

    registered =
      for dialect <- dialects,
          op <- Dialect.Registry.ops(dialect, ctx: ctx),
          do: "#{dialect}.#{op}"

    known = for op <- ops(), do: op.name
    # These two are written in C++ alone.
    assert Enum.sort(registered -- known) == ~w(affine.dma_start affine.dma_wait)
    # And MLIR registers this dialect only to translate it.
    assert known -- registered == ~w(vcix.v.iv vcix.v.sv)
  end

  test "the passes and their options are those of mlir-opt" do
    {help, 0} = System.cmd(Zirium.Runtime.Toolchain.tool!("mlir-opt"), ["--help"])
    [_, passes, _] = String.split(help, ["    Passes:\n", "    Pass Pipelines:\n"])

    listed =
      for "--" <> text <- String.split("\n" <> passes, ~r/\n {6}(?=--)/), into: %{} do
        options = for [_, name] <- Regex.scan(~r/^ {8} ?--?([\w-]+)/m, text), do: name
        {hd(String.split(text)), Enum.sort(options)}
      end

    known = Enum.flat_map([:conversions, :transforms], &Pass.Upstream.passes/1)

    assert for({flag, _} <- listed, not (flag =~ "test"), do: flag) -- Enum.map(known, & &1.flag) ==
             []

    for pass <- known,
        do: assert({pass.flag, listed[pass.flag]} == {pass.flag, Enum.sort(pass.options)})
  end

  test "attributes have their kinds and defaults" do
    for {op, name, kind, optional?, default} <- [
          {"memref.alloc", "alignment", {:integer, "i64"}, true, nil},
          {"memref.load", "nontemporal", :boolean, true, false},
          {"func.call", "callee", :symbol, false, nil},
          {"func.func", "function_type", :type, false, nil},
          {"func.func", "arg_attrs", {:array, :dictionary}, true, nil},
          {"arith.constant", "value", :any, false, nil},
          {"affine.for", "step", {:integer, "index"}, false, nil},
          {"tensor.extract_slice", "static_sizes", {:dense_array, "i64"}, false, nil},
          {"linalg.conv_2d_nhwc_hwcf", "strides", {:elements, "i64"}, true, [1, 1]},
          {"llvm.udiv", "isExact", :unit, true, false},
          {"ptr.load", "alignment", {:at_most_one, {:integer, "i64"}}, true, nil},
          {"amdgpu.dpp", "row_mask", {:integer, "i32"}, true, 15}
        ] do
      assert attribute(op, name) == %{
               name: name,
               kind: kind,
               optional?: optional?,
               default: default
             }
    end
  end

  test "enums have their cases" do
    assert {:enum, %{bits?: false, form: {:integer, "i64"}, cases: cases}} =
             attribute("arith.cmpi", "predicate").kind

    assert {"slt", 2} in cases
    assert %{kind: {:enum, %{bits?: true}}, default: "none"} = attribute("arith.addf", "fastmath")

    assert %{kind: {:enum, %{name: "Linkage"}}, default: "external"} =
             attribute("llvm.func", "linkage")
  end

  test "MLIR reads each case of each enum in the form that is recorded" do
    ctx = Context.create()

    enums =
      for op <- ops(),
          %{kind: {:enum, %{form: {:text, _, _, _}} = enum}} <- op.attributes,
          uniq: true,
          do: enum

    assert length(enums) > 100

    for %{form: {:text, open, separator, close}} = enum <- enums do
      names =
        for {name, _} <- enum.cases,
            do: if(name =~ ~r/\A[a-z_]\w*\z/i, do: name, else: inspect(name))

      read = &to_string(Attribute.get(open <> &1 <> close, ctx: ctx))
      distinct = enum.cases |> Enum.uniq_by(&elem(&1, 1)) |> length()
      assert {enum.name, names |> Enum.uniq_by(read) |> length()} == {enum.name, distinct}
      if enum.bits?, do: assert(read.(Enum.join(names, separator)) =~ "#")
    end
  end

  test "an enum that is an integer has the values that MLIR prints by name" do
    {:enum, %{form: {:integer, type}, cases: cases}} = attribute("arith.cmpf", "predicate").kind

    for {name, value} <- cases do
      text = """
      %x = arith.constant 1.0 : f32
      %y = "arith.cmpf"(%x, %x) <{predicate = #{value} : #{type}}> : (f32, f32) -> i1
      """

      assert to_string(MLIR.Module.create!(text, ctx: Context.create())) =~ "arith.cmpf #{name},"
    end
  end

  describe "a user's file" do
    @describetag :tmp_dir

    test "gives its ops", %{tmp_dir: dir} do
      File.write!("#{dir}/loom.td", """
      include "mlir/IR/OpBase.td"
      def Loom : Dialect { let name = "loom"; }
      def Wide { int most = 9007199254740993; int least = -1; }
      def Weave : Op<Loom, "weave", [TraitList<[AttrSizedOperandSegments]>]> {
        let summary = "croisé";
        let arguments = (ins Arg<Variadic<I32>, "threads">:$warp, Optional<I32>:$weft,
                             DefaultValuedStrAttr<StrAttr, "twill">:$style);
      }
      """)

      assert {:ok, records} = TableGen.read("#{dir}/loom.td")
      assert %{"most" => 9_007_199_254_740_993, "least" => -1} = records["Wide"]

      assert OpRecord.all(records) == [
               %{
                 name: "loom.weave",
                 summary: "croisé",
                 operands: [{"warp", :variadic}, {"weft", :optional}],
                 segmented?: true,
                 attributes: [%{name: "style", kind: :string, optional?: true, default: "twill"}]
               }
             ]
    end

    test "is refused with TableGen's message", %{tmp_dir: dir} do
      File.write!("#{dir}/loom.td", "def Weave : Absent;")
      assert {:error, message} = TableGen.read("#{dir}/loom.td")
      assert message =~ "loom.td:1:13: error: Couldn't find class 'Absent'"
    end
  end
end
