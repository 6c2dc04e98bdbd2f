defmodule Zirium.Safety.Inputs do
  @moduledoc false
  # Bad input by every route. Each function tallies how its attempts ended.

  alias Beaver.MLIR
  alias Beaver.MLIR.{Block, Bytecode, Context, HandleError, IRDL, Operation, Region, Type, Value}
  alias Zirium.Safety.{Arguments, Calls}

  @hazards "test/fixtures/irdl/hazards"

  @doc "`:ok`, `:refused`, or `{:crashed, cause}`. Any other exception is raised."
  def outcome(work) do
    case work.() do
      {:error, _} -> :refused
      _ -> :ok
    end
  rescue
    ArgumentError ->
      :refused

    error in HandleError ->
      if error.reason == :crashed,
        do: {:crashed, error.cause},
        else: reraise(error, __STACKTRACE__)
  end

  @doc "For each hazard, how its schema and then its payload fare by each route."
  def hazards do
    for path <- Path.wildcard("#{@hazards}/*.irdl.mlir"), into: %{} do
      payload = with {:ok, text} <- File.read(String.replace(path, ".irdl.", ".input.")), do: text
      routes = [:text, :bytecode, :builders, :script]

      {Path.basename(path, ".irdl.mlir"),
       Map.new(routes, &{&1, hazard(&1, File.read!(path), payload)})}
    end
  end

  defp hazard(:script, schema, _payload) do
    script = """
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
        %found = transform.irdl.collect_matching in %root : (!transform.any_op) -> !transform.any_op {
          #{schema}
        }
        transform.yield
      }
      %0 = "kiln.fire"() : () -> i32
    }
    """

    script = if schema =~ "__transform_main", do: schema, else: script

    Context.with_context([allow_unregistered: true], fn ctx ->
      run = &Calls.run_pipeline(MLIR.Module.create!(&1, ctx: ctx), "transform-interpreter")
      [outcome(fn -> run.(script) end)]
    end)
  end

  defp hazard(route, schema, payload) do
    Context.with_context(fn ctx ->
      case outcome(fn -> IRDL.load(ctx, by(route, schema, ctx)) end) do
        :ok when is_binary(payload) ->
          [:ok, outcome(fn -> MLIR.verify(by(route, payload, ctx)) end)]

        loaded ->
          [loaded]
      end
    end)
  end

  defp by(:text, text, ctx), do: MLIR.Module.create!(text, ctx: ctx)

  # Where `kiln` is unknown, its ops have no verifier that could stop them from being written.
  defp by(:bytecode, text, ctx) do
    write = &Bytecode.write!(MLIR.Module.create!(text, ctx: &1))
    Bytecode.read!(Context.with_context([allow_unregistered: true], write), ctx: ctx)
  end

  defp by(:builders, text, ctx) do
    original = MLIR.Module.create!(text, ctx: ctx, verify: false)
    {copy, _values} = rebuild(Operation.from_module(original), %{}, ctx)
    MLIR.Module.from_operation(copy)
  end

  defp rebuild(op, values, ctx) do
    regions = Enum.map(Operation.regions(op), &rebuild_region(&1, values, ctx))
    operands = Enum.map(Operation.operands(op), &Map.get(values, MLIR.key(&1), &1))
    attributes = for {name, value} <- Operation.attributes(op), do: {String.to_atom(name), value}
    types = Enum.map(Operation.results(op), &Value.type/1)
    copy = Calls.create(ctx, Operation.name(op), operands, attributes, [], regions, types)
    {copy, bind(values, Operation.results(op), Operation.results(copy))}
  end

  defp rebuild_region(region, values, ctx) do
    copy = Region.create(ctx)

    for block <- Beaver.Walker.blocks(region) do
      arguments = Beaver.Walker.arguments(block)
      new = Block.create(Enum.map(arguments, &Value.type/1), ctx: ctx)
      Region.append(copy, new)
      values = bind(values, arguments, Beaver.Walker.arguments(new))

      Enum.reduce(Beaver.Walker.operations(block), values, fn op, values ->
        {op, values} = rebuild(op, values, ctx)
        Block.append(new, op)
        values
      end)
    end

    copy
  end

  defp bind(values, old, new), do: Enum.into(Enum.zip(Enum.map(old, &MLIR.key/1), new), values)

  @doc "Reads every proper prefix of a module's bytecode, by `:zirium` or another `:foreign` tool."
  def truncated_bytecode(producer) do
    bytes = bytecode(producer)
    tally(0..(byte_size(bytes) - 1), &read(binary_part(bytes, 0, &1), &2))
  end

  @doc "Reads `count` copies of a module's bytecode, each with up to three bytes changed."
  def damaged_bytecode(producer, seed, count) do
    bytes = bytecode(producer)

    tally(1..count, fn number, ctx ->
      :rand.seed(:exsss, {seed, number, 0})
      if System.get_env("ZIRIUM_TRACE"), do: IO.puts(number)
      times = :rand.uniform(3)

      damaged =
        Stream.repeatedly(fn -> Enum.reduce(1..times, bytes, fn _, it -> damage(it) end) end)

      read(Enum.find(damaged, &(&1 != bytes)), ctx)
    end)
  end

  defp damage(bytes) do
    at = Enum.random(4..(byte_size(bytes) - 1))
    <<head::binary-size(at), byte, tail::binary>> = bytes
    byte = Enum.random([0, 255, byte + 2, byte - 2, :rand.uniform(255)])
    <<head::binary, byte, tail::binary>>
  end

  defp bytecode(:foreign),
    do: String.replace(bytecode(:zirium), ~r/Zirium crc32:.{8}/, "an altogether new one")

  defp bytecode(:zirium) do
    write = &Bytecode.write!(MLIR.Module.create!(Arguments.program(), ctx: &1))
    Context.with_context([allow_unregistered: true], write)
  end

  defp read(bytes, ctx) do
    with {:ok, module} <- Bytecode.read(bytes, ctx: ctx) do
      MLIR.to_string(module, debug_info: true)
      MLIR.Module.destroy(module)
    end
  end

  @doc """
  Builds each op of these upstream dialects, detached and with parts that are likely wrong. Then
  infers its results, verifies it and prints it. A crash is tallied with its op's name.
  """
  def upstream_ops(dialects \\ Context.dialects(Context.create())) do
    names =
      for dialect <- dialects, op <- MLIR.Dialect.Registry.ops(dialect), do: "#{dialect}.#{op}"

    shapes = for operands <- 0..2, results <- [:infer, 0, 1], do: {operands, results}

    for name <- names, reduce: {%{}, nil} do
      {counts, ctx} ->
        if System.get_env("ZIRIUM_TRACE"), do: IO.puts(name)
        ctx = ctx || Context.create()

        case outcome(fn -> Enum.each(shapes, &misbuild(ctx, name, &1)) end) do
          {:crashed, cause} -> {Map.put(counts, {:crashed, name, cause}, 1), nil}
          other -> {Map.update(counts, other, 1, &(&1 + 1)), ctx}
        end
    end
    |> elem(0)
  end

  defp misbuild(ctx, name, {operands, results}) do
    type = Type.i32(ctx: ctx)
    value = Block.get_arg!(Block.create([type], ctx: ctx), 0)
    results = if results == :infer, do: :infer, else: List.duplicate(type, results)
    op = Calls.create(ctx, name, List.duplicate(value, operands), [], [], [], results)
    if operands > 0, do: Block.append(Value.definer(value), op)
    MLIR.verify(op)
    MLIR.to_string(op)
  rescue
    ArgumentError -> :ok
  end

  defp tally(cases, work) do
    {counts, _ctx} =
      Enum.reduce(cases, {%{}, nil}, fn item, {counts, ctx} ->
        ctx = ctx || Context.create(allow_unregistered: true)
        outcome = outcome(fn -> work.(item, ctx) end)
        {Map.update(counts, outcome, 1, &(&1 + 1)), if(is_atom(outcome), do: ctx)}
      end)

    counts
  end
end
