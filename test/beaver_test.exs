defmodule BeaverTest do
  use ExUnit.Case, async: true
  use Beaver

  alias Beaver.MLIR.Dialect.{Arith, CF, Func, MemRef, SCF}
  alias Beaver.MLIR.{ExecutionEngine, Location, Operation, RewriterBase, Value}
  alias Beaver.{Env, SSA, Walker}

  setup do: %{ctx: MLIR.Context.create()}

  defp assert_ir(built, text) do
    expected = MLIR.Module.create!(text, ctx: MLIR.context(built))
    assert MLIR.to_string(MLIR.verify!(built)) == MLIR.to_string(expected)
  end

  test "blocks may be named before they are defined", %{ctx: ctx} do
    built =
      mlir ctx: ctx do
        module "test.tag": ~a{1}i8 do
          Func.func gcd(function_type: Type.function([Type.i32(), ~t{i32}], [Type.i32()])) do
            region do
              block entry(x >>> Type.i32(), y >>> Type.i32()) do
                zero = Arith.constant(value: Attribute.integer(Type.i32(), 0)) >>> :infer
                CF.br({Env.block(test), [x, y]}) >>> []
              end

              block test(a >>> Type.i32(), b >>> Type.i32()) do
                done = Arith.cmpi(b, zero, predicate: "0 : i64") >>> Type.i1()
                CF.cond_br(done, {Env.block(exit), [a]}, Env.block(step)) >>> []
              end

              block step() do
                CF.br({Env.block(test), [b, Arith.remui(a, b) >>> :infer]}) >>> []
              end

              block exit(result >>> Type.i32()) do
                Func.return(result) >>> []
              end
            end
          end
        end
      end

    assert_ir(built, """
    module attributes {test.tag = 1 : i8} {
      func.func @gcd(%x: i32, %y: i32) -> i32 {
        %zero = arith.constant 0 : i32
        cf.br ^test(%x, %y : i32, i32)
      ^test(%a: i32, %b: i32):
        %done = arith.cmpi eq, %b, %zero : i32
        cf.cond_br %done, ^exit(%a : i32), ^step
      ^step:
        %rest = arith.remui %a, %b : i32
        cf.br ^test(%b, %rest : i32, i32)
      ^exit(%result: i32):
        return %result : i32
      }
    }
    """)

    assert built |> ExecutionEngine.create!(lower: true) |> ExecutionEngine.call!("gcd", [84, 36]) ==
             12
  end

  test "ops take regions, also from a comprehension, and named operands", %{ctx: ctx} do
    built =
      mlir ctx: ctx do
        module do
          yes = Arith.constant(true) >>> Type.i1()

          size =
            SCF.if yes do
              for n <- [2, 3] do
                region do
                  block do
                    SCF.yield(Arith.constant(value: Attribute.index(n)) >>> :infer) >>> []
                  end
                end
              end
            end >>> Type.index()

          MemRef.alloc(dynamic_sizes: size) >>> Type.memref([:dynamic], Type.f32(ctx: ctx))
          MemRef.alloc(size, operandSegmentSizes: ODS.segment_sizes([1, 0])) >>> ~t{?xi8}memref

          Func.func(
            ignored(
              sym_name: "given",
              function_type: ~t{() -> ()},
              sym_visibility: ~a{"private"}
            ),
            do: nil
          )
        end
      end

    assert_ir(built, """
    %yes = arith.constant true
    %size = scf.if %yes -> index {
      %two = arith.constant 2 : index
      scf.yield %two : index
    } else {
      %three = arith.constant 3 : index
      scf.yield %three : index
    }
    %a = memref.alloc(%size) : memref<?xf32>
    %b = memref.alloc(%size) : memref<?xi8>
    func.func private @given()
    """)
  end

  test "the right side of >>> decides what it gives", %{ctx: ctx} do
    mlir ctx: ctx do
      module do
        i8 = Type.i8()
        assert %Value{} = x = Arith.constant(value: ~a{1}i8) >>> [i8]
        assert [%Value{}, %Value{}] = Arith.mului_extended(x, x) >>> :infer
        assert {%Operation{}, %Value{}} = Arith.addi(x, x) >>> {:op, i8}
        assert {%Operation{}, [%Value{}]} = Arith.addi(x, x) >>> {:op, [i8]}
        assert {%Operation{}, %Value{}} = x |> Arith.addi(x) >>> {:op, :infer}
        assert %Operation{} = CF.assert(Arith.constant(false) >>> :infer, msg: ~a{"no"}) >>> []
      end
    end
  end

  test "an op is located at its call site, unless it is given a location", %{ctx: ctx} do
    place = Location.file(name: "input", line: 7, ctx: ctx)

    mlir ctx: ctx do
      module do
        {value, line} = {Arith.constant(true) >>> Type.i1(), __ENV__.line}
        assert to_string(Value.location(value)) == "test/beaver_test.exs:#{line}:0"
        assert Value.location(Arith.constant(true, place) >>> Type.i1()) == place
        assert Value.location(Arith.xori(value, value, loc: place) >>> :infer) == place
      end
    end
  end

  test "loc: locates all that is built inside, and ends with its mlir", %{ctx: ctx} do
    place = Location.file(name: "input", line: 7, ctx: ctx)

    mlir ctx: ctx, loc: Location.file(name: "input", line: 7) do
      built =
        module do
          {op, inherited} = Arith.constant(true) >>> {:op, Type.i1()}
          own = Arith.constant(true, loc: Location.unknown()) >>> Type.i1()
          block(entry(argument >>> Type.i1()), do: :ok)
          assert Beaver.Env.location() == place
        end
    end

    assert Enum.map([inherited, argument], &Value.location/1) == [place, place]
    assert MLIR.Operation.location(built) == place
    assert Location.parts(Value.location(own)) == :unknown

    mlir ip: built do
      assert Value.location(mlir(loc: op, do: Arith.constant(true) >>> Type.i1())) == place
      assert to_string(Beaver.Env.location()) == "test/beaver_test.exs:#{__ENV__.line}:0"
    end

    assert_raise ArgumentError, ":loc must be a location or an op, got: 7", fn ->
      mlir(ctx: ctx, loc: 7, do: :ok)
    end
  end

  test "a list of types binds a list of block arguments", %{ctx: ctx} do
    mlir ctx: ctx do
      block(entry(none >>> [], pair >>> [Type.i8(), Type.f32()], last >>> Type.i1()), do: :ok)
    end

    assert none == []
    assert Enum.map(pair, &"#{Value.type(&1)}") == ["i8", "f32"]
    assert Value.index(last) == 2
  end

  defp double(%SSA{arguments: [x]} = ssa), do: ssa |> SSA.put_arguments([x]) |> Arith.addi()

  defp flag(block) do
    mlir ip: block do
      Arith.constant(false) >>> Type.i1()
    end
  end

  test "functions of one's own build ops", %{ctx: ctx} do
    built =
      mlir ctx: ctx do
        module do
          quadruple = &double(%{&1 | arguments: [double(&1)]})
          quadruple.(flag(Env.block())) >>> :infer
        end
      end

    assert_ir(built, """
    %0 = arith.constant false
    %1 = arith.addi %0, %0 : i1
    %2 = arith.addi %1, %1 : i1
    """)
  end

  test "an inner mlir inherits the context, and its insertion point ends with it", %{ctx: ctx} do
    built =
      mlir ctx: ctx do
        module do
          {last, _} = Arith.constant(true) >>> {:op, Type.i1()}
          rewriter = RewriterBase.create(Env.context())
          RewriterBase.set_insertion_point_before(rewriter, last)

          mlir ip: rewriter do
            assert Env.ip() == rewriter
            assert MLIR.equal?(Env.block(), Operation.block(last))
            first = Arith.constant(false) >>> Type.i1()
          end

          Arith.andi(first, first) >>> :infer
        end
      end

    assert_ir(built, """
    %false = arith.constant false
    %true = arith.constant true
    %0 = arith.andi %false, %false : i1
    """)
  end

  test "a block outside a region is detached, and a region outside an op is free", %{ctx: ctx} do
    mlir ctx: ctx do
      body = block(do: Func.return() >>> [])
      assert MLIR.Block.region(body) == nil
      free = region(do: MLIR.Region.append(Env.region(), body))

      module do
        function = Func.func(f(function_type: Type.function([], [])), do: free)
        assert MLIR.equal?(Func.entry_block(function), body)
        assert Enum.count(Walker.regions(function)) == 1
      end
    end
  end

  test "sigils wait for a context", %{ctx: ctx} do
    name = "f"
    assert MLIR.to_string(~m"func.func private @#{name}()".(ctx)) =~ "@f()"
    assert to_string(~a{1}i32.(ctx)) == "1 : i32"
    assert to_string(~t{f32}complex.(ctx)) == "complex<f32>"
  end

  test "mistakes at run time are named, and leave nothing behind", %{ctx: ctx} do
    assert_raise ArgumentError, ~r/no context/, fn -> module(do: :ok) end

    mlir ctx: ctx do
      for {build, message} <- [
            {fn -> region(do: block(do: CF.br(Env.block(nowhere)) >>> [])) end,
             ~r/block nowhere is referred to/},
            {fn -> Arith.constant(true) >>> Type.i1() end, ~r/no insertion point/},
            {fn -> module(do: region(do: Func.return() >>> [])) end, ~r/no insertion point/},
            {fn -> Env.block(outside) end, ~r/no region/},
            {fn -> Arith.constant(value: ~a{1}) end, ~r/arith.constant is built with `>>>`/},
            {fn -> module(do: Arith.addi(1, 2) >>> []) end, ~r/invalid argument for an op: 1/},
            {fn -> mlir(block: nil, do: :ok) end, ~r/unsupported mlir options: \[:block\]/}
          ] do
        assert_raise ArgumentError, message, build
      end
    end

    refute Enum.any?(Process.get_keys(), &match?({Beaver.DSL.Scope, _}, &1))
  end

  test "mistakes at compile time are named" do
    for {code, message} <- [
          {"mlir(do: x >>> [])", ~r/left of >>> must be a call.*got: x/},
          {"mlir(do: (1 + 2) >>> [])", ~r/left of >>> must be a call/},
          {"mlir(do: block(entry(x), do: x))", ~r/`name >>> type`, got: x/},
          {"mlir(ctx: nil)", ~r/mlir needs a do block/}
        ] do
      assert_raise ArgumentError, message, fn -> Code.eval_string("use Beaver\n" <> code) end
    end
  end
end
