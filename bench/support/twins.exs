Code.require_file("../../examples/twin/dialect.exs", __DIR__)

defmodule Bench.Twins do
  @moduledoc """
  Upstream's passes on the ops of `examples/twin`, over the same passes on the originals.

  Each pass runs once as the dialect declares its interfaces, and once with a callback in place of
  each declaration that the pass asks and that a callback can replace.
  """

  import Bench.Measure, only: [timed: 1]

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Attribute, ExternalInterface, Type, Value}

  @functions 200
  @steps 25
  @repeats 3

  @doc "One round."
  @spec measure() :: [Bench.Rows.row()]
  def measure do
    for pass <- [:inline, :sccp, :mem2reg], {how, limit} <- [declared: 1.5, callbacks: 4] do
      source = program(pass)

      [theirs, ours] =
        for kind <- [:upstream, how],
            do: Enum.map(1..@repeats, fn _ -> run(source, pass, kind) end)

      elem(hd(ours), 1) == elem(hd(theirs), 1) || raise "#{pass} gave other IR for the twins"

      {"#{pass} on twins, #{how}, over upstream's ops", Enum.map(ours, &elem(&1, 0)),
       Enum.map(theirs, &elem(&1, 0)), {:at_most, limit}}
    end
  end

  defp run(source, pass, kind) do
    # A context with callbacks has one thread, so the originals get one too.
    MLIR.Context.with_context([threading: false], fn ctx ->
      Beaver.Slang.load(ctx, Twin)
      if kind == :callbacks, do: attach_callbacks(ctx, pass)
      text = MLIR.to_string(MLIR.Module.create!(source, ctx: ctx), generic: true)

      text =
        if kind == :upstream,
          do: text,
          else: String.replace(text, ~r/"(?=(func|cf|scf|memref)\.)/, ~s("twin.))

      module = MLIR.Module.create!(text, ctx: ctx)
      pipeline = if pass == :inline, do: "inline{default-pipeline=}", else: "#{pass}"
      {seconds, _} = timed(fn -> module |> Composer.append(pipeline) |> Composer.run!() end)
      result = module |> MLIR.to_string(generic: true) |> String.replace(~s("twin.), ~s("))
      {seconds, to_string(MLIR.Module.create!(result, ctx: ctx))}
    end)
  end

  defp attach_callbacks(ctx, :inline) do
    allowed = fn call, callee -> call[:no_inline] == nil and callee[:no_inline] == nil end
    ExternalInterface.attach(ctx, "twin.func.call", :inlining, calls: allowed)

    for op <- ~w(load store),
        do: ExternalInterface.attach(ctx, "twin.memref.#{op}", :inlining, fn _ -> true end)
  end

  defp attach_callbacks(ctx, :sccp) do
    choose = fn _op, [holds | _] -> holds && if(Attribute.value(holds), do: :yes, else: :no) end
    ExternalInterface.attach(ctx, "twin.cf.cond_br", :branch, choose: choose)

    ExternalInterface.attach(ctx, "twin.scf.if", :region_branch,
      entry: [:yes, :no],
      choose: choose
    )
  end

  defp attach_callbacks(ctx, :mem2reg) do
    held = &Type.element_type(Value.type(Twin.alloca_slot(&1)))

    ExternalInterface.attach(ctx, "twin.memref.alloca", :promotable_allocation,
      slot: :slot,
      type: held
    )
  end

  defp program(pass) do
    Enum.map_join(1..@functions, fn number ->
      """
      func.func private @g#{number}(%m: memref<i32>, %x: i32) -> i32 {
        %old = memref.load %m[] : memref<i32>
        %sum = arith.addi %old, %x : i32
        %square = arith.muli %sum, %sum : i32
        memref.store %square, %m[] : memref<i32>
        return %sum : i32
      }
      func.func @f#{number}(%m: memref<i32>, %c: i1, %v0: i32) -> i32 {
        %yes = arith.constant true
        %one = arith.constant 1 : i32
      #{Enum.map_join(1..@steps, &step(pass, number, &1))}
        return %v#{@steps} : i32
      }
      """
    end)
  end

  defp step(:inline, number, n),
    do: "%v#{n} = call @g#{number}(%m, %v#{n - 1}) : (memref<i32>, i32) -> i32\n"

  defp step(:sccp, _number, n) do
    """
    %w#{n} = scf.if %yes -> i32 { scf.yield %one : i32 } else { scf.yield %v#{n - 1} : i32 }
    cf.cond_br %yes, ^b#{n}(%w#{n} : i32), ^b#{n}(%v0 : i32)
    ^b#{n}(%p#{n}: i32):
    %v#{n} = arith.addi %p#{n}, %v#{n - 1} : i32
    """
  end

  defp step(:mem2reg, _number, n) do
    """
    %s#{n} = memref.alloca() : memref<i32>
    memref.store %v#{n - 1}, %s#{n}[] : memref<i32>
    cf.cond_br %c, ^a#{n}, ^b#{n}
    ^a#{n}:
    memref.store %one, %s#{n}[] : memref<i32>
    cf.br ^b#{n}
    ^b#{n}:
    %v#{n} = memref.load %s#{n}[] : memref<i32>
    """
  end
end
