defmodule Beaver.ArgumentFormsTest do
  # The rarer ways in which programs written for Beaver call the builders and the drivers.
  use ExUnit.Case, async: true
  use Beaver

  import Beaver.Pattern
  import Beaver.Pattern.Native
  import Zirium.IRHelpers

  alias Beaver.{Composer, SSA}
  alias Beaver.MLIR.{Conversion, ConversionTarget, ExecutionEngine, FrozenRewritePatternSet}
  alias Beaver.MLIR.{Operation, PatternRewriter, Rewrite, RewritePattern, RewritePatternSet}
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Dialect.{Arith, CF, Func, TOSA}
  alias Beaver.Native.{F32, I32, I64}
  alias Beaver.Pattern.Native.Descriptor

  require Func

  @source """
  func.func @f(%x: i32, %y: i32) -> i32 attributes {llvm.emit_c_interface} {
    %z = arith.subi %x, %y : i32
    return %z : i32
  }
  """

  defpat declared() do
    {x, y, t} = {value(), value(), type(Type.i32())}
    {op, _} = Arith.subi(x, y) >>> {:op, t}

    rewrite op do
      replace(op, with: Arith.muli(x, y) >>> t)
    end
  end

  defrewrite written(op, rewriter, _state), root: Arith.subi(), operands: [x, y] do
    mlir ctx: MLIR.context(op), ip: rewriter do
      PatternRewriter.replace_op(rewriter, op, Arith.muli(x, y) >>> Type.i32())
    end
  end

  setup do
    ctx = MLIR.Context.create()
    [ctx: ctx, module: parse(ctx, @source)]
  end

  defp assert_multiplies(module),
    do: assert(names(module) == ~w(func.func arith.muli func.return))

  defp sets(ctx) do
    callback = written().match_and_rewrite
    new = fn -> RewritePatternSet.create(ctx) end

    [
      RewritePatternSet.add(new.(), declared()),
      RewritePatternSet.add(new.(), written(), ctx: ctx),
      RewritePatternSet.add(new.(), Arith.subi(), written(root: "arith.addi"), ctx: ctx),
      RewritePatternSet.add(new.(), Arith.subi(), callback, ctx: ctx, benefit: 3),
      RewritePatternSet.add(
        new.(),
        RewritePattern.create(Arith.subi(), ctx: ctx, match_and_rewrite: callback)
      )
    ]
  end

  test "the greedy driver takes every kind of pattern, list and set", %{ctx: ctx} do
    callback = written().match_and_rewrite
    bare = %Descriptor{name: :bare, root: Arith.subi(), match_and_rewrite: callback}

    lists = [
      [declared()],
      [written()],
      [bare],
      [{Arith.subi(), callback}],
      [{Arith.subi(), bare}]
    ]

    for patterns <- lists ++ sets(ctx) ++ Enum.map(sets(ctx), &RewritePatternSet.freeze/1) do
      module = parse(ctx, @source)
      assert MLIR.apply_(module, patterns) == {:ok, module}
      assert_multiplies(module)
    end
  end

  test "the greedy driver takes an op, and each option", %{module: module} do
    function = find(module, "func.func")

    config =
      [max_iterations: 2, max_num_rewrites: 5, use_top_down_traversal: true] ++
        [enable_folding: false, enable_constant_cse: false]

    assert Rewrite.apply_patterns!(function, [declared()], config) == function
    assert_multiplies(module)
  end

  test "a conversion takes every kind of rewrite pattern too", %{ctx: ctx} do
    target =
      ConversionTarget.create(ctx)
      |> ConversionTarget.add_legal_dialect("arith")
      |> ConversionTarget.add_illegal_op(Arith.subi())

    for set <- sets(ctx) do
      assert_multiplies(Conversion.apply!(:partial, parse(ctx, @source), target, set))
    end
  end

  for rollback <- [true, false] do
    test "a defpat in a plan matches or declines, with rollback: #{rollback}", %{ctx: ctx} do
      plan =
        Plan.new(mode: :partial, rollback: unquote(rollback))
        |> Plan.add_legal_dialect("arith")
        |> Plan.add_illegal_op(Arith.subi())
        |> Plan.add_pattern(declared(), version: 1)

      assert {:ok, %{converted: [%{name: "arith.subi"}]}} =
               Plan.analyze(plan, parse(ctx, @source))

      assert_multiplies(Plan.run!(plan, parse(ctx, @source)))

      assert {:error, %{illegal_ops: [%{name: "arith.subi"}], callback_failure: nil}} =
               Plan.run(plan, parse(ctx, String.replace(@source, "i32", "i8")))
    end
  end

  test "sets are destroyed in either way, and need their context", %{ctx: ctx} do
    [a, b, c, d, e] = sets(ctx)
    assert RewritePatternSet.destroy(a) == :ok
    assert RewritePatternSet.threaded_destroy(ctx, b) == :ok
    assert FrozenRewritePatternSet.destroy(RewritePatternSet.freeze(c)) == :ok
    assert FrozenRewritePatternSet.threaded_destroy(ctx, RewritePatternSet.freeze(d)) == :ok

    for missing <- [
          fn -> RewritePatternSet.add(e, written(), []) end,
          fn -> RewritePattern.create("t.a", match_and_rewrite: written().match_and_rewrite) end,
          fn -> MLIR.ConversionPattern.add(e, "t.a", nil, fn _, _, _ -> :ok end, []) end
        ] do
      assert_raise ArgumentError, ~r/needs the :ctx option/, missing
    end
  end

  test "each adder of a plan refuses an unknown option by its own name" do
    {one, five} = {& &1, fn _, _, _, _, _ -> nil end}

    for {adder, arguments} <- [
          add_dynamically_legal_op: ["t.a", one],
          add_dynamically_legal_dialect: ["t", one],
          mark_recursively_legal: ["t.a", one],
          mark_unknown_dynamically_legal: [one],
          add_conversion: [one],
          add_1_to_n_conversion: [one],
          add_source_materialization: [fn _, _, _, _ -> nil end],
          add_target_materialization: [five],
          add_1_to_n_target_materialization: [five],
          add_conversion_pattern: ["t.a", fn _, _, _ -> :ok end],
          add_pattern: [written()]
        ] do
      add = &apply(Plan, adder, [Plan.new() | arguments] ++ [&1])
      assert [%{kind: ^adder, version: "2"}] = Plan.declaration(add.(version: "2")).entries
      assert [%{version: :unversioned}] = Plan.declaration(add.([])).entries
      assert_raise ArgumentError, ~r/unsupported #{adder} options/, fn -> add.(nope: 1) end
    end
  end

  test "an SSA can be filled in by hand", %{ctx: ctx} do
    module = ~m"".(ctx)

    op =
      %SSA{op: Arith.constant()}
      |> SSA.put_arguments(value: ~a{4}i8)
      |> SSA.put_results(MLIR.Type.i8())
      |> SSA.put_ip(MLIR.Module.body(module))
      |> SSA.put_ctx(ctx)
      |> Operation.create()

    assert MLIR.equal?(find(MLIR.verify!(module), "arith.constant"), op)
  end

  test "blocks and functions are written in each way", %{ctx: ctx} do
    built =
      mlir ctx: ctx do
        module do
          type = Type.ranked_tensor([2], Type.f32())

          Func.func unused(sym_name: "\"pick\"", function_type: Type.function([type], [type])) do
            region do
              block _entry(x >>> type) do
                flag = Arith.constant(true) >>> Type.i(1)
                CF.cond_br(flag, Beaver.Env.block(yes), {Beaver.Env.block(done), [x]}) >>> []
              end

              block yes() do
                sum = TOSA.add(input2: x, input1: x) >>> type
                CF.br({Beaver.Env.block(done), [sum]}) >>> []
              end

              block done(y >>> type) do
                mlir do
                  Func.return(y) >>> []
                end
              end
            end
          end
        end
      end

    assert mlir_opt("#{built}") == "#{built}"

    assert names(MLIR.SymbolTable.lookup(built, "pick")) ==
             ~w(arith.constant cf.cond_br tosa.add cf.br func.return)
  end

  test "a composer with only a context makes pipelines and managers", %{ctx: ctx, module: module} do
    composer =
      Composer.new(ctx: ctx) |> Composer.append({"func.func", [MLIR.Transform.cse(), "sccp"]})

    assert Composer.to_pipeline(composer) == "builtin.module(func.func(cse,sccp))"

    manager = Composer.init(composer, verifier: true)
    assert MLIR.PassManager.run(manager, module) == {:ok, []}
    assert MLIR.PassManager.destroy(manager) == :ok

    assert_raise RuntimeError, ~r/^Unexpected failure parsing pipeline: nope, .*nope/s, fn ->
      module |> Composer.append("nope") |> Composer.run!()
    end
  end

  test "boxed scalars go through a module that was lowered pass by pass", %{ctx: ctx} do
    source =
      @source <>
        """
        func.func @g(%x: i64, %y: f32) -> f32 { return %y : f32 }
        func.func @h() { return }
        """

    jit =
      parse(ctx, source)
      |> Conversion.convert_arith_to_llvm()
      |> Conversion.convert_func_to_llvm()
      |> Composer.run!()
      |> ExecutionEngine.create!(opt_level: 0, shared_lib_paths: [])

    box = I32.make(0)
    assert ExecutionEngine.invoke!(jit, "f", [I32.make(9), I32.make(4)], box) == box
    assert Beaver.Native.to_term(box) == 5

    assert jit
           |> ExecutionEngine.invoke!("g", [I64.make(1), F32.make(0.5)], F32.make(0.0))
           |> Beaver.Native.to_term() == 0.5

    assert ExecutionEngine.invoke!(jit, "h") == :ok
    assert_raise RuntimeError, fn -> ExecutionEngine.invoke!(jit, "absent") end
    assert ExecutionEngine.destroy(jit) == :ok
  end

  test "the formatter's export lists every macro that is written without parentheses" do
    {config, _binding} = Code.eval_file(".formatter.exs")
    exported = config[:export][:locals_without_parens]

    for module <- [Beaver, Beaver.Slang, Beaver.Pattern.Native],
        {name, _arity} = macro <- module.__info__(:macros),
        name != :__using__ do
      assert macro in exported
    end

    assert [defpat: 2, rewrite: 2] -- exported == []
  end
end
