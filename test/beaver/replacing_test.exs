defmodule Beaver.ReplacingTest do
  # `replace_op(rewriter, op, new >>> types)` must do just what its two halves do in turn.
  use ExUnit.Case, async: true
  use Beaver

  import Zirium.IRHelpers

  alias Beaver.MLIR.{HandleError, IRRewriter, Operation, RewriterBase}
  alias Beaver.MLIR.Dialect.{Arith, Func}
  alias Zirium.Runtime.Native

  defmodule Other do
    def replace_op(first, second, third), do: [first, second, third]
    def replace_op(first, second, third, fourth), do: [first, second, third, fourth]
  end

  defp source(uses) do
    """
    func.func @f(%x: i32) -> i32 {
      %a = arith.subi %x, %x : i32
      %low, %high = arith.mului_extended %a, %a : i32
      %r = scf.execute_region -> i32 { scf.yield %high : i32 }
      #{for n <- 1..uses, do: "%u#{n} = arith.xori %a, %r : i32\n"}
      return %low : i32
    }
    """
  end

  # What `change` gives or raises, and the IR afterwards. The rewriter is before `at`.
  defp outcome(uses, at, name, change) do
    ctx = MLIR.Context.create()
    module = parse(ctx, source(uses))
    rewriter = IRRewriter.create(ctx)
    x = Operation.operand(find(module, "arith.subi"), 0)
    RewriterBase.set_insertion_point_before(rewriter, find(module, at))

    result =
      try do
        change.(rewriter, find(module, name), x)
      rescue
        error -> {error.__struct__, Exception.message(error)}
      end

    # The insertion point has moved on if its op has gone.
    mlir ip: rewriter, do: Arith.andi(x, x) >>> :infer
    {result, to_string(module)}
  end

  defmacrop assert_same(uses, at, name, call) do
    {rewriter, x} = {Macro.var(:rewriter, nil), Macro.var(:x, nil)}

    quote do
      run = &outcome(unquote(uses), unquote(at), unquote(name), &1)

      together =
        run.(fn unquote(rewriter), op, unquote(x) ->
          mlir ip: unquote(rewriter),
               do: RewriterBase.replace_op(unquote(rewriter), op, unquote(call))
        end)

      assert together ==
               run.(fn unquote(rewriter), op, unquote(x) ->
                 mlir ip: unquote(rewriter) do
                   new = unquote(call)
                   RewriterBase.replace_op(unquote(rewriter), op, new)
                 end
               end)

      together
    end
  end

  test "an op of any number of results is replaced" do
    i32 = MLIR.Type.i32()
    assert {:ok, one} = assert_same(1, "arith.subi", "arith.subi", Arith.addi(x, x) >>> i32)
    assert one =~ "arith.addi" and not (one =~ "arith.subi")

    name = "arith.mului_extended"
    assert {:ok, two} = assert_same(1, name, name, Arith.mulsi_extended(x, x) >>> [i32, i32])
    assert two =~ "mulsi_extended" and not (two =~ name)

    assert {:ok, none} = assert_same(1, "func.return", "func.return", Func.return(x) >>> [])
    assert none =~ ~s|"func.return"(%arg0)|
  end

  test "so is one with many uses, one with a region, and one elsewhere" do
    for {uses, at, name} <- [
          {600, "arith.subi", "arith.subi"},
          {1, "scf.execute_region", "scf.execute_region"},
          {1, "arith.subi", "arith.xori"}
        ] do
      assert {:ok, text} = assert_same(uses, at, name, Arith.addi(x, x) >>> MLIR.Type.i32())
      refute text =~ name
    end
  end

  test "a refusal is the same, and leaves the same IR" do
    name = "arith.mului_extended"

    assert {{ArgumentError, count}, _} =
             assert_same(1, name, name, Arith.addi(x, x) >>> MLIR.Type.i32())

    assert count =~ "has 2 results, but 1 replacements"

    assert {{ArgumentError, type}, _} =
             assert_same(1, "arith.subi", "arith.subi", Arith.extsi(x) >>> MLIR.Type.i64())

    assert type =~ "its replacement has type i64"
  end

  test "the rewriter and the op are checked" do
    foreign = find(parse(MLIR.Context.create(), source(1)), "arith.subi")

    for {wrong, reason} <- [{nil, :wrong_kind}, {foreign, :foreign}] do
      outcome(1, "arith.subi", "arith.subi", fn rewriter, op, x ->
        mlir ip: rewriter do
          i32 = MLIR.Value.type(x)

          send(
            self(),
            catch_error(RewriterBase.replace_op(rewriter, wrong, Arith.addi(x, x) >>> i32))
          )

          send(self(), catch_error(RewriterBase.replace_op(nil, op, Arith.addi(x, x) >>> i32)))
        end
      end)

      assert_received %HandleError{reason: ^reason}
      assert_received %HandleError{reason: :wrong_kind}
    end
  end

  test "the usual case takes no call of its own" do
    :erlang.trace_pattern({Native, :rewriter_replace_op, 3}, true, [])
    on_exit(fn -> :erlang.trace_pattern({Native, :rewriter_replace_op, 3}, false, []) end)
    test = self()

    calls = fn name ->
      Task.await(
        Task.async(fn ->
          :erlang.trace(self(), true, [:call, tracer: test])

          outcome(1, "arith.subi", name, fn rewriter, op, x ->
            i32 = MLIR.Value.type(x)
            mlir ip: rewriter, do: RewriterBase.replace_op(rewriter, op, Arith.addi(x, x) >>> i32)
          end)

          self()
        end)
      )
    end

    {beside, elsewhere} = {calls.("arith.subi"), calls.("arith.xori")}
    assert_receive {:trace, ^elsewhere, :call, _}, 10_000
    refute_received {:trace, ^beside, :call, _}
  end

  test "a function of that name in another module is only called" do
    {[plain, piped], _text} =
      outcome(1, "arith.subi", "arith.subi", fn rewriter, op, x ->
        mlir ip: rewriter do
          i32 = MLIR.Value.type(x)

          [
            Other.replace_op(rewriter, op, Arith.addi(x, x) >>> i32),
            :first |> Other.replace_op(rewriter, op, Arith.addi(x, x) >>> i32)
          ]
        end
      end)

    assert [_, _, %MLIR.Value{}] = plain
    assert [:first, _, _, %MLIR.Value{}] = piped
  end
end
