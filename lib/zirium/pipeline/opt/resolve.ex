defmodule Zirium.Pipeline.Opt.Resolve do
  @moduledoc false
  # Turns a command line into a pipeline. All that it names is checked before any input is read.

  alias Beaver.MLIR.{Conversion.Plan, Pass, PassManager, Plugin}
  alias Beaver.MLIR.Pass.Named
  alias Zirium.{DialectRegistry, Pipeline}
  alias Zirium.Pipeline.{Names, Setup, SourceReport, Steps}
  alias Zirium.Pipeline.Opt.{Arguments, Values}
  alias Zirium.Runtime.{Native, Settings}

  @doc "Also gives the files of the plugins."
  @spec pipeline(Arguments.t(), Pipeline.t()) ::
          {:ok, Pipeline.t(), [Path.t()]} | {:error, [Zirium.Diagnostic.t()]}
  def pipeline(arguments, base) do
    passes = passes(arguments)

    with {:ok, setup} <- setup(arguments, passes, base.setup),
         {:ok, ctx} <- Setup.context(setup) do
      known = Named.known!(setup.passes)

      pipeline = %{
        base
        | setup: setup,
          registry: registry!(arguments, ctx) || base.registry,
          steps: Steps.join(base.steps ++ Enum.map(arguments.steps, &step!(&1, ctx, known))),
          step_options: step_options(arguments),
          output: output(arguments),
          trace?: arguments.trace? == true,
          expect_errors?: arguments.verify != nil
      }

      plugins = plugins(setup, ctx)
      Setup.release(ctx)
      {:ok, pipeline, plugins}
    else
      {:error, _summary, found} -> {:error, found}
    end
  end

  @doc "Runs the scripts, and gives the modules of the configuration's passes and the flags'."
  @spec passes(Arguments.t()) :: [module()]
  def passes(arguments) do
    Enum.each(arguments.scripts, &Names.require!/1)
    passes = Settings.modules!(:passes) ++ Enum.map(arguments.passes, &Names.module!/1)

    for {name, module} <- Named.known!(passes), name in Arguments.flags() do
      raise ArgumentError, "#{inspect(module)} cannot be named '#{name}': --#{name} is an option"
    end

    passes
  end

  defp setup(arguments, passes, base) do
    # With many inputs, those keep the cores busy already.
    context =
      if(arguments.allow_unregistered?, do: [allow_unregistered: true], else: []) ++
        if(arguments.one_thread? || arguments.out_dir, do: [threading: false], else: [])

    opts = [
      dialects: Settings.modules!(:dialects) ++ Enum.map(arguments.dialects, &Names.module!/1),
      passes: passes,
      irdl: arguments.irdl_files,
      dialect_plugins: arguments.dialect_plugins,
      pass_plugins: arguments.pass_plugins,
      context: context
    ]

    {:ok, Setup.new(opts, base)}
  rescue
    error in File.Error ->
      message = "cannot read the file: #{:file.format_error(error.reason)}"
      {:error, message, [SourceReport.new(:error, message, {error.path, 0, 0})]}
  end

  defp plugins(setup, ctx) do
    configured = if setup.context[:plugins] == false, do: [], else: Plugin.load_configured!(ctx)
    dialects = Enum.map(setup.dialect_plugins, &Plugin.load_dialect!(ctx, &1))
    passes = Enum.map(setup.pass_plugins, &Plugin.load_pass!/1)
    Enum.map(configured ++ dialects ++ passes, & &1.path)
  end

  defp step!({:plan, name}, _ctx, _known) do
    case Names.function!(name, "--plan").() do
      %Plan{} = plan ->
        {:plan, name, plan}

      other ->
        raise ArgumentError,
              "#{name} must return a Beaver.MLIR.Conversion.Plan, got: #{inspect(other)}"
    end
  end

  defp step!({:pass, flag, options}, ctx, known) do
    if not (is_map_key(known, flag) or Native.pass_is_registered(flag)) do
      choices =
        Enum.map(Arguments.flags() ++ Map.keys(known) ++ PassManager.Steps.flags(), &"--#{&1}")

      hint = Names.hint("--#{flag}", choices)

      raise ArgumentError,
            "--#{flag} is neither an option nor a pass#{hint}\n" <>
              "A pass of your own needs --pass Module, or a place in `config :zirium, passes: [...]`"
    end

    passes!(%Pass{flag: flag, options: if(options, do: "{#{options}}", else: "")}, ctx, known)
  end

  defp step!({:pipeline, text}, ctx, known) do
    case Arguments.anchor(text) do
      {"any", passes} -> passes!("builtin.module(#{passes})", ctx, known)
      _other -> passes!(text, ctx, known)
    end
  end

  defp passes!(pass, ctx, known) do
    pass = Named.resolve(pass, known)
    ctx |> PassManager.create() |> PassManager.add(pass) |> PassManager.to_pipeline()
    {:passes, [pass]}
  rescue
    error in RuntimeError -> reraise ArgumentError, [message: error.message], __STACKTRACE__
  end

  defp registry!(%{registries: [], presets: []}, _ctx), do: nil

  defp registry!(arguments, ctx) do
    arguments.presets
    |> Enum.map(&DialectRegistry.from_name!/1)
    |> Enum.reduce(DialectRegistry.from_file!(arguments.registries), &DialectRegistry.merge!/2)
    |> DialectRegistry.with_ops_of(ctx)
  end

  defp step_options(arguments) do
    around = [
      before: arguments.print_before_all? == true,
      after: arguments.print_after_all? == true
    ]

    print = (around[:before] or around[:after]) and around ++ printing(arguments)

    [
      timing: arguments.timing? == true,
      print: print,
      time_limit: arguments.time_limit || :infinity
    ]
  end

  defp output(%{run: {function, words}, time_limit: limit}),
    do: {:call, function, &Values.read!(words, &1), isolated: true, timeout: limit}

  defp output(%{bytecode?: true}), do: {:bytecode, checksum: false}
  defp output(arguments), do: {:text, printing(arguments)}

  defp printing(arguments),
    do: [generic: arguments.generic? == true, debug_info: arguments.debug_info? == true]
end
