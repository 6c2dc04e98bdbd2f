defmodule Zirium.Safety.Arguments do
  @moduledoc false
  # Random arguments: mostly of the right kind, and now and then foreign, wrong or absurd.

  alias Beaver.MLIR
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Type
  alias Zirium.Safety.{Pool, RandomCalls}

  @program """
  func.func private @sink(i32)
  func.func @f(%x: i32, %c: i1, %n: index) -> i32 {
    %one = arith.constant 1 : i32
    %a = arith.addi %x, %one : i32
    %b = "mill.grind"(%a) : (i32) -> i32
    %l = scf.for %i = %n to %n step %n iter_args(%s = %b) -> i32 {
      %t = arith.muli %s, %a : i32
      scf.yield %t : i32
    }
    cf.cond_br %c, ^left(%l : i32), ^right
  ^left(%y: i32):
    call @sink(%y) : (i32) -> ()
    return %y : i32
  ^right:
    %r = "mill.loop"() ({
    ^bb0(%z: i32):
      "mill.yield"(%z, %a) : (i32, i32) -> ()
    }) : () -> i32
    return %r : i32
  }
  """

  @plain """
  func.func @g(%x: i32, %c: i1) -> i32 {
    %r = scf.if %c -> i32 {
      %d = arith.subi %x, %x : i32
      scf.yield %d : i32
    } else {
      scf.yield %x : i32
    }
    return %r : i32
  }
  """

  @schema """
  irdl.dialect @mill {
    irdl.operation @grind {
      %0 = irdl.is i32
      irdl.operands(in: %0)
      irdl.results(out: %0)
    }
  }
  """

  @integers [0, 1, 2, 3, 8, 32, 64, -1, 65, 2 ** 24, 2 ** 31, 2 ** 63 - 1, -(2 ** 63), 2 ** 64]
  @present ~w(arith.addi arith.muli arith.constant mill.grind mill.loop mill.yield func.func
              func.return func.call scf.for scf.if scf.yield cf.cond_br arith.subi)

  @choices %{
    program: [@program, @program, @plain],
    schema: [@schema],
    boolean: [true, false],
    index: [0, 0, 0, 0, 1, 1, 2, 7, -1, 2 ** 32, 2 ** 64],
    small: [0, 1, 2, 3],
    key: [0, 1, -1, 9, 2 ** 64, :a, "a", :offset],
    integer: @integers,
    extent: [1, 2, 2, 3, 0, -1, :dynamic, 2 ** 62],
    number: [1.5, -0.0, 1.0e300 | @integers],
    symbol: ["f", "g", "sink", "", "a\0b", <<255>>],
    dialect: ~w(mill arith llvm irdl none),
    root: @present,
    op_name: @present ++ ~w(cf.br builtin.module builtin.unrealized_conversion_cast arith.cmpi x),
    attribute_name: ~w(value sym_name callee function_type operandSegmentSizes predicate note),
    type_text:
      ~w(i1 i32 i32 i64 i0 f32 index none tensor<2xi32> memref<?xf32> vector<2xi1> i) ++
        ["(i1) -> i32", "memref<2xi8, strided<[?]>>", "!llvm.struct<(ptr)>", "!llvm.void"],
    attribute_text:
      ["1 : i32", "2.0 : f32", "unit", "@f", "\"g\"", "(i32) -> i32", "array<i32: 1, 9, -1>"] ++
        ["dense<1> : tensor<2xi32>", "affine_map<(d0) -> (d0)>", "loc(unknown)", "[", "{a}"] ++
        [
          "[1, []]",
          "array<i1>",
          "strided<[?]>",
          "#ptr.generic_space",
          "dense<[0, 1]> : vector<2xi1>"
        ],
    # Not `inline`, whose crash on these programs is known.
    pipeline:
      ~w(canonicalize cse symbol-dce sccp convert-scf-to-cf convert-to-llvm nonsense) ++
        ["loop-invariant-code-motion", "func.func(cse,canonicalize)"],
    print_options: [[generic: true], [debug_info: true], [skip_regions: true]],
    greedy_options: [[max_iterations: 2, max_num_rewrites: 6]]
  }

  @pdl_removals [
    "pdl.replace %op with %new",
    "pdl.replace %op with (%ys : !pdl.range<value>)",
    "pdl.replace %op with (%made : !pdl.value)",
    "pdl.erase %op"
  ]

  @nonsense [nil, :infer, -1, 1.5, "", <<255>>, [], [nil], {}, %{}, [1 | 2]]

  def program, do: @program

  def make(kind) do
    case :rand.uniform(100) do
      1 -> Enum.random(@nonsense)
      2 -> Pool.any()
      3 when is_atom(kind) -> Pool.pick(kind, RandomCalls.other_pool()) || fitting(kind)
      _ -> fitting(kind)
    end
  end

  def fitting(kind) when is_map_key(@choices, kind), do: Enum.random(@choices[kind])
  def fitting({:list, kind}), do: for(_ <- 1..Enum.random([0, 1, 1, 2, 2, 3])//1, do: make(kind))
  def fitting({:few, kind}), do: for(_ <- 1..Enum.random([0, 0, 0, 1])//1, do: make(kind))
  def fitting(options) when is_list(options), do: for({key, it} <- options, do: {key, make(it)})
  def fitting(:in_context), do: [ctx: make(:context)]
  def fitting(:shape), do: fitting({:list, :extent})
  def fitting(:named), do: {String.to_atom(fitting(:attribute_name)), make(:attribute)}
  def fitting(:named_attribute), do: MLIR.NamedAttribute.get(make(:symbol), make(:attribute))

  def fitting(:affine_map),
    do: MLIR.AffineMap.create(1, 0, [MLIR.AffineMap.dim(0)], fitting(:in_context))

  def fitting(:results), do: Enum.random([:infer, fitting({:list, :type}), [make(:type)]])
  def fitting(:handle), do: Pool.any()
  def fitting(:ir), do: Pool.pick(Enum.random([:module, :module, :op]))

  def fitting(:choice), do: fn _use -> make(:boolean) end

  def fitting(:schedule) do
    step =
      Enum.random([
        ~s(transform.annotate %found "note"),
        "transform.apply_cse to %found",
        "transform.apply_dce to %found",
        "transform.apply_patterns to %found { transform.apply_patterns.canonicalization }",
        ~s(transform.match.operation_name %found ["func.func"])
      ])

    """
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        %found = transform.structured.match ops{["#{fitting(:root)}"]} in %root : (!transform.any_op) -> !transform.any_op
        #{step} : !transform.any_op
        transform.yield
      }
    }
    """
  end

  def fitting(:pass) do
    body = RandomCalls.callback()
    {"random", Enum.random(["builtin.module", "func.func"]), fn op -> body.([op]) end}
  end

  def fitting(:pattern) do
    body = RandomCalls.callback()

    {fitting(:root),
     fn _pattern, op, rewriter, state ->
       body.([op, rewriter])
       {Enum.random([:ok, :error]), state}
     end}
  end

  def fitting(:pdl) do
    Zirium.Safety.Limits.pdl("""
    %xs = pdl.operands
    %ts = pdl.types
    %maker = pdl.operation(%xs : !pdl.range<value>) -> (%ts : !pdl.range<type>)
    %made = pdl.result 0 of %maker
    %ys = pdl.operands
    %us = pdl.types
    %op = pdl.operation "#{fitting(:root)}"(%made, %ys : !pdl.value, !pdl.range<value>) -> (%us : !pdl.range<type>)
    pdl.rewrite %op {
      %new = pdl.operation "#{fitting(:op_name)}"(%ys : !pdl.range<value>) -> (%#{Enum.random(~w(ts us us))} : !pdl.range<type>)
      #{Enum.random(@pdl_removals)} #{Enum.random(["", "pdl.erase %maker", "pdl.replace %maker with (%xs : !pdl.range<value>)"])}
    }
    """)
  end

  def fitting(:plan) do
    body = RandomCalls.callback()
    pattern = RandomCalls.callback()
    answer = fn given, answers -> body.(given) && Enum.random(answers.()) end
    value = fn -> [make(:value), :declined] end
    widened = Enum.take_random(~w(i32 i1 index), Enum.random(0..2))

    {split, ways} =
      {Enum.take_random(~w(i32 i1 index), Enum.random([0, 0, 1])), Enum.random([0, 2])}

    legality = &answer.([&1], fn -> [:illegal, :illegal, :legal] end)

    convert = fn op, operands, rewriter ->
      pattern.([op, operands, rewriter])
      if :rand.uniform(4) > 1, do: replace(op, operands, rewriter)
      if :rand.uniform(4) == 1, do: pattern.([operands, rewriter])
      Enum.random([:ok, :ok, :ok, :no_match])
    end

    plan =
      [
        mode: Enum.random([:partial, :partial, :partial, :full]),
        rollback: fitting(:boolean),
        # A callback may wait for a context that the callback around it has.
        timeout: 1000,
        folding_mode: Enum.random([:never, :before_patterns, :after_patterns])
      ]
      |> Plan.new()
      |> Plan.add_legal_dialect(Enum.random(~w(arith builtin mill)))
      |> Plan.add_conversion(&if(to_string(&1) in widened, do: Type.i64(), else: &1))
      |> Plan.add_1_to_n_conversion(
        &if(to_string(&1) in split, do: List.duplicate(Type.i8(), ways), else: :declined)
      )
      |> Plan.add_source_materialization(&answer.([&1, &2, &3, &4], value))
      |> Plan.add_target_materialization(&answer.([&1, &2, &3, &4, &5], value))
      |> Plan.add_structural_conversions(Enum.take_random([:func, :cf, :scf], Enum.random(0..3)))

    plan = if :rand.uniform(3) == 1, do: Plan.add_pattern(plan, fitting(:pdl)), else: plan

    for root <- Enum.take_random(@present, Enum.random(1..5)), reduce: plan do
      plan ->
        if(fitting(:boolean), do: Plan.add_dynamically_legal_op(plan, root, legality), else: plan)
        |> Plan.add_conversion_pattern(root, convert, one_to_n: fitting(:boolean))
    end
  end

  def fitting(kind), do: Pool.pick(kind)

  # A sound rewrite, without which few conversions would get far.
  defp replace(op, operands, rewriter) do
    types = Enum.map(Beaver.MLIR.Operation.results(op), &Beaver.MLIR.Value.type/1)
    new = Zirium.IRHelpers.insert(rewriter, "done.op", List.flatten(operands), types)
    Beaver.MLIR.RewriterBase.replace_op(rewriter, op, new)
  end
end
