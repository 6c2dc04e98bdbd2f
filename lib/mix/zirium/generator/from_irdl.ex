defmodule Mix.Zirium.Generator.FromIRDL do
  @moduledoc false
  # The sources for the dialects of an IRDL file. A schema does not say what its ops mean, so the
  # plan turns each into a call of a C function.

  alias Beaver.{MLIR, Slang}
  alias Beaver.MLIR.Conversion.Plan
  alias Mix.Zirium.Generator
  alias Mix.Zirium.Generator.{Declarations, Samples}

  @structural ~w(terminator return_like symbol)

  @doc "Raises `ArgumentError` for a schema that Slang cannot say."
  @spec sources([Generator.dialect()]) :: [Generator.sources()]
  def sources(dialects) do
    dialects = Enum.map(dialects, &name_functions!/1)

    Enum.zip_with(dialects, try_out(dialects), fn dialect, samples ->
      %{
        dialect: Declarations.source(dialect, dialects),
        plan: plan(dialect, dialects),
        test: test(dialect, samples)
      }
    end)
  end

  defp name_functions!(dialect) do
    if not Generator.name?(dialect.name),
      do:
        raise(
          ArgumentError,
          "#{inspect(dialect.name)} is not a Slang name, which is in snake_case"
        )

    # Ops choose first, and then types and attributes keep clear of the ops' accessors too.
    {ops, elements} =
      dialect.definitions
      |> Enum.with_index()
      |> Enum.split_with(&(elem(&1, 0).kind == "operation"))

    {ops, taken} = Enum.map_reduce(ops, [], &name_function/2)

    accessors =
      for {op, _index} <- ops,
          part <- op.arguments ++ op.results ++ op.attributes,
          do: "#{op.function}_#{Macro.underscore(elem(part, 0))}"

    {elements, _taken} = Enum.map_reduce(elements, taken ++ accessors, &name_function/2)
    %{dialect | definitions: for({it, _index} <- List.keysort(ops ++ elements, 1), do: it)}
  end

  defp name_function({%{name: name, kind: kind} = definition, index}, taken) do
    function =
      cond do
        Generator.name?(name) and name not in taken ->
          name

        kind != "operation" and Generator.fresh(name, []) in taken ->
          Generator.fresh("#{name}_#{kind}", taken)

        true ->
          Generator.fresh(name, taken)
      end

    {{Map.put(definition, :function, function), index}, [function | taken]}
  end

  # Compiles and runs the code under other names, and gives the samples that the plan lowers.
  defp try_out(dialects) do
    prefix = "#{inspect(__MODULE__)}.Trial#{System.unique_integer([:positive])}"
    trials = for it <- dialects, do: %{it | module: "#{prefix}.#{it.module}"}
    code = Enum.map_join(trials, &(Declarations.source(&1, trials) <> plan(&1, trials)))
    compiled = code |> Generator.format() |> Code.compile_string("the generated code")
    samples = Enum.map(trials, &samples(&1, trials))
    for {module, _bytecode} <- compiled, do: :code.delete(module)
    samples
  end

  defp samples(dialect, all) do
    MLIR.Context.with_context(fn ctx ->
      Slang.load(ctx, Module.concat([dialect.module]))
      plan = Module.concat(dialect.module, "Lowering").plan()

      for op <- calls(dialect),
          source = Samples.function(op, dialect, all),
          {:ok, module} <- [MLIR.Module.create(source, ctx: ctx)],
          match?({:ok, _, _}, Plan.run(plan, module)) and MLIR.verify?(module),
          do: {op, source}
    end)
  end

  defp ops(dialect), do: Enum.filter(dialect.definitions, &(&1.kind == "operation"))

  defp calls(dialect) do
    for op <- ops(dialect),
        op.regions == [] and op.successors == [] and
          not Enum.any?(op.traits, &(&1 in @structural)),
        do: op
  end

  defp plan(%{name: name} = dialect, all) do
    left = for op <- ops(dialect) -- calls(dialect), do: "`#{name}.#{op.name}`"

    remark =
      if left != [],
        do: "\n\nThese are not calls, and stay as they are: #{Enum.join(left, ", ")}."

    steps =
      for op <- calls(dialect),
          do: ~s[\n|> add_call("#{name}.#{op.name}", "#{name}_#{op.function}")]

    add_call =
      if steps != [] do
        ~S"""
        defp add_call(plan, op, function) do
          plan
          |> Plan.add_illegal_op(op)
          |> Plan.add_rename(op, "emitc.call_opaque", put: [callee: inspect(function)])
        end
        """
      end

    """
    defmodule #{dialect.module}.Lowering do
      @moduledoc \"""
      Lowers each op of the `#{name}` dialect to a call of a C function, in `emitc`. Replace the
      calls with patterns of your own, one by one.#{String.replace(remark || "", "\n\n", "\n\n  ")}
      \"""

      #{Mix.Zirium.Generator.pipeline_head(name)}

      alias Beaver.MLIR.Conversion.Plan
      alias Beaver.MLIR.Type

      @impl true
      def passes(_options), do: [plan()]

      @doc "The plan. Raise a callback's version when you change it, so that files are lowered anew."
      @spec plan() :: Plan.t()
      def plan do
        Plan.new(mode: :partial)
        |> Plan.add_legal_dialect("emitc")
        |> Plan.add_conversion(&convert_type/1, version: 1)
        |> Plan.add_structural_conversions()#{steps}
      end

      #{add_call}

      defp convert_type(type) do
        case Regex.run(~r/^!(#{Enum.map_join(all, "|", & &1.name)})\\.(\\w+)/, to_string(type)) do
          [_, dialect, name] -> Type.get(~s(!emitc.opaque<"\#{dialect}_\#{name}">))
          nil -> type
        end
      end
    end
    """
  end

  defp test(%{name: name, module: module} = dialect, samples) do
    lowerings =
      for {op, source} <- samples do
        """
        test "#{name}.#{op.name} becomes a call", %{ctx: ctx} do
          source = ~S\"""
          #{source |> String.trim() |> String.replace("\n", "\n  ")}
          \"""

          module = MLIR.Module.create!(source, ctx: ctx)
          MLIR.Conversion.Plan.run!(#{module}.Lowering.plan(), module)
          assert to_string(MLIR.verify!(module)) =~ ~s(call_opaque "#{name}_#{op.function}")
        end

        """
      end

    """
    defmodule #{module}Test do
      use ExUnit.Case, async: true

      alias Beaver.MLIR

      setup do
        ctx = MLIR.Context.create()
        Beaver.Slang.load(ctx, #{module})
        %{ctx: ctx}
      end

      test "the dialect has its ops", %{ctx: ctx} do
        assert MLIR.Dialect.Registry.ops("#{name}", ctx: ctx) == ~w(#{dialect |> ops() |> Enum.map(& &1.name) |> Enum.sort() |> Enum.join(" ")})
      end

    #{lowerings}
    end
    """
  end
end
