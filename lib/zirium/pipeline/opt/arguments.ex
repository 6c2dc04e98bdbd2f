defmodule Zirium.Pipeline.Opt.Arguments do
  @moduledoc false
  # The command line of `mix zirium.opt`, and of a test's `RUN` line. It is spelt as LLVM's, which
  # `OptionParser` cannot read: one dash or two, and any flag that is not known may be a pass.

  alias Zirium.Pipeline.Opt.Values
  alias Zirium.Pipeline.SplitInput

  @switches %{
    "allow-unregistered-dialect" => :allow_unregistered?,
    "emit-bytecode" => :bytecode?,
    "mlir-print-op-generic" => :generic?,
    "mlir-print-debuginfo" => :debug_info?,
    "mlir-timing" => :timing?,
    "mlir-print-ir-before-all" => :print_before_all?,
    "mlir-print-ir-after-all" => :print_after_all?,
    "mlir-disable-threading" => :one_thread?,
    "trace-patterns" => :trace?,
    "color" => :color?,
    "force" => :force?,
    "help" => :help?,
    "h" => :help?
  }

  @values %{
    "o" => :output,
    "out-dir" => :out_dir,
    "jobs" => :jobs,
    "j" => :jobs,
    "time-limit" => :time_limit,
    "output-split-marker" => :output_marker
  }

  @lists %{
    "irdl-file" => :irdl_files,
    "load-dialect-plugin" => :dialect_plugins,
    "load-pass-plugin" => :pass_plugins,
    "dialect" => :dialects,
    "pass" => :passes,
    "registry" => :registries,
    "preset" => :presets,
    "require" => :scripts,
    "r" => :scripts
  }

  @steps %{"pass-pipeline" => :pipeline, "p" => :pipeline, "plan" => :plan}

  defstruct [:run, :split_marker, :verify, inputs: [], steps: []] ++
              for(key <- Enum.uniq(Map.values(@switches) ++ Map.values(@values)), do: {key, nil}) ++
              for(key <- Enum.uniq(Map.values(@lists)), do: {key, []})

  @type step :: {:pipeline | :plan, String.t()} | {:pass, String.t(), String.t() | nil}
  @type t :: %__MODULE__{}

  @doc "A mistake raises `ArgumentError`."
  @spec parse!([String.t()]) :: t()
  def parse!(argv), do: argv |> read(%__MODULE__{}) |> check!()

  @doc "Every flag that is not a pass."
  @spec flags() :: [String.t()]
  def flags do
    Enum.flat_map([@switches, @values, @lists, @steps], &Map.keys/1) ++
      ~w(run split-input-file verify-diagnostics)
  end

  @doc "The name of the op that a pipeline's text is wrapped in and the passes inside, or `nil`."
  @spec anchor(String.t()) :: {String.t(), String.t()} | nil
  def anchor(text) do
    with [_, anchor, passes] <- Regex.run(~r/\A\s*([\w.]+)\s*\((.*)\)\s*\z/s, text),
         do: {anchor, passes}
  end

  @spec usage!(String.t()) :: no_return()
  defp usage!(message), do: raise(ArgumentError, message)

  defp read([], arguments), do: arguments
  defp read(["--" | inputs], arguments), do: append(arguments, :inputs, inputs)

  defp read([<<"-", _, _::binary>> = word | rest], arguments) do
    [name | value] = word |> String.replace(~r/\A--?/, "") |> String.split("=", parts: 2)
    {arguments, rest} = option(name, List.first(value), rest, arguments)
    read(rest, arguments)
  end

  defp read([input | rest], arguments), do: read(rest, append(arguments, :inputs, [input]))

  defp option(name, value, rest, arguments) when is_map_key(@switches, name),
    do: {Map.replace!(arguments, @switches[name], boolean!(name, value)), rest}

  defp option("split-input-file", marker, rest, arguments),
    do:
      {%{
         arguments
         | split_marker: if(marker in [nil, ""], do: SplitInput.marker(), else: marker)
       }, rest}

  defp option("verify-diagnostics", level, rest, arguments) do
    cond do
      level in [nil, "", "all"] -> {%{arguments | verify: :all}, rest}
      level == "only-expected" -> {%{arguments | verify: :only_expected}, rest}
      true -> usage!("--verify-diagnostics is all or only-expected, got: #{level}")
    end
  end

  defp option(name, value, rest, arguments) do
    cond do
      name not in flags() -> {append(arguments, :steps, [{:pass, name, value}]), rest}
      value != nil -> with_value(name, value, rest, arguments)
      rest != [] -> with_value(name, hd(rest), tl(rest), arguments)
      true -> usage!("#{spell(name)} needs a value")
    end
  end

  defp with_value("run", function, rest, arguments) do
    {values, rest} = Enum.split_while(rest, &Values.value?/1)
    {once(arguments, "run", :run, {String.trim_leading(function, "@"), values}), rest}
  end

  defp with_value(name, value, rest, arguments) do
    cond do
      key = @values[name] -> {once(arguments, name, key, value), rest}
      key = @lists[name] -> {append(arguments, key, [value]), rest}
      kind = @steps[name] -> {append(arguments, :steps, [{kind, value}]), rest}
    end
  end

  defp once(arguments, name, key, value) do
    if Map.fetch!(arguments, key), do: usage!("#{spell(name)} may be given only once")
    Map.replace!(arguments, key, value)
  end

  defp append(arguments, key, values), do: Map.update!(arguments, key, &(&1 ++ values))

  defp boolean!(_name, value) when value in [nil, "", "1", "true", "True", "TRUE"], do: true
  defp boolean!(_name, value) when value in ["0", "false", "False", "FALSE"], do: false
  defp boolean!(name, value), do: usage!("#{spell(name)} is true or false, got: #{value}")

  defp spell(<<letter>>), do: <<?-, letter>>
  defp spell(name), do: "--#{name}"

  defp check!(%{out_dir: nil, inputs: [_, _ | _] = inputs} = it) do
    as_value = if it.run, do: ", and a value for --run is a number, a boolean or a list", else: ""
    usage!("several inputs (#{Enum.join(inputs, ", ")}) need --out-dir#{as_value}")
  end

  defp check!(it) do
    cond do
      it.out_dir && it.output ->
        usage!("give either -o or --out-dir")

      it.out_dir && it.run ->
        usage!("--run takes one input, and no --out-dir")

      it.out_dir && (it.inputs == [] or "-" in it.inputs) ->
        usage!("--out-dir needs input files or folders")

      it.run && it.bytecode? ->
        usage!("--run prints results, so it cannot --emit-bytecode")

      true ->
        %{it | jobs: count!(it.jobs, "jobs"), time_limit: count!(it.time_limit, "time-limit")}
    end
  end

  defp count!(nil, _name), do: nil

  defp count!(text, name) do
    case Integer.parse(text) do
      {count, ""} when count > 0 -> count
      _other -> usage!("--#{name} is a positive integer, got: #{text}")
    end
  end
end
