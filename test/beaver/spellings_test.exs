defmodule Beaver.SpellingsTest do
  # Beaver's names and argument forms for what has another spelling here.
  use ExUnit.Case, async: true
  use Beaver

  import Beaver.Pattern
  import ExUnit.CaptureIO
  import Zirium.IRHelpers

  alias Beaver.{Composer, Env, Native}
  alias Beaver.MLIR.{AffineMap, Attribute, Block, CAPI, Context, ExecutionEngine, FunctionType}
  alias Beaver.MLIR.{Location, Operation, RewritePatternSet, ShapedType, StringRef, Type}
  alias Beaver.MLIR.Dialect.{Arith, CF, Func, MemRef, SCF}

  defpat to_product(benefit: 3) do
    {a, b, t} = {value(), value(), type()}
    {op, _} = Arith.addi(a, b) >>> {:op, [t]}

    rewrite op do
      replace(op, with: Arith.muli(a, b) >>> t)
    end
  end

  setup do
    ctx = Context.create(allow_unregistered: true, async: true, thread_pool: :application)
    %{ctx: ctx, type: &Type.get(&1, ctx: ctx)}
  end

  test "constructors", %{ctx: ctx} do
    map = AffineMap.create(1, 1, [AffineMap.symbol(0), AffineMap.dim(0, ctx: ctx), 3])

    for {made, text} <- [
          {Type.integer(5), "ui5"},
          {Type.integer(5, ctx: ctx), "i5"},
          {Type.i32(signed: true), "si32"},
          {Type.opaque("far", "away"), "!far.away"},
          {Type.function(Type.i1(), []), "(i1) -> ()"},
          {Type.memref!([ShapedType.dynamic_size()], Type.i8(), loc: Location.unknown()),
           "memref<?xi8>"},
          {Attribute.symbol_ref("a", [Attribute.flat_symbol_ref("b"), :c]), "@a::@b::@c"},
          {Attribute.string(12), ~s("12")},
          {Attribute.dense_elements("ab"), "dense<[97, 98]> : tensor<2xi8>"},
          {Attribute.dense_elements(<<1::little-16, 2::little-16>>, {:i, 16}),
           "dense<[1, 2]> : tensor<2xi16>"},
          {Attribute.dense_elements([4], Type.vector!([3], Type.i8())),
           "dense<4> : vector<3xi8>"},
          {Attribute.strided_layout(2, [:dynamic]), "strided<[?], offset: 2>"},
          {MLIR.ODS.operand_segment_sizes([1], ctx: ctx), "array<i32: 1>"},
          {map, "(d0)[s0] -> (s0, d0, 3)"},
          {Attribute.affine_map(map), "affine_map<(d0)[s0] -> (s0, d0, 3)>"},
          {Location.from_env(%{file: "a.ex", line: 4}), "a.ex:4:0"}
        ] do
      assert MLIR.to_string(made, ctx: ctx) == text
    end

    place = Location.file(name: "a", line: 2, ctx: ctx)
    assert {:error, "at a:2:0: " <> _} = Type.vector([0], Type.i1(ctx: ctx), loc: place)
    assert MLIR.location(Block.get_arg!(Block.create([Type.i1()], [place]), 0)) == place
    assert_raise ArgumentError, ~r/one location for each/, fn -> Block.create([], [place]) end
    assert_raise ArgumentError, ~r/thread_pool/, fn -> Context.create(thread_pool: 4) end
    assert_raise ArgumentError, ~r/name of a dialect/, fn -> Type.opaque("1 2", "", ctx: ctx) end
    assert_raise ArgumentError, ~r/is known/, fn -> Type.opaque("llvm", "ptr", ctx: ctx) end
    assert_raise ArgumentError, ~r/balanced/, fn -> Type.opaque("far", "a<", ctx: ctx) end
  end

  test "predicates are the numbers that MLIR parses", %{ctx: ctx} do
    for {op, type, make, names} <- [
          {"cmpi", "i8", &Arith.cmp_i_predicate/1, ~w(eq ne slt sle sgt sge ult ule ugt uge)a},
          {"cmpf", "f32", &Arith.cmp_f_predicate/1,
           ~w(false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true)a}
        ],
        name <- names do
      module =
        parse(ctx, ~s|%x = "t.x"() : () -> #{type}\n arith.#{op} #{name}, %x, %x : #{type}|)

      assert MLIR.equal?(find(module, "arith.#{op}")[:predicate], make.(name))
    end

    assert Arith.operator_to_predicate(:>=, false).(ctx) == Arith.cmp_i_predicate(:uge).(ctx)
    assert Arith.operator_to_predicate(:<).(ctx) == Arith.cmp_i_predicate(:slt).(ctx)
    assert_raise ArgumentError, ~r/one of \[:eq/, fn -> Arith.cmp_i_predicate(:oeq) end
  end

  test "accessors of types", %{type: type} do
    window = type.("memref<2x?xi8, strided<[8, 1], offset: 3>, 1>")

    assert {ShapedType.rank(window), ShapedType.static_dim?(window, 0),
            ShapedType.dim_size(window, 1)} == {2, true, :dynamic}

    assert to_string(MemRef.affine_map(window)) == "(d0, d1) -> (d0 * 8 + d1 + 3)"
    assert to_string(MemRef.layout(type.("memref<2xi8>"))) == "affine_map<(d0) -> (d0)>"
    assert MemRef.strides_and_offset(type.("memref<2x?x3xi8>")) == {[:dynamic, 3, 1], 0}
    assert Attribute.value(MemRef.memory_space(type.("memref<*xi8, 2>"))) == 2
    assert Type.llvm_pointer?(type.("!llvm.ptr")) and not Type.llvm_struct?(type.("!llvm.ptr"))

    for {call, message} <- [
          {fn -> ShapedType.num_elements(window) end, ~r/dynamic shaped type/},
          {fn -> ShapedType.element_type(type.("complex<f32>")) end, ~r/not a shaped type/},
          {fn -> ShapedType.dim_size(window, -1) end, ~r/no dimension -1/},
          {fn -> ShapedType.rank(type.("tensor<*xi8>")) end, ~r/no rank/},
          {fn -> FunctionType.input(type.("() -> i1"), 0) end, ~r/no input 0/},
          {fn -> MemRef.affine_map(type.("memref<*xi8>")) end, ~r/ranked memref/},
          {fn -> MemRef.strides_and_offset(type.("tensor<1xi8>")) end, ~r/ranked memref/}
        ] do
      assert_raise ArgumentError, message, call
    end
  end

  test "questions about ops", %{ctx: ctx} do
    assert Context.infer_type?(ctx, "arith.addi") and not Context.infer_type?(ctx, "func.call")
    assert Context.infer_shaped?(ctx, "tosa.add") and not Context.infer_shaped?(ctx, "arith.addi")
    module = parse(Context.register_translations(ctx), "%0 = arith.constant true")
    assert Operation.infer_type?(find(module, "arith.constant"))
    assert "arith.addi" in MLIR.Dialect.Registry.ops(:all)

    assert capture_io(:stderr, fn -> assert MLIR.dump!(module, generic: true) == module end) =~
             ~s("arith.constant")

    assert_raise RuntimeError, ~r/Attribute is null/, fn -> MLIR.dump!(Attribute.null()) end

    assert MLIR.to_string(module, bytecode: true, bytecode_version: 1) ==
             MLIR.Bytecode.write!(module, desired_emit_version: 1)

    assert MLIR.to_string(Composer.init(Composer.append(module, "cse"))) == "builtin.module(cse)"
  end

  test "the raw names", %{ctx: ctx, type: type} do
    pair = CAPI.mlirLLVMStructTypeIdentifiedGet(ctx, StringRef.create("pair"))
    members = Native.array([type.("i8"), type.("f32")], Type)
    set = &MLIR.LogicalResult.success?(CAPI.mlirLLVMStructTypeSetBody(pair, &1, &2, false))
    assert_raise ArgumentError, ~r/cannot hold itself/, fn -> set.(1, [pair]) end
    assert set.(2, members) and not set.(1, members)
    assert to_string(pair) == ~s|!llvm.struct<"pair", (i8, f32)>|
    assert StringRef.length(CAPI.mlirLLVMStructTypeGetIdentifier(pair)) == 4
    assert CAPI.mlirLLVMStructTypeGetElementType(pair, 1) == type.("f32")

    module = parse(ctx, "func.func private @f() -> i1")
    root = CAPI.mlirSymbolRefAttrGetRootReference(Attribute.get("@f::@g", ctx: ctx))
    function = CAPI.mlirSymbolTableLookup(CAPI.mlirSymbolTableCreate(module), root)
    signature = Attribute.unwrap(function[:function_type])
    assert Func.external?(function) and CAPI.mlirSymbolTableCreate(function) == nil
    assert Attribute.unwrap(function[CAPI.mlirSymbolTableGetSymbolAttributeName()]) == root
    assert Native.to_term(CAPI.mlirFunctionTypeGetNumResults(signature)) == 1
    assert CAPI.mlirFunctionTypeGetResult(signature, 0) == type.("i1")
    assert CAPI.beaverIsOpNameTerminator(StringRef.create("cf.br"), ctx)
  end

  test "a defpat's head may be options, and its set takes more", %{ctx: ctx} do
    {set, pdl} =
      RewritePatternSet.with_pdl_patterns([to_product(), to_product(benefit: 5)], ctx: ctx)

    assert Enum.map(Operation.descendants(pdl, "pdl.pattern"), &Attribute.value(&1[:benefit])) ==
             [1, 5]

    frozen = RewritePatternSet.freeze(set)
    MLIR.Module.destroy(pdl)

    module =
      parse(ctx, "func.func @f(%x: i8) -> i8 { %y = arith.addi %x, %x : i8  return %y : i8 }")

    assert {:ok, _} = MLIR.apply_(module, frozen, debug: false)
    assert "arith.muli" in names(module)
  end

  test "an engine is made of a composer", %{ctx: ctx} do
    source = """
    func.func private @rtclock() -> f64
    func.func @now() -> f64 { %t = call @rtclock() : () -> f64  return %t : f64 }
    """

    options = [
      object_dump: true,
      enable_pic: false,
      shared_lib_paths: ExecutionEngine.runtime_libs()
    ]

    engine =
      ctx
      |> parse(source)
      |> Composer.append("convert-to-llvm")
      |> ExecutionEngine.create!(options)

    box =
      ExecutionEngine.invoke!(ExecutionEngine.init(engine), "now", [], Native.F64.make(0.0),
        dirty: :io_bound
      )

    assert Native.to_term(box) > 0
  end

  describe "building" do
    test "globals, other functions, and a module's location", %{ctx: ctx} do
      place = Location.file(name: "m", line: 1, ctx: ctx)

      module =
        mlir ctx: ctx do
          module loc: place do
            MemRef.global("hi") >>> :infer
            MemRef.global("hi", sym_name: Attribute.string("named"), constant: true) >>> :infer

            Func.func_like f(function_type: ~t{!llvm.func<void ()>}), "llvm.func" do
            end
          end
        end

      assert MLIR.location(MLIR.verify!(module)) == place

      assert to_string(module) =~
               ~s|@"49f68a5c8493ec2c0bf489821c21fc3b" : memref<2xi8> = dense<[104, 105]>|

      assert to_string(module) =~ "memref.global constant @named : memref<2xi8>"
      assert to_string(module) =~ "llvm.func @f()"
    end

    test "the context stays, and ops after a module are detached", %{ctx: ctx} do
      mlir ctx: ctx do
        module do
        end

        assert Operation.block(MLIR.Value.owner!(Arith.constant(true) >>> Type.i1())) == nil
      end

      assert Env.context() == ctx
      other = Block.create([], ctx: Context.create())

      mlir blk: other do
        cell = MemRef.alloca(operandSegmentSizes: :infer) >>> ~t{memref<i1>}
        flag = Arith.constant(true) >>> Type.i1()
        op = Beaver.SSA.op("llvm.store", value: flag, addr: cell) >>> []
        assert MLIR.equal?(Operation.block(op), other)
      end
    end

    test "an unknown op takes named operands in their order", %{ctx: ctx} do
      [a, b] = Enum.to_list(Operation.results(build(ctx, "t.two", [], [Type.i1(), Type.i8()])))
      op = build(ctx, "t.user", z: b, a: [a, b])
      assert Enum.map(Operation.operands(op), &to_string(MLIR.Value.type(&1))) == ~w(i8 i1 i8)
    end

    test "a block's name is a variable, and a variable may name a block", %{ctx: ctx} do
      mlir ctx: ctx do
        module do
          Func.func f(function_type: Type.function([], [])) do
            region do
              last = 7

              block do
                alias_of_middle = Env.block(middle)
                assert alias_of_middle == middle
                CF.br(Env.block(alias_of_middle)) >>> []
              end

              block middle() do
                CF.br(Env.block(last)) >>> []
              end

              block last() do
                Func.return() >>> []
              end

              assert last == 7
              assert Operation.name(Block.terminator(middle)) == "cf.br"
            end
          end
        end
      end
      |> MLIR.verify!()
    end

    test "a nested region has blocks of its own, whatever their names", %{ctx: ctx} do
      mlir ctx: ctx do
        module do
          Func.func f(function_type: Type.function([], [])) do
            region do
              block entry() do
                outer = Env.block(done)

                SCF.execute_region do
                  region do
                    block entry() do
                      CF.br(Env.block(done)) >>> []
                    end

                    block done() do
                      SCF.yield() >>> []
                    end
                  end
                end >>> []

                CF.br(outer) >>> []
              end

              block done() do
                Func.return() >>> []
              end
            end
          end
        end
      end
      |> MLIR.verify!()
    end

    test "an undefined block whose name starts with _ is left to the verifier", %{ctx: ctx} do
      module =
        mlir ctx: ctx do
          module do
            Func.func f(function_type: Type.function([], [])) do
              region do
                block do
                  CF.br(Env.block(_nowhere)) >>> []
                end
              end
            end
          end
        end

      assert_raise RuntimeError, ~r/block defined in another region/, fn ->
        MLIR.verify!(module)
      end
    end
  end
end
