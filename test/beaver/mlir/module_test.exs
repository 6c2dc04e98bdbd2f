defmodule Beaver.MLIR.ModuleTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{Bytecode, Context, Diagnostic, Module, Operation}

  @source """
  func.func @twice(%x: i32) -> i32 {
    %sum = arith.addi %x, %x : i32
    return %sum : i32
  }
  """

  setup do: [ctx: Context.create()]

  test "prints what mlir-opt prints", %{ctx: ctx} do
    module = parse(ctx, @source)
    assert MLIR.to_string(module) == mlir_opt(@source)
    assert "#{module}" == mlir_opt(@source)

    assert MLIR.to_string(module, generic: true) ==
             mlir_opt(@source, ["--mlir-print-op-generic"])
  end

  test "is deferred without a context", %{ctx: ctx} do
    assert {:ok, %Module{}} = Module.create(@source).(ctx)
    assert MLIR.to_string(Module.create(@source), ctx: ctx) =~ "@twice"
    assert_raise ArgumentError, ~r/needs the :ctx option/, fn -> Module.create!(@source) end
  end

  test "reports where the text is wrong", %{ctx: ctx} do
    assert {:error, [{:error, location, message, []}]} =
             Module.create("\n  arith.nope", ctx: ctx, file: "in.mlir")

    assert "#{location}" == "in.mlir:2:3"
    assert message =~ "arith.nope"

    assert_raise ArgumentError, ~r/^fail to parse module\nat -:1:1: /, fn -> parse(ctx, "?") end
  end

  test "verifies unless told not to", %{ctx: ctx} do
    invalid = "func.func @f() -> i32 { return }"
    assert {:error, [{:error, _, message, [_ | _]}] = found} = Module.create(invalid, ctx: ctx)
    assert message =~ "has 0 operands"
    assert Diagnostic.format(found, "no") =~ ~r/^no\nat -:1:25: .*\n  at -:1:25: see current/

    module = Module.create!(invalid, ctx: ctx, verify: false)
    refute MLIR.verify?(module)
    assert_raise RuntimeError, ~r/has 0 operands/, fn -> MLIR.verify!(module) end
    assert "#{module}" =~ ~s|"func.return"()|
    assert MLIR.verify(nil) == :null
  end

  test "reads a byte-order mark and CRLF, and names UTF-16", %{ctx: ctx} do
    windows = "\uFEFF" <> String.replace(@source, "\n", "\r\n")
    assert "#{parse(ctx, windows)}" == "#{parse(ctx, @source)}"

    utf16 = :unicode.characters_to_binary(windows, :utf8, {:utf16, :little})
    assert_raise ArgumentError, ~r/UTF-16/, fn -> parse(ctx, utf16) end
  end

  test "a thousand nested regions work, and far more are refused", %{ctx: ctx} do
    nested = &(String.duplicate("module {", &1) <> String.duplicate("}", &1))
    assert length(names(parse(ctx, nested.(1000)))) == 999
    assert_raise ArgumentError, ~r/max_nesting/, fn -> parse(ctx, nested.(100_000)) end
  end

  test "round-trips through bytecode, which mlir-opt reads too", %{ctx: ctx} do
    module = parse(ctx, @source)
    bytecode = Bytecode.write!(module)

    assert MLIR.to_string(module, bytecode: true) == bytecode
    assert "#{Bytecode.read!(bytecode, ctx: Context.create())}" == "#{module}"
    assert mlir_opt(bytecode) == "#{module}"
  end

  test "writes only the bytecode versions that exist", %{ctx: ctx} do
    module = parse(ctx, @source)
    assert {:ok, older} = Bytecode.write(module, desired_emit_version: 1)
    assert older != Bytecode.write!(module)
    assert {:ok, _} = Bytecode.read(older, ctx: ctx)

    for version <- [-1, 999] do
      assert Bytecode.write(module, desired_emit_version: version) ==
               {:error, :unsupported_bytecode_version}
    end

    assert_raise ArgumentError, fn -> Bytecode.write!(module, desired_emit_version: 999) end
  end

  test "is an op, and only a builtin.module is one", %{ctx: ctx} do
    module = parse(ctx, "module attributes {t.mark} {}")
    op = Operation.from_module(module)

    assert Operation.name(op) == "builtin.module"
    assert Operation.from_module(op) == op
    assert Module.from_operation(op) == module
    assert MLIR.equal?(op, module)
    assert "#{module["t.mark"]}" == "unit"

    func = find(parse(ctx, @source), "func.func")
    assert_raise MLIR.HandleError, fn -> Module.from_operation(func) end
  end

  describe "contexts" do
    test "know upstream's dialects, or none", %{ctx: ctx} do
      assert "arith" in Context.dialects(ctx)
      assert Context.terminator?(ctx, "func.return")
      refute Context.terminator?(ctx, "func.func")
      refute Context.registered?(ctx, "func.nope")
      assert "call" in MLIR.Dialect.Registry.ops("func")

      bare = Context.create(all_dialects: false)
      assert Context.dialects(bare) == ["builtin"]
      assert {:error, _} = Module.create(@source, ctx: bare)
    end

    test "accept unknown dialects on request", %{ctx: ctx} do
      text = ~s|"who.knows"() : () -> ()|
      assert {:error, _} = Module.create(text, ctx: ctx)
      assert {:ok, _} = Module.create(text, ctx: Context.allow_unregistered_dialects(ctx))
    end

    test "name what they do not understand", %{ctx: ctx} do
      assert_raise ArgumentError, ~r/Did you mean "arith"/, fn ->
        Context.load_dialect(ctx, "airth")
      end

      assert_raise ArgumentError, ~r/\[:thread\].*:threading/, fn -> Context.create(thread: 1) end
    end
  end
end
