defmodule Beaver.MLIR.PassManager do
  @moduledoc """
  A pipeline of passes that can run many times. For one run, `Beaver.Composer` is shorter.

  A manager is mutable, belongs to one context, and keeps the state of its Elixir passes from run
  to run. It is freed by garbage collection, or sooner by `destroy/1`.
  """

  alias __MODULE__.{Runner, Steps}
  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.{Diagnostic, HandleError, Operation, Pass, PatternTrace}
  alias Zirium.Runtime.{Cell, Host, Native}

  @enforce_keys [:ctx, :cell]
  defstruct @enforce_keys

  @type t :: %__MODULE__{ctx: MLIR.Context.t()}

  @typedoc """
  One of MLIR's passes; a module that uses `Beaver.MLIR.Pass` or `Beaver.MLIR.PassPipeline`, perhaps
  with options; pipeline text; a plan; rewrite patterns; passes nested under an op's name; or a
  function with a name and the name of the op that it runs on.
  """
  @type pass ::
          Pass.t()
          | module()
          | {module(), keyword()}
          | String.t()
          | MLIR.Conversion.Plan.t()
          | MLIR.Rewrite.pattern()
          | MLIR.Rewrite.patterns()
          | {String.t(), pass() | [pass()]}
          | {String.t(), String.t(),
             (Operation.t() -> term()) | (Operation.t(), term() -> term())}

  @print_flags [:module_scope, :only_on_change, :only_on_failure, :generic, :debug_info]

  @doc """
  An empty manager.

  ## Options

    * `:timeout` - the milliseconds that one callback of an Elixir pass may take (30,000)
    * `:time_limit` - the milliseconds that a whole run may take (`:infinity`). See
      [Safety](safety.md#time)
    * `:max_rewrites` - how many rewrites your patterns may make in one run, in `canonicalize` or
      any other pass, or `:infinity`. The default grows with the IR
    * `:verifier` - verify after each pass (`true`). `false` holds only for a pipeline that is all
      in Elixir, because MLIR's own passes may crash on IR that does not verify
    * `:timing` - report the time that each pass took (`false`)
    * `:print` - `true` reports the IR before and after each pass. Or a keyword list:
      `:before` and `:after`, each a boolean or a list of pass names (after all, if neither is
      given), and the booleans #{Enum.map_join(@print_flags, ", ", &"`#{inspect(&1)}`")}
    * `:output` - the IO device for those reports (`:stderr`)
  """
  @spec create(MLIR.Context.t(), keyword()) :: t()
  def create(ctx, opts \\ []) do
    defaults = [verifier: true, timing: false, print: false, timeout: nil, output: :stderr]

    opts = Options.drop_flags!(opts, [:debug])

    opts =
      Options.validate!(opts, defaults ++ [time_limit: nil, max_rewrites: nil], "PassManager")

    settings = %{
      verifier: Options.boolean!(opts, :verifier),
      timing: Options.boolean!(opts, :timing),
      print: printing(opts[:print]),
      timeout: Options.timeout!(opts[:timeout]) || Options.default_timeout(),
      time_limit: Options.time_limit!(opts[:time_limit]),
      max_rewrites: max_rewrites!(opts[:max_rewrites]),
      output: opts[:output]
    }

    %__MODULE__{
      ctx: MLIR.context(ctx),
      cell: Cell.new(%{settings: settings, steps: [], runner: nil})
    }
  end

  @doc """
  Adds a pass, or a list of them, at the end.

  Text that does not parse raises `RuntimeError`, and leaves the manager as it was.
  """
  @spec add(t(), pass() | [pass()]) :: t()
  def add(manager, passes) do
    contents!(manager)
    steps = Steps.new(passes)
    Steps.text!(steps, manager.ctx, "any")
    update!(manager, &%{&1 | steps: &1.steps ++ steps})
    manager
  end

  @doc "The pipeline as `mlir-opt --pass-pipeline` takes it, for a root of this name."
  @spec to_pipeline(t(), String.t()) :: String.t()
  def to_pipeline(manager, root \\ "builtin.module") do
    Steps.text!(contents!(manager).steps, manager.ctx, root)
  end

  @doc """
  Verifies `ir`, runs the passes on it in place, and gives their diagnostics.

  After a failure `ir` is as the failing pass left it. [IR](ir.md#lifetimes) says which handles
  outlast the run.
  """
  @spec run(t(), MLIR.ir()) :: {:ok | :error, [Diagnostic.t()]}
  def run(manager, ir) do
    %{settings: settings, steps: steps} = contents!(manager)
    steps = Steps.for_root(steps, Operation.name(ir))
    instances = Steps.instances(steps, Operation.name(ir))

    if not MLIR.equal?(manager.ctx, MLIR.context(ir)) do
      raise HandleError, reason: :foreign, expected: ir.__struct__, handle: ir
    end

    runner = if instances != [], do: runner(manager)

    case runner && Runner.prepare(runner, instances, manager.ctx, settings.timeout) do
      {failure, text} ->
        if failure == :lost, do: discard(manager, runner)
        {:error, [{:error, Operation.location(ir), text, []}]}

      _ready ->
        run_steps(manager, ir, {steps, instances}, settings, runner)
    end
  end

  @doc "Frees the manager, and returns after the `destruct` of each Elixir pass. May be repeated."
  @spec destroy(t()) :: :ok
  def destroy(%__MODULE__{cell: cell}) do
    with %{} = contents <- Cell.update(cell, fn _contents -> nil end),
         [_ | _] = passes <- for({:elixir, pass} <- Steps.for_root(contents.steps, ""), do: pass) do
      case contents.runner do
        :lost -> :ok
        runner -> Runner.stop(runner || Runner.start(), passes, contents.settings.timeout)
      end
    end

    :ok
  end

  def destroy(other), do: contents!(other)

  defp run_steps(manager, ir, {steps, instances}, settings, runner) do
    callbacks = if runner, do: Runner.callbacks(runner, instances, settings.timeout), else: []
    options = Map.put(settings, :trace, PatternTrace.capturing?())

    ran = Native.pipeline_run(ir, Steps.encode(steps), callbacks, options, settings.print)
    {passed?, diagnostics, report, lost?, trials} = Steps.built!(ran)
    if lost?, do: discard(manager, runner)
    if runner, do: Runner.forward_trials(runner, settings.timeout)
    PatternTrace.record(trials)
    if report != "", do: IO.write(settings.output, report)
    {if(passed?, do: :ok, else: :error), diagnostics}
  end

  defp runner(manager) do
    with absent when absent in [nil, :lost] <- contents!(manager).runner do
      started = Runner.start()
      update!(manager, &if(&1.runner in [nil, :lost], do: %{&1 | runner: started}, else: &1))
      runner(manager)
    end
  end

  # A callback that is still running has its process killed, and the passes' states go with it.
  defp discard(manager, runner) do
    Cell.update(manager.cell, fn
      %{runner: ^runner} = contents -> %{contents | runner: :lost}
      other -> other
    end)

    Host.stop(runner)
  end

  defp contents!(%__MODULE__{cell: cell} = manager), do: live!(Cell.get(cell), manager)

  defp contents!(other),
    do: raise(HandleError, reason: :wrong_kind, expected: __MODULE__, handle: other)

  defp update!(manager, change), do: Cell.update(manager.cell, &change.(live!(&1, manager)))

  defp live!(nil, manager),
    do: raise(HandleError, reason: :stale, expected: __MODULE__, handle: manager)

  defp live!(contents, _manager), do: contents

  defp max_rewrites!(nil), do: nil
  defp max_rewrites!(:infinity), do: 2 ** 63
  defp max_rewrites!(count) when is_integer(count) and count >= 0, do: min(count, 2 ** 63)

  defp max_rewrites!(other),
    do: raise(ArgumentError, ":max_rewrites must be a count or :infinity, got: #{inspect(other)}")

  defp printing(false), do: nil
  defp printing(true), do: printing(before: true, after: true)

  defp printing(opts) do
    defaults = [before: false, after: nil] ++ Enum.map(@print_flags, &{&1, false})
    opts = Options.validate!(opts, defaults, ":print")
    after_passes = if is_nil(opts[:after]), do: !opts[:before], else: opts[:after]
    flags = Map.new(@print_flags, &{&1, Options.boolean!(opts, &1)})
    {selection(opts[:before]), selection(after_passes), flags}
  end

  defp selection(all?) when is_boolean(all?), do: all?
  defp selection(names), do: Enum.map(List.wrap(names), &pass_name/1)

  defp pass_name(name) when is_atom(name) do
    Pass.Named.declaration(name)[:name] || String.trim_leading(Atom.to_string(name), "Elixir.")
  end

  defp pass_name(name), do: Options.name!(name)
end
