defmodule Zirium.Pipeline.Opt.Resolve do
  @moduledoc false
  # Turns a command line into a pipeline. All that it names is checked before any input is read.

  alias Beaver.MLIR.{Conversion.Plan, Pass, PassManager, Plugin}
  alias Zirium.{DialectRegistry, Pipeline}
  alias Zirium.Pipeline.{Names, Setup, SourceReport, Steps}
  alias Zirium.Pipeline.Opt.{Arguments, Values}
  alias Zirium.Runtime.Native

  @doc "Also gives the files of the plugins."
  @spec pipeline(Arguments.t(), Pipeline.t()) ::
          {:ok, Pipeline.t(), [Path.t()]} | {:error, [Zirium.Diagnostic.t()]}
  def pipeline(arguments, base) do
    Enum.each(arguments.scripts, &Names.require!/1)

    with {:ok, setup} <- setup(arguments, base.setup), {:ok, ctx} <- Setup.context(setup) do
      pipeline = %{
        base
        | setup: setup,
          registry: registry!(arguments, ctx) || base.registry,
          steps: Steps.join(base.steps ++ Enum.map(arguments.steps, &step!(&1, ctx))),
          step_options: step_options(arguments),
          output: output(arguments),
          expect_errors?: arguments.verify != nil
      }

      plugins = plugins(setup, ctx)
      Setup.release(ctx)
      {:ok, pipeline, plugins}
    else
      {:error, _summary, found} -> {:error, found}
    end
  end

  defp setup(arguments, base) do
    # With many inputs, those keep the cores busy already.
    context =
      if(arguments.allow_unregistered?, do: [allow_unregistered: true], else: []) ++
        if(arguments.one_thread? || arguments.out_dir, do: [threading: false], else: [])

    opts = [
      dialects: Enum.map(arguments.dialects, &Names.module!/1),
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

  defp step!({:plan, name}, _ctx) do
    case Names.function!(name, "--plan").() do
      %Plan{} = plan ->
        {:plan, name, plan}

      other ->
        raise ArgumentError,
              "#{name} must return a Beaver.MLIR.Conversion.Plan, got: #{inspect(other)}"
    end
  end

  defp step!({:pass, flag, options}, ctx) do
    if not Native.pass_is_registered(flag) do
      choices = Enum.map(Arguments.flags() ++ PassManager.Steps.flags(), &"--#{&1}")
      hint = Names.hint("--#{flag}", choices)
      raise ArgumentError, "--#{flag} is neither an option nor a pass#{hint}"
    end

    passes!(%Pass{flag: flag, options: if(options, do: "{#{options}}", else: "")}, ctx)
  end

  defp step!({:pipeline, text}, ctx) do
    case Arguments.anchor(text) do
      {"any", passes} -> passes!("builtin.module(#{passes})", ctx)
      _other -> passes!(text, ctx)
    end
  end

  defp passes!(pass, ctx) do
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

  defp output(%{run: {function, words}}), do: {:call, function, &Values.read!(words, &1)}
  defp output(%{bytecode?: true}), do: {:bytecode, checksum: false}
  defp output(arguments), do: {:text, printing(arguments)}

  defp printing(arguments),
    do: [generic: arguments.generic? == true, debug_info: arguments.debug_info? == true]
end
