defmodule Mix.Zirium.OutDir.Fingerprint do
  @moduledoc false
  # Digests of everything that decides an output. They detect changes, and are no defence against
  # someone who forges one.

  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Pass.Named
  alias Beaver.Slang.{Behaviour, Schema}
  alias Zirium.DialectRegistry
  alias Zirium.Pipeline.Opt
  alias Zirium.Runtime.Toolchain

  @type t :: String.t()

  # These say where and how fast to work, only add to standard error, or count as modules.
  @no_bearing ~w(inputs out_dir jobs force? color? timing? trace? passes one_thread? print_before_all? print_after_all?)a

  @doc "What all inputs share, or what keeps that from being known."
  @spec of_setup(Opt.t()) :: {:ok, t()} | {:unversioned, [String.t()]}
  def of_setup(%{arguments: arguments, pipeline: pipeline, plugins: plugins}) do
    plans = for {:plan, name, plan} <- pipeline.steps, do: {name, Plan.declaration(plan)}
    schemas = Enum.map(pipeline.setup.dialects, &Schema.fetch!/1)

    # Scripts may require others.
    scripts = if arguments.scripts == [], do: [], else: Enum.sort(Code.required_files())

    code =
      for schema <- schemas,
          Behaviour.implementations(schema) != [],
          do: {schema.module, code(schema.module, schema.file, scripts)}

    passes =
      for {_name, module} <- Enum.sort(Named.known!(pipeline.setup.passes)),
          do: {module, code(module, to_string(module.module_info(:compile)[:source]), scripts)}

    case Enum.flat_map(plans, &unversioned/1) ++
           for({module, nil} <- code ++ passes, do: "the callbacks of #{inspect(module)}") do
      [] ->
        files = arguments.irdl_files ++ scripts ++ plugins

        {:ok,
         of_term({
           {Application.spec(:zirium, :vsn), Toolchain.version()},
           Map.drop(arguments, @no_bearing),
           Enum.map(files, &with({:ok, bytes} <- File.read(&1), do: digest(bytes))),
           Enum.map(schemas, &describe(&1.module)),
           Enum.map(code, &elem(&1, 1)) ++ passes,
           pipeline.registry && DialectRegistry.snapshot(pipeline.registry),
           plans
         })}

      culprits ->
        {:unversioned, culprits}
    end
  end

  @doc "The input's name counts, because locations hold it."
  @spec of_input(t(), String.t(), binary()) :: t()
  def of_input(shared, name, source), do: digest([shared, name, 0, source])

  @spec digest(iodata()) :: t()
  def digest(bytes), do: bytes |> :erlang.md5() |> Base.encode16(case: :lower)

  defp of_term(term), do: digest(:erlang.term_to_binary(term, [:deterministic]))

  defp unversioned({name, declaration}) do
    for %{version: version} = entry when version in [:unversioned, nil] <- declaration.entries do
      subject = entry[:root] || entry[:op] || entry[:dialect]
      "#{entry.kind}#{subject && "(#{inspect(subject)})"} in #{name}"
    end
  end

  defp describe(module) do
    irdl = Beaver.MLIR.Context.with_context(&to_string(module.__slang_dialect__(&1)))
    formats = for op <- Schema.fetch!(module).definitions, do: op.formats
    {irdl, formats}
  end

  # The callbacks of a dialect or a pass take no version, so all the code around them stands for one.
  defp code(module, file, scripts) do
    cond do
      file in scripts -> compiled(Mix.Project.config()[:app])
      app = Application.get_application(module) -> compiled(app)
      true -> nil
    end
  end

  defp compiled(app) do
    for module <- Enum.sort((app && Application.spec(app, :modules)) || []),
        Code.ensure_loaded?(module),
        do: module.module_info(:md5)
  end
end
