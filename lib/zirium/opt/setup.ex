defmodule Zirium.Opt.Setup do
  @moduledoc false
  # What the flags name, found and checked once, before any input is read.

  alias Beaver.MLIR.{Context, Conversion.Plan, IRDL, Pass, PassManager, Plugin}
  alias Zirium.{CLI, DialectRegistry}
  alias Zirium.Runtime.Native
  alias Zirium.Opt.Arguments

  @enforce_keys [:arguments]
  defstruct [:arguments, :registry, dialects: [], plugins: [], stages: []]

  @type stage :: {:passes, [PassManager.pass()]} | {:plan, String.t(), Plan.t()}

  @typedoc "`plugins` has the file of every plugin, also of those in `config`."
  @type t :: %__MODULE__{
          arguments: Arguments.t(),
          registry: DialectRegistry.t() | nil,
          dialects: [module()],
          plugins: [Path.t()],
          stages: [stage()]
        }

  @spec new!(Arguments.t()) :: t()
  def new!(arguments) do
    Enum.each(arguments.scripts, &CLI.require!/1)
    dialects = Enum.map(arguments.dialects, &CLI.module!/1)
    passes = Enum.map(arguments.pass_plugins, &Plugin.load_pass!/1)
    setup = %__MODULE__{arguments: arguments, dialects: dialects}

    with_context(setup, fn ctx ->
      own = Enum.map(arguments.dialect_plugins, &Plugin.load_dialect!(ctx, &1))
      plugins = Enum.map(Plugin.load_configured!(ctx) ++ own ++ passes, & &1.path)

      %{
        setup
        | plugins: plugins,
          stages: stages!(arguments.steps, ctx),
          registry: registry!(arguments, ctx)
      }
    end)
  rescue
    error in [ArgumentError, Plugin.Error, DialectRegistry.Error] -> Mix.raise(error.message)
  end

  @doc "Runs `fun` in a new context that has every dialect of the command line."
  @spec with_context(t(), (Context.t() -> result)) :: result when result: var
  def with_context(%{arguments: arguments} = setup, fun) do
    opts = [
      allow_unregistered: arguments.allow_unregistered? == true,
      threading: !arguments.one_thread? and !arguments.out_dir
    ]

    Context.with_context(opts, fn ctx ->
      Enum.each(arguments.dialect_plugins, &Plugin.load_dialect!(ctx, &1))
      Enum.each(arguments.irdl_files, &load_irdl!(ctx, &1))
      Enum.each(setup.dialects, &Beaver.Slang.load(ctx, &1))
      fun.(ctx)
    end)
  end

  defp load_irdl!(ctx, path) do
    with {:error, diagnostics} <- IRDL.load_file(ctx, path) do
      CLI.report(diagnostics)
      CLI.fail()
    end
  end

  defp stages!(steps, ctx) do
    if List.keymember?(steps, :pipeline, 0) and List.keymember?(steps, :pass, 0) do
      Enum.each(for({:pass, _, _} = pass <- steps, do: pass), &pass!/1)
      Arguments.usage!("'--pass-pipeline' can't be used with individual pass options")
    end

    steps
    |> Enum.chunk_by(&(elem(&1, 0) == :plan))
    |> Enum.flat_map(fn
      [{:plan, _} | _] = plans -> for {:plan, name} <- plans, do: {:plan, name, plan!(name)}
      passes -> [{:passes, passes |> Enum.map(&pass!/1) |> check!(ctx)}]
    end)
  end

  defp pass!({:pass, flag, options}) do
    if not Native.pass_is_registered(flag) do
      choices = Enum.map(Arguments.flags() ++ PassManager.Steps.flags(), &"--#{&1}")

      Arguments.usage!(
        "--#{flag} is neither an option nor a pass#{CLI.hint("--#{flag}", choices)}"
      )
    end

    %Pass{flag: flag, options: if(options, do: "{#{options}}", else: "")}
  end

  defp pass!({:pipeline, text}) do
    case Regex.run(~r/\A\s*([\w.]+)\s*\((.*)\)\s*\z/s, text) do
      [_, anchor, passes] when anchor in ["builtin.module", "any"] ->
        "builtin.module(#{passes})"

      [_, anchor, _passes] ->
        Mix.raise(
          "can't run '#{anchor}' pass manager on 'builtin.module' op; write 'builtin.module(#{text})'"
        )

      nil ->
        Mix.raise(
          "expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'"
        )
    end
  end

  defp check!(passes, ctx) do
    ctx |> PassManager.create() |> PassManager.add(passes) |> PassManager.to_pipeline()
    passes
  rescue
    error in RuntimeError -> Mix.raise(error.message)
  end

  defp plan!(name) do
    case Regex.run(~r/\A(.+)\.([a-z_]\w{0,200}[!?]?)(?:\/0|\(\))?\z/, name) do
      [_, module, function] -> call_plan!(CLI.module!(module), String.to_atom(function))
      nil -> Arguments.usage!("--plan takes Module.function, got: #{name}")
    end
  end

  defp call_plan!(module, function) do
    name = Exception.format_mfa(module, function, 0)
    if not function_exported?(module, function, 0), do: Mix.raise("there is no function #{name}")

    case apply(module, function, []) do
      %Plan{} = plan ->
        plan

      other ->
        Mix.raise("#{name} must return a Beaver.MLIR.Conversion.Plan, got: #{inspect(other)}")
    end
  end

  defp registry!(%{registries: [], presets: []}, _ctx), do: nil

  defp registry!(arguments, ctx) do
    given =
      arguments.presets
      |> Enum.map(&DialectRegistry.from_name!/1)
      |> Enum.reduce(DialectRegistry.from_file!(arguments.registries), &DialectRegistry.merge!/2)

    DialectRegistry.with_ops_of(given, ctx)
  end
end
