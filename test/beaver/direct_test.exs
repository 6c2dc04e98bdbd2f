defmodule Beaver.DirectTest.Watch do
  use Beaver.Slang, name: "watch"

  for {name, condition} <- [some: :any_constant, every: :all_constant, second: {:constant, :b}] do
    defop unquote(name)(a = any(), b = a),
      results: [a],
      fold: &report/2,
      fold_when: unquote(condition)
  end

  defp report(op, constants) do
    send(Beaver.DirectTest, {Beaver.MLIR.Operation.name(op), Enum.map(constants, &(&1 != nil))})
    :no_match
  end
end

defmodule Beaver.DirectTest do
  # The short cuts that `>>>` and folding take must not show.
  use Zirium.Case, dialects: [Beaver.DirectTest.Watch]
  use Beaver

  alias Beaver.MLIR.{Attribute, Type}
  alias Beaver.MLIR.Dialect.{Arith, SCF, Tensor}

  test "remembered types follow the operands and attributes, and wrong ones are still refused", %{
    ctx: ctx
  } do
    mlir ctx: ctx do
      built =
        module do
          for _again <- 1..2, type <- ~w(i8 i64 tensor<2xi8>) do
            x =
              Arith.constant(value: ~a{#{if type =~ "tensor", do: "dense<1>", else: 1} : #{type}}) >>>
                :infer

            assert to_string(MLIR.Value.type(Arith.addi(x, x) >>> :infer)) == type

            assert to_string(MLIR.Value.type(Arith.cmpi(x, x, predicate: :eq) >>> :infer)) ==
                     String.replace(type, ~r/i\d+/, "i1")

            assert_raise ArgumentError, ~r/cannot infer/, fn -> Arith.addf(x, x) >>> :infer end
            assert_raise ArgumentError, ~r/cannot infer/, fn -> Arith.addi(x) >>> :infer end
          end
        end
    end

    assert length(MLIR.Operation.descendants(MLIR.verify!(built))) == 18
  end

  test "each op is located at its line, in its file", %{ctx: ctx} do
    block = MLIR.Module.body(MLIR.Module.create!("", ctx: ctx))

    code =
      "use Beaver; mlir ip: block, do: MLIR.Dialect.Arith.constant(value: ~a{1}i8) >>> :infer"

    for file <- ~w(a.exs b.exs a.exs) do
      {value, _binding} = Code.eval_string(code, [block: block], file: file, line: 7)
      assert {^file, 7, _column} = MLIR.Location.position(MLIR.Value.location(value))
    end
  end

  test "handles are checked, and an op with many operands is built once", %{ctx: ctx} do
    mlir ctx: ctx do
      built =
        module do
          x = Arith.constant(value: ~a{1}i8) >>> :infer
          gone = Arith.constant(value: ~a{2}i8) >>> :infer
          MLIR.Operation.erase(MLIR.Value.definer(gone))
          assert_raise MLIR.HandleError, fn -> Arith.addi(x, gone) >>> :infer end
          foreign = Type.i8(ctx: MLIR.Context.create())
          assert_raise MLIR.HandleError, fn -> Arith.addi(x, x) >>> foreign end
          Tensor.from_elements(List.duplicate(x, 5000)) >>> ~t{tensor<5000xi8>}
        end
    end

    assert length(MLIR.Operation.descendants(MLIR.verify!(built))) == 2
    assert length(MLIR.Value.users(x)) == 1
  end

  # A region of `count` constants that yields the last.
  defp constants(ctx, count) do
    mlir ctx: ctx do
      region do
        block do
          last =
            Enum.reduce(1..count, nil, fn _, _ -> Arith.constant(value: ~a{1}i8) >>> :infer end)

          SCF.yield(last) >>> []
        end
      end
    end
  end

  for count <- [1, 61, 62, 63, 3000] do
    test "an op takes regions of #{count} ops once, in their order", %{ctx: ctx} do
      source = "func.func @f(%c: i1) -> i8 {\n%0 = arith.constant 0 : i8\nreturn %0 : i8\n}"
      built = MLIR.Module.create!(source, ctx: ctx)

      choose = fn ip, condition ->
        regions = [constants(ctx, unquote(count)), constants(ctx, 2)]
        mlir ip: ip, do: SCF.if(condition, regions) >>> Type.i8()
      end

      pattern = fn op, [], rewriter ->
        choice = choose.(rewriter, MLIR.Block.get_arg!(MLIR.Operation.block(op), 0))
        MLIR.RewriterBase.replace_op(rewriter, op, choice)
      end

      MLIR.Conversion.Plan.new(mode: :partial)
      |> MLIR.Conversion.Plan.add_dynamically_legal_op(
        "arith.constant",
        &(Attribute.value(&1[:value]) == 1)
      )
      |> MLIR.Conversion.Plan.add_legal_dialect("scf")
      |> MLIR.Conversion.Plan.add_conversion_pattern("arith.constant", pattern)
      |> MLIR.Conversion.Plan.run!(built)

      mlir ip: built, do: choose.(built, Arith.constant(value: ~a{true}) >>> :infer)

      sizes =
        for choice <- MLIR.Operation.descendants(MLIR.verify!(built), "scf.if"),
            region <- MLIR.Operation.regions(choice),
            block <- Beaver.Walker.blocks(region),
            do: Enum.count(Beaver.Walker.operations(block)) - 1

      assert sizes == [unquote(count), 2, unquote(count), 2]
    end
  end

  test "a folder is called only when its condition holds", %{ctx: ctx} do
    Process.register(self(), __MODULE__)

    ops =
      for op <- ~w(some every second),
          a <- ~w(%x %k),
          b <- ~w(%x %k),
          do: ~s|"watch.#{op}"(#{a}, #{b}) : (i8, i8) -> i8\n|

    "func.func @f(%x: i8) {\n%k = arith.constant 1 : i8\n#{ops}return\n}"
    |> MLIR.Module.create!(ctx: ctx)
    |> Beaver.Composer.append("canonicalize")
    |> Beaver.Composer.run!()

    {:messages, calls} = Process.info(self(), :messages)

    assert Enum.sort(Enum.uniq(for {"watch." <> op, known} <- calls, do: {op, known})) == [
             {"every", [true, true]},
             {"second", [false, true]},
             {"second", [true, true]},
             {"some", [false, true]},
             {"some", [true, false]},
             {"some", [true, true]}
           ]
  end

  test "a raised conversion error keeps its locations when its context has gone" do
    assert_raise MLIR.Conversion.Error, ~r/lost.mlir:1:/, fn ->
      MLIR.Context.with_context(fn ctx ->
        module = MLIR.Module.create!("%0 = arith.constant 1 : i8", ctx: ctx, file: "lost.mlir")
        MLIR.Conversion.Plan.run!(MLIR.Conversion.Plan.new(), module)
      end)
    end
  end
end
