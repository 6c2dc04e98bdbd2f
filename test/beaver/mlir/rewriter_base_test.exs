defmodule Beaver.MLIR.RewriterBaseTest do
  use ExUnit.Case, async: true

  import Zirium.IRHelpers

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.{Block, ConversionPatternRewriter, Operation, PatternRewriter, Region}
  alias Beaver.MLIR.{RewriterBase, Type}
  alias Beaver.MLIR.Conversion.Plan

  # Each change is made when a driver meets `t.go`, which is then erased.
  @source """
  %a = "t.a"() : () -> i8
  %b = "t.b"() : () -> i8
  "t.go"() : () -> ()
  "t.use"(%a) : (i8) -> ()
  "t.box"() ({
  ^first(%x: i8):
    "t.in"(%a, %x) : (i8, i8) -> ()
  ^second:
    "t.last"() : () -> ()
  }) : () -> ()
  """

  @box "box{(i8): in(a,arg) | last}"

  @changes [
    set_insertion_point_before: "new a b use(a) #{@box}",
    set_insertion_point_after: "a new b use(a) #{@box}",
    set_insertion_point_after_value: "a b new use(a) box{(i8): new in(a,arg) | last}",
    set_insertion_point_to_start: "a b use(a) box{(i8): in(a,arg) | new last}",
    set_insertion_point_to_end: "a b use(a) box{(i8): in(a,arg) | last new}",
    with_insertion_point: "new a b new use(a) #{@box}",
    clone: "a b #{@box} use(a) #{@box}",
    clone_without_regions: "a b box{} use(a) #{@box}",
    clone_region_before: "a b use(a) box{(i8): in(a,arg) | (i8): in(a,arg) | last | last}",
    inline_region_before: "a b new{(i8): in(a,arg) | last} use(a) box{}",
    create_block_before: "a b use(a) box{(i8): in(a,arg) | (f32): new | last}",
    create_block: "a b use(a) box{(i8): in(a,arg) | last | new}",
    move_block_before: "a b use(a) box{last | (i8): in(a,arg)}",
    inline_block_before: "a b in(a,b) use(a) box{last}",
    merge_blocks: "a b use(a) box{(i8): in(a,arg) last}",
    split_block_before: "a b use(a) box{(i8): in(a,arg) | new | last}",
    erase_block: "a b use(a) box{(i8): in(a,arg)}",
    erase_op: "a b #{@box}",
    move_op_before: "b a use(a) #{@box}",
    move_op_after: "a b #{@box} use(a)",
    finalize_op_modification: "a b use(b) #{@box}",
    cancel_op_modification: "a b use(a) #{@box}",
    replace_op: "b use(b) box{(i8): in(b,arg) | last}",
    replace_op_with_values: "b use(b) box{(i8): in(b,arg) | last}",
    replace_op_with_operation: "b use(b) box{(i8): in(b,arg) | last}",
    replace: "a b use(b) box{(i8): in(b,arg) | last}",
    replace_all_uses_with: "a b use(b) box{(i8): in(b,arg) | last}",
    replace_all_value_range_uses_with: "a b use(b) box{(i8): in(b,arg) | last}",
    replace_all_op_uses_with_value_range: "a b use(b) box{(i8): in(b,arg) | last}",
    replace_all_op_uses_with_operation: "a b use(b) box{(i8): in(b,arg) | last}",
    replace_op_uses_within_block: "a b use(a) box{(i8): in(b,arg) | last}",
    replace_all_uses_except: "a b use(a) box{(i8): in(b,arg) | last}"
  ]

  setup do
    [module: parse(MLIR.Context.create(allow_unregistered: true), @source)]
  end

  defp change(name, %api{} = rewriter, go) do
    [a, b, _go, use, box] = Enum.to_list(Walker.operations(Operation.block(go)))
    body = Operation.region(box, 0)
    [first, second] = Enum.to_list(Walker.blocks(body))
    call = &apply(api, name, [rewriter | &1])
    new = fn _ -> insert(rewriter, "t.new") end

    case name do
      :set_insertion_point_before ->
        new.(call.([a]))

      :set_insertion_point_after ->
        new.(call.([a]))

      :set_insertion_point_after_value ->
        for v <- [result(b), Block.get_arg!(first, 0)], do: new.(call.([v]))

      :set_insertion_point_to_start ->
        new.(call.([second]))

      :set_insertion_point_to_end ->
        new.(call.([second]))

      :with_insertion_point ->
        new.(call.([{:before, a}, fn -> new.(nil) end]))

      :clone ->
        call.([box])

      :clone_without_regions ->
        call.([box])

      :clone_region_before ->
        call.([body, second])

      :inline_region_before ->
        call.([
          body,
          Operation.region(insert(rewriter, "t.new", [Region.create(MLIR.context(go))]), 0)
        ])

      :create_block_before ->
        new.(call.([second, [Type.f32()]]))

      :create_block ->
        new.(call.([body]))

      :move_block_before ->
        call.([second, first])

      :inline_block_before ->
        call.([first, use, [result(b)]])

      :merge_blocks ->
        call.([second, first, []])

      :split_block_before ->
        new.({call.([Block.first_op(second)]), api.set_insertion_point_to_end(rewriter, second)})

      :erase_block ->
        call.([second])

      :erase_op ->
        call.([use])

      :move_op_before ->
        call.([b, a])

      :move_op_after ->
        call.([use, box])

      :finalize_op_modification ->
        modify(rewriter, use, result(b)) && call.([use])

      :cancel_op_modification ->
        api.start_op_modification(rewriter, use) && call.([use])

      :replace_op ->
        call.([a, result(b)])

      :replace_op_with_values ->
        call.([a, [result(b)]])

      :replace_op_with_operation ->
        call.([a, b])

      :replace ->
        call.([a, b])

      :replace_all_uses_with ->
        call.([result(a), result(b)])

      :replace_all_value_range_uses_with ->
        call.([[result(a)], Operation.results(b)])

      :replace_all_op_uses_with_value_range ->
        call.([a, [result(b)]])

      :replace_all_op_uses_with_operation ->
        call.([a, b])

      :replace_op_uses_within_block ->
        call.([a, [result(b)], first])

      :replace_all_uses_except ->
        call.([result(a), result(b), use])
    end

    api.erase_op(rewriter, go)
  end

  defp modify(rewriter, op, value) do
    RewriterBase.start_op_modification(rewriter, op)
    Operation.set_operand(op, 0, value)
  end

  defp drive(:no_driver, module, fun) do
    rewriter = RewriterBase.create(MLIR.context(module))
    RewriterBase.set_insertion_point_before(rewriter, find(module, "t.go"))
    fun.(rewriter, find(module, "t.go"))
    outline(module)
  end

  # This driver removes unreachable blocks, before the change and after it.
  defp drive(:greedy, module, fun) do
    test = self()

    pattern = fn _pattern, go, rewriter, state ->
      PatternRewriter.with_insertion_point(rewriter, fn ->
        PatternRewriter.create_block(rewriter, Operation.region(find(module, "t.box"), 0))
        insert(rewriter, "t.last")
      end)

      fun.(rewriter, go)
      send(test, {:changed, outline(module)})
      {:ok, state}
    end

    MLIR.verify!(MLIR.apply!(module, [{"t.go", pattern}]))
    assert_received {:changed, changed}
    changed
  end

  defp drive(driver, module, fun),
    do: fun |> plan(rollback: driver == :rollback) |> Plan.run!(module) |> outline()

  defp plan(fun, opts) do
    Plan.new(opts)
    |> Plan.mark_unknown_dynamically_legal(&(Operation.name(&1) != "t.go"))
    |> Plan.add_conversion_pattern("t.go", fn op, [], rewriter -> fun.(rewriter, op) end)
  end

  defp outline(%MLIR.Module{} = module), do: outline(MLIR.Module.body(module))

  defp outline(%Block{} = block) do
    head = wrap("(", Enum.map(Walker.arguments(block), &"#{MLIR.Value.type(&1)}"), "): ")
    head <> Enum.map_join(Walker.operations(block), " ", &outline/1)
  end

  defp outline(%Operation{} = op) do
    regions = for r <- Walker.regions(op), do: Enum.map_join(Walker.blocks(r), " | ", &outline/1)

    short(op) <>
      wrap("(", Enum.map(Walker.operands(op), &outline/1), ")") <> wrap("{", regions, "}")
  end

  defp outline(value),
    do: if(MLIR.Value.result?(value), do: short(MLIR.Value.definer(value)), else: "arg")

  defp short(op), do: String.trim_leading(Operation.name(op), "t.")
  defp wrap(_open, [], _close), do: ""
  defp wrap(open, items, close), do: open <> Enum.join(items, ",") <> close

  for {name, expected} <- @changes do
    for driver <- [:no_driver, :greedy, :rollback, :no_rollback] do
      test "#{name} with #{driver}", %{module: module} do
        assert drive(unquote(driver), module, &change(unquote(name), &1, &2)) == unquote(expected)
      end
    end

    test "#{name} is undone when its pattern declines", %{module: module} do
      fickle = &(change(unquote(name), &1, &2) && :no_match)

      plan(fickle, [])
      |> Plan.add_conversion_pattern(
        "t.go",
        fn go, [], rewriter -> RewriterBase.erase_op(rewriter, go) end,
        benefit: 0
      )
      |> Plan.run!(module)

      assert outline(module) == "a b use(a) #{@box}"
    end
  end

  test "the insertion point can be read, cleared and restored", %{module: module} do
    {body, go} = {MLIR.Module.body(module), find(module, "t.go")}
    rewriter = RewriterBase.create(MLIR.context(module))
    assert RewriterBase.insertion_block(rewriter) == nil

    RewriterBase.set_insertion_point_before(rewriter, go)

    assert_raise ArgumentError, ~r/no insertion point/, fn ->
      RewriterBase.with_insertion_point(rewriter, :clear, fn -> insert(rewriter, "t.new") end)
    end

    for position <- [{:after, go}, {:start, body}, {:end, body}] do
      next =
        RewriterBase.with_insertion_point(rewriter, position, fn ->
          RewriterBase.operation_after_insertion(rewriter)
        end)

      assert (next && short(next)) == %{after: "use", start: "a", end: nil}[elem(position, 0)]
    end

    RewriterBase.with_insertion_point(rewriter, fn ->
      RewriterBase.clear_insertion_point(rewriter)
    end)

    assert MLIR.equal?(RewriterBase.operation_after_insertion(rewriter), go)
    assert MLIR.equal?(RewriterBase.block(rewriter), body)
    assert MLIR.equal?(RewriterBase.context(rewriter), MLIR.context(module))
  end

  test "a replacement must agree in count and type", %{module: module} do
    changed =
      drive(:greedy, module, fn rewriter, go ->
        a = find(Operation.parent(go), "t.a")
        wide = insert(rewriter, "t.wide", [], Type.i64())

        for wrong <- [[], [result(wide), result(wide)], wide] do
          assert_raise ArgumentError, fn -> PatternRewriter.replace_op(rewriter, a, wrong) end
        end

        PatternRewriter.erase_op(rewriter, go)
      end)

    assert changed == "a b wide use(a) #{@box}"
  end

  test "a 1:N replacement needs one list for each result", %{module: module} do
    assert_raise MLIR.Conversion.Error, ~r/ArgumentError/, fn ->
      drive(:rollback, module, &ConversionPatternRewriter.replace_op_with_multiple(&1, &2, [[]]))
    end
  end

  test "each rewriter has every function of the C API's" do
    header = File.read!(Path.join(Zirium.Runtime.Toolchain.include_dir(), "mlir-c/Rewrite.h"))

    wanted =
      for [_, name] <- Regex.scan(~r/mlirRewriterBase(?:Get)?(\w+)\(/, header),
          do: Macro.underscore(name)

    assert "erase_op" in wanted

    for api <- [RewriterBase, PatternRewriter, ConversionPatternRewriter] do
      assert Enum.uniq(wanted) -- Enum.map(api.__info__(:functions), &"#{elem(&1, 0)}") == []
    end
  end
end
