defmodule Zirium.Safety.RandomAnswers do
  @moduledoc false
  # Gives the twin dialect's ops random declarations, and callbacks that answer wrongly, raise or
  # time out, and runs upstream's passes on them. A run may fail, but may not crash.

  alias Beaver.{Changeset, Composer, MLIR}
  alias Beaver.MLIR.{Attribute, ExternalInterface, HandleError, IntRange, Operation, Type}
  alias Zirium.{RandomProgram, Twins}

  @timeout 20

  # The ops on which each interface means something, and the passes that then ask it.
  @targets [
    inlining: {~w(func.call func.return func.func scf.for scf.yield cf.br), ~w(inline)},
    symbol_user: {~w(func.call), ~w(symbol-dce inline)},
    call: {~w(func.call), ~w(inline sccp)},
    callable: {~w(func.func), ~w(inline sccp)},
    function: {~w(func.func), ~w(inline sccp mem2reg)},
    branch: {~w(cf.br cf.cond_br), ~w(sccp mem2reg canonicalize int-range-optimizations)},
    region_branch:
      {~w(scf.if scf.for scf.while), ~w(sccp control-flow-sink int-range-optimizations)},
    region_branch_terminator: {~w(scf.condition scf.yield), ~w(sccp int-range-optimizations)},
    loop: {~w(scf.for scf.while), ~w(loop-invariant-code-motion int-range-optimizations)},
    result_types: {~w(tensor.extract arith.remui), ~w(canonicalize)},
    cast: {~w(arith.remui tensor.extract), ~w(canonicalize inline)},
    int_range: {~w(arith.remui memref.load scf.if tensor.insert), ~w(int-range-optimizations)},
    promotable_allocation: {~w(memref.alloca), ~w(mem2reg)},
    promotable_memory: {~w(memref.load memref.store), ~w(mem2reg)},
    destination_style: {~w(tensor.insert), ~w(one-shot-bufferize)},
    bufferizable: {~w(tensor.insert tensor.extract), ~w(one-shot-bufferize)},
    names: {~w(arith.remui scf.for), ~w(cse)}
  ]

  @doc "Counts the outcomes of `count` episodes. Only a crash has a text for its key."
  def run(seed, count) do
    :logger.set_primary_config(:level, :none)
    Code.require_file("examples/twin/dialect.exs")
    Enum.frequencies(for number <- 1..count, do: episode(seed * 1_000_000 + number))
  end

  def episode(key) do
    source = RandomProgram.generate(key)
    {interface, {ops, passes}} = Enum.random(@targets)
    {op, pass} = {"twin.#{Enum.random(ops)}", Enum.random(passes)}
    ctx = MLIR.Context.create()

    try do
      Beaver.Slang.load(ctx, Twin)
      mirrored = if pass == "one-shot-bufferize", do: ~w(tensor.), else: Twins.all()
      text = Twins.mirror(source, mirrored, ctx)
      ExternalInterface.attach(ctx, op, interface, implementation(interface), timeout: @timeout)
      outcome(MLIR.Module.create(text, ctx: ctx), pass)
    rescue
      ArgumentError ->
        :refused

      error in [HandleError, RuntimeError] ->
        "episode #{key}, #{interface} of #{op}: #{Exception.message(error)}"
    after
      MLIR.Context.destroy(ctx)
    end
  end

  defp outcome({:error, _diagnostics}, _pass), do: :invalid

  defp outcome({:ok, module}, pass) do
    pipeline =
      if pass == "one-shot-bufferize", do: pass <> "{bufferize-function-boundaries}", else: pass

    case module |> Composer.append(pipeline) |> Composer.run() do
      {:ok, _, diagnostics} ->
        # Printing asks for names.
        to_string(module)
        if diagnostics == [], do: :passed, else: :reported

      {:error, _diagnostics} ->
        :failed
    end
  end

  defp implementation(interface) do
    for method <- ExternalInterface.table()[interface], method.required or :rand.uniform(3) > 1 do
      if method.arities != [] and (method.declare == nil or :rand.uniform(4) > 1),
        do: {method.name, callback(method)},
        else: {method.name, declaration(interface, method.name)}
    end
  end

  defp declaration(:region_branch, :entry), do: several(fn -> {region(), part()} end)
  defp declaration(:region_branch, :exits), do: several(fn -> {region(), several(&region/0)} end)
  defp declaration(:branch, :operands), do: several(fn -> {Enum.random(0..1), part()} end)

  defp declaration(:inlining, :returns),
    do: Enum.random(~w(cf.br twin.cf.br twin.scf.yield arith.addi))

  defp declaration(:inlining, _permission), do: Enum.random([true, false, {:unless, :callee}])
  defp declaration(:symbol_user, :references), do: :callee
  defp declaration(:call, :callee), do: Enum.random([:callee, :callee, 0])
  defp declaration(:cast, :for_calls), do: true

  defp declaration(_interface, :type),
    do: Enum.random([:function_type, :function_type, :sym_name, :element])

  defp declaration(_interface, :compatible), do: Enum.random([:any, :shape])
  defp declaration(_interface, :choose), do: {:if, 0, region(), region()}

  defp declaration(_interface, name) when name in [:inputs, :aliases],
    do: several(fn -> {Enum.random(0..1), part()} end)

  defp declaration(_interface, _name), do: part()

  defp part, do: Enum.random([0, 0, 0, 1, 1, 2, 3, 0..-1//1, 1..-1//1, 3..-1//1])
  defp region, do: Enum.random([0, 0, 1, :parent])
  defp several(make), do: for(_ <- 1..Enum.random(1..2), do: make.())

  # It runs in another process, and gives another answer each time.
  defp callback(%{name: name, arities: [arity | _]}) do
    {seed, calls, bad} =
      {:rand.uniform(2 ** 32), :counters.new(1, []), Enum.random([0, 0, 3, 30])}

    answer = fn arguments ->
      :counters.add(calls, 1, 1)
      :rand.seed(:exsss, {seed, :counters.get(calls, 1), 0})
      if :rand.uniform(100) <= bad, do: misbehave(), else: plausible(name, arguments)
    end

    Enum.at([&answer.([&1]), &answer.([&1, &2]), &answer.([&1, &2, &3])], arity - 1)
  end

  defp misbehave do
    case :rand.uniform(8) do
      1 -> Process.sleep(3 * @timeout)
      2 -> raise "on purpose"
      3 -> exit(:on_purpose)
      _ -> Enum.random([:nonsense, -1, 2 ** 200, [nil], {1, 2}, "text", 9..0//-1, Type.i8()])
    end
  end

  defp plausible(name, _) when name in [:legal, :calls, :compatible, :verify],
    do: :rand.uniform(20) > 1

  defp plausible(:choose, _), do: Enum.random([nil, region()])

  defp plausible(:type, [op]),
    do: Enum.random([Type.i32(), Type.i8(), Type.function([], []), held_type(op), held_type(op)])

  defp plausible(:infer, [types, _attributes]) when is_list(types),
    do: Enum.random([Type.i32(), Type.i32(), types])

  defp plausible(:infer, _),
    do:
      Enum.random([
        nil,
        0..0,
        -5..5,
        0..(2 ** 40),
        [1..2, 1..2],
        %IntRange{signed: 1..2, unsigned: 7..9}
      ])

  defp plausible(name, _) when name in [:reads, :writes], do: several(&part/0)

  defp plausible(:aliases, _),
    do: Enum.random([[], [{1, 0}], [{1, {:view, 0}}], [{part(), part()}]])

  defp plausible(:results, _), do: Enum.random([[], "a b", ["", "9"], ~w(x x x)])
  defp plausible(:arguments, _), do: [{region(), ~w(i j k)}]

  defp plausible(:bufferize, [op, buffers, _rewriter]),
    do: Enum.random([op, [], Enum.random(buffers), Enum.at(buffers, 1)])

  defp plausible(:initial, [op, type]) do
    type = Enum.random([type, type, Type.i8()])

    %Changeset{
      name: "arith.constant",
      location: Operation.location(op),
      attributes: [value: Attribute.integer(type, 1)],
      results: [type]
    }
  end

  defp held_type(op),
    do: if(op[:function_type], do: Attribute.value(op[:function_type]), else: Type.i32())
end
