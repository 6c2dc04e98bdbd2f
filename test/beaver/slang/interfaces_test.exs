defmodule Beaver.Slang.InterfacesTest do
  # What `examples/twin` does not show: callbacks, casts, own pointers, mistakes, attachments.
  use ExUnit.Case, async: true

  import Zirium.Dialects
  import Zirium.IRHelpers, only: [build: 4, names: 1]

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, ExternalInterface, Operation, Type}

  defmodule Lab do
    use Beaver.Slang, name: "lab"

    defconstraint values, do: variadic(any(), mixed: true)
    defconstraint symbol, do: base("#builtin.symbol_ref")

    deftype cell(held = any())

    defop pure(x = any()), results: [x], traits: [:pure]
    defop effect()
    defop choosy(), attributes: [ok: boolean()], interfaces: [inlining: &choosy_ok/1]

    defop proc(),
      attributes: [type: base("!builtin.function")],
      regions: [body: :any],
      traits: [:symbol, :isolated_from_above],
      interfaces: [callable: [type: &Attribute.value(proc_type(&1))], inlining: true]

    defop run(arguments = ^values),
      attributes: [target: ^symbol],
      results: [^values],
      interfaces: [call: [callee: :target], inlining: [calls: &worth_it?/2]]

    defop give(^values), traits: [:terminator], interfaces: [inlining: [returns: "lab.jump"]]

    defop jump(passed = ^values),
      successors: [to: {:args, :passed}],
      traits: [:pure],
      interfaces: [branch: []]

    defop widen(any()),
      results: [any()],
      traits: [:pure],
      interfaces: [cast: [compatible: :shape, for_calls: true]]

    defop pick(key = Type.i8(), passed = ^values),
      attributes: [sizes: any()],
      successors: [cases: :variadic],
      interfaces: [branch: [choose: &case_for/2, operands: [cases: {:passed, :sizes}]]]

    defop uses(),
      attributes: [all: any()],
      interfaces: [symbol_user: [references: :all, verify: &all_functions/2]]

    defop join(left = any(), right = any()),
      results: [sum: any()],
      interfaces: [result_types: &joined/2],
      format: "$left `,` $right `:` type($left) `,` type($right)"

    defop digit(), results: [Type.i8()], interfaces: [int_range: 0..9]

    defop new(),
      results: [cell: cell(any())],
      interfaces: [promotable_allocation: [slot: :cell, type: {:parameter, 0}, initial: &zero/2]]

    defop get(from = cell(t = any())),
      results: [t],
      interfaces: [promotable_memory: [loads: :from]]

    defop put(to = cell(t = any()), value = t),
      interfaces: [promotable_memory: [stores: :to, value: :value]]

    defop negate(x = any()), results: [x], traits: [:pure, :involution]
    defop clamp(x = any()), results: [x], traits: [:pure, :idempotent]
    defop each(any(), any()), results: [any()], traits: [:elementwise]
    defop alike(any()), results: [any()], traits: [:same_operands_and_result_shape]
    defop akin(any()), results: [any()], traits: [:same_operands_and_result_element_type]

    defop scope(),
      regions: [:any],
      traits: [:affine_scope, :automatic_allocation_scope, :no_terminator]

    defop group(), regions: [:any], traits: [:recursive_memory_effects, :no_terminator]

    defp worth_it?(_call, callee), do: callee[:dear] == nil
    defp case_for(_op, [key | _]), do: key && Attribute.value(key)

    defp all_functions(_op, targets),
      do:
        if(Enum.all?(targets, & &1[:function_type]), do: :ok, else: {:error, "names no function"})

    defp joined([left, right], _attributes) do
      case {Type.shape(left), Type.shape(right)} do
        {[a], [b]} -> Type.ranked_tensor!([a + b], Type.element_type(left))
        _ -> {:error, "joins only vectors"}
      end
    end

    defp zero(op, type) do
      value = Attribute.integer(type, 0)

      %Beaver.Changeset{
        name: "arith.constant",
        location: Operation.location(op),
        attributes: [value: value],
        results: [type]
      }
    end
  end

  setup do: [ctx: context(Lab)]

  defp run!(ctx, source, pipeline) do
    assert {text, []} = run(parse!(ctx, source), pipeline)
    text
  end

  defp inline(ctx, source), do: run!(ctx, source, "inline{default-pipeline=}")

  describe "inlining" do
    test "is on for pure ops, and otherwise as the op decides", %{ctx: ctx} do
      for {op, inlined?} <- [
            {~s|%y = "lab.pure"(%x) : (i8) -> i8|, true},
            {~s|"lab.effect"() : () -> ()|, false},
            {~s|"lab.choosy"() {ok = true} : () -> ()|, true},
            {~s|"lab.choosy"() {ok = false} : () -> ()|, false}
          ] do
        source =
          "func.func private @g(%x: i8) { #{op} return }" <>
            function("call @g(%i8) : (i8) -> ()\nreturn")

        assert {op, inline(ctx, source) =~ "call @g"} == {op, not inlined?}
      end
    end

    defp procedure(body, attributes \\ "") do
      """
      "lab.proc"() ({
      ^entry(%x: tensor<?xi8>):
      #{body}
      }) {sym_name = "p", sym_visibility = "private", type = (tensor<?xi8>) -> tensor<?xi8> #{attributes}} : () -> ()
      func.func @main(%a: tensor<2xi8>) -> tensor<2xi8> {
        %r = "lab.run"(%a) {target = @p} : (tensor<2xi8>) -> tensor<2xi8>
        return %r : tensor<2xi8>
      }
      """
    end

    @give ~s|"lab.give"(%x) : (tensor<?xi8>) -> ()|

    test "casts what goes in and out, and asks about the call", %{ctx: ctx} do
      assert names(parse!(ctx, inline(ctx, procedure(@give)))) ==
               ~w(func.func lab.widen lab.widen func.return)

      assert inline(ctx, procedure(@give, ", dear")) =~ "lab.run"
    end

    test "turns the returns of several blocks into the declared branch", %{ctx: ctx} do
      text = inline(ctx, procedure(~s|"lab.jump"()[^end] : () -> ()\n^end: #{@give}|))

      assert names(parse!(ctx, text)) ==
               ~w(func.func lab.widen lab.jump lab.jump lab.widen func.return)
    end

    test "needs a call that fits its callee", %{ctx: ctx} do
      assert error(ctx, String.replace(procedure(@give), "2xi8", "2xf32")) =~
               "'lab.run' op passes (tensor<2xf32>), but '@p' takes (tensor<?xi8>)"
    end
  end

  test "references are found at any depth, and keep their symbols alive", %{ctx: ctx} do
    source =
      &~s|module @in { func.func nested @f() func.func nested @g() }\n"lab.uses"() {all = #{&1}} : () -> ()|

    text = run!(ctx, source.("[{k = @in::@f}]"), "symbol-dce")
    assert text =~ "nested @f"
    assert error(ctx, source.("[@in::@h]")) =~ "there is no symbol '@in::@h' in scope"
    assert error(ctx, source.("@in")) =~ "names no function"
  end

  test "a branch may choose among variadic successors", %{ctx: ctx} do
    source =
      &function(
        """
        %key = arith.constant #{&1} : i8
        %seven = arith.constant 7 : i32
        "lab.pick"(%key, %i32, %seven)[^end, ^end] {sizes = array<i32: #{&2}>} : (i8, i32, i32) -> ()
        ^end(%r: i32): return %r : i32
        """,
        "i32"
      )

    assert error(ctx, source.(0, "2, 1")) =~ "divides 2 operand(s) among 2 successor(s)"
    assert error(ctx, source.(0, "2, 0")) =~ "branch has 2 operands for successor #0"
    assert {_text, [message | _]} = run(parse!(ctx, source.(5, "1, 1")), "sccp")
    assert message =~ "'lab.pick' op"
  end

  test "computed types serve the builder, the parser and the verifier", %{ctx: ctx} do
    source = &"func.func @f(%a: tensor<2xi8>, %b: #{&1}) { %r = #{&2}\nreturn }"
    module = parse!(ctx, source.("tensor<3xi8>", "lab.join %a, %b : tensor<2xi8>, tensor<3xi8>"))
    [join] = ops(module, "lab.join")
    sum = Lab.join_sum(join)
    assert to_string(MLIR.Value.type(sum)) == "tensor<5xi8>"

    assert MLIR.to_string(build(ctx, "lab.join", [sum, sum], :infer), generic: true) =~
             "-> tensor<10xi8>"

    assert error(
             ctx,
             source.("i8", ~s|"lab.join"(%a, %a) : (tensor<2xi8>, tensor<2xi8>) -> tensor<3xi8>|)
           ) =~
             "has the result types (tensor<3xi8>), but its operands and attributes give (tensor<4xi8>)"

    assert error(ctx, source.("tensor<i8>", "lab.join %a, %b : tensor<2xi8>, tensor<i8>")) =~
             "joins only vectors"
  end

  test "a declared range decides a comparison", %{ctx: ctx} do
    body =
      ~s|%d = "lab.digit"() : () -> i8\n%ten = arith.constant 10 : i8\n%r = arith.cmpi slt, %d, %ten : i8\nreturn %r : i1|

    assert run!(ctx, function(body, "i1"), "int-range-optimizations") =~ "return %true"
  end

  test "mem2reg promotes a dialect's own pointers", %{ctx: ctx} do
    body = """
    %c = "lab.new"() : () -> !lab.cell<i8>
    %before = "lab.get"(%c) : (!lab.cell<i8>) -> i8
    "lab.put"(%c, %i8) : (!lab.cell<i8>, i8) -> ()
    %after = "lab.get"(%c) : (!lab.cell<i8>) -> i8
    return %before, %after : i8, i8
    """

    text = run!(ctx, function(body, "i8, i8"), "mem2reg")
    assert text =~ "return %c0_i8, %arg1"
    refute text =~ "lab."
  end

  test "involutions and idempotent ops fold", %{ctx: ctx} do
    for {op, left} <- [{"lab.negate", 0}, {"lab.clamp", 1}] do
      body = ~s|%a = "#{op}"(%i8) : (i8) -> i8\n%b = "#{op}"(%a) : (i8) -> i8\nreturn %b : i8|
      assert length(ops(parse!(ctx, run!(ctx, function(body, "i8"), "canonicalize")), op)) == left
    end
  end

  test "the traits of shapes are verified", %{ctx: ctx} do
    source = &"func.func @f(%a: tensor<2xi8>, %b: tensor<3xi8>) { %r = #{&1}\nreturn }"

    for {op, cause} <- [
          {~s|"lab.each"(%a, %b) : (tensor<2xi8>, tensor<3xi8>) -> tensor<2xi8>|, "same shape"},
          {~s|"lab.alike"(%a) : (tensor<2xi8>) -> tensor<3xf32>|, "same shape"},
          {~s|"lab.akin"(%a) : (tensor<2xi8>) -> tensor<2xf32>|, "same element type"},
          {~s|"lab.widen"(%a) : (tensor<2xi8>) -> tensor<3xi8>|, "cannot cast"}
        ],
        do: assert(error(ctx, source.(op)) =~ cause)

    assert parse!(ctx, source.(~s|"lab.alike"(%a) : (tensor<2xi8>) -> tensor<2xf32>|))
  end

  test "a scope admits allocas and affine symbols", %{ctx: ctx} do
    source = &~s|"lab.#{&1}"() ({ ^b(%n: index): #{&2} }) : () -> ()|

    for {body, cause} <- [
          {"%m = memref.alloca() : memref<i8>", "AutomaticAllocationScope"},
          {"affine.for %i = 0 to %n {}", "symbol"}
        ] do
      assert parse!(ctx, source.("scope", body))
      assert error(ctx, source.("group", body)) =~ cause
    end
  end

  test "recursive effects are those of the ops inside", %{ctx: ctx} do
    source = &function(~s|"lab.group"() ({ #{&1} }) : () -> ()\nreturn|)
    refute run!(ctx, source.(~s|%y = "lab.pure"(%i8) : (i8) -> i8|), "cse") =~ "lab.group"
    assert run!(ctx, source.(~s|"lab.effect"() : () -> ()|), "cse") =~ "lab.group"
  end

  describe "an op that is already registered" do
    test "can be given an interface, whether it is from a schema or from C++", %{ctx: ctx} do
      refute ExternalInterface.implemented?(ctx, "emitc.literal", :int_range)
      ExternalInterface.attach(ctx, "emitc.literal", :int_range, fn _op, [] -> 3..3 end)
      ExternalInterface.attach(ctx, "emitc.literal", :names, "three")
      ExternalInterface.attach(ctx, "lab.effect", :inlining, true)

      source =
        ~s|func.func private @g() { "lab.effect"() : () -> () return }| <>
          function(~s|call @g() : () -> ()\n%x = emitc.literal "3" : i8\nreturn %x : i8|, "i8")

      assert to_string(parse!(ctx, source)) =~ "%three = emitc.literal"
      assert run!(ctx, source, "int-range-optimizations") =~ "value = 3 : i8"
      refute inline(ctx, source) =~ "call @g"
    end

    test "is verified against what it was given", %{ctx: ctx} do
      ExternalInterface.attach(ctx, "arith.addi", :loop, body: 0)
      assert error(ctx, function("%r = arith.addi %i8, %i8 : i8\nreturn")) =~ "'arith.addi' op"

      ExternalInterface.attach(ctx, "lab.group", :loop, body: 0, induction: 0)

      assert error(ctx, ~s|"lab.group"() ({ ^b(%i: index): }) : () -> ()|) =~
               "all of induction, lower"

      ExternalInterface.attach(ctx, "lab.give", :inlining, returns: "cf.cond_br")
      assert error(ctx, procedure(@give)) =~ "'cf.cond_br' cannot replace a return"
    end

    test "refuses a declaration that names no part of it", %{ctx: ctx} do
      for {op, key, given, cause} <- [
            {"lab.run", :call, [callee: :goal], "goal"},
            {"lab.run", :loop, [], ":body declaration is required"},
            {"lab.run", :function, [type: :target], "not a symbol"},
            {"lab.run", :inlining, :sometimes, "a boolean"},
            {"arith.addi", :inlining, true, "has an inliner interface in C++"},
            {"arith.addi", :default_dialect, "arith", "was not loaded from a schema"},
            {"lab.run", :lop, [], "the choices are"}
          ] do
        error =
          assert_raise ArgumentError, fn -> ExternalInterface.attach(ctx, op, key, given) end

        assert error.message =~ cause
      end
    end
  end
end
