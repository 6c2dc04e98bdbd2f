defmodule Zirium.Opt.Processor do
  @moduledoc false
  # Takes one input through parsing, the stages and printing. It touches no file or stream.

  alias Beaver.{Composer, MLIR}
  alias Beaver.MLIR.{Conversion.Plan, Location, Operation}
  alias Zirium.{Document, ExpectedDiagnostics, ParsedFile, SourceReport, SplitInput}
  alias Zirium.Runtime.Native
  alias Zirium.Opt.{Execution, Setup, Timing}

  @typedoc "`messages` is for standard error. A failed input has the output of its good parts."
  @type outcome :: %{ok?: boolean(), output: binary(), messages: iodata()}

  @spec process(Setup.t(), binary(), String.t()) :: outcome()
  def process(%{arguments: arguments} = setup, source, file) do
    {parts, warnings} =
      if arguments.split_marker && not bytecode?(source),
        do: SplitInput.split_with_starts(source, file, arguments.split_marker),
        else: {[{source, {1, 1}}], []}

    render = &SourceReport.render(&1, sources: %{file => source}, color: arguments.color?)
    outcomes = Enum.map(parts, &process_part(setup, &1, file, render))
    marker = arguments.output_marker || SplitInput.marker()

    %{
      ok?: Enum.all?(outcomes, & &1.ok?),
      output: Enum.map_join(outcomes, marker <> "\n", & &1.output),
      messages: [render.(warnings) | Enum.map(outcomes, & &1.messages)]
    }
  end

  defp process_part(%{arguments: arguments} = setup, {source, _start} = part, file, render) do
    state = Setup.with_context(setup, &run_steps(setup, &1, part, file))

    shown =
      if arguments.verify do
        text = if bytecode?(source), do: "", else: source
        only_expected = arguments.verify == :only_expected
        ExpectedDiagnostics.check(state.diagnostics, text, file, only_expected: only_expected)
      else
        state.diagnostics
      end

    timing = if arguments.timing?, do: Timing.report(state.times), else: ""

    %{
      ok?: if(arguments.verify, do: shown == [], else: state.output != nil),
      output: state.output || "",
      messages: [state.dumps, render.(shown), timing]
    }
  end

  defp run_steps(setup, ctx, {source, start}, file) do
    state = %{
      file: file,
      module: nil,
      document: nil,
      output: nil,
      signatures: %{},
      diagnostics: [],
      dumps: [],
      times: Timing.start()
    }

    last = if setup.arguments.run, do: :run, else: :print

    steps = [{:parse, ctx, source}, {:place, start}, :verify | setup.stages] ++ [last]

    Enum.reduce_while(steps, state, fn step, state ->
      {status, state, diagnostics} = attempt(step, state, setup)
      state = %{state | diagnostics: state.diagnostics ++ SourceReport.detach(diagnostics)}
      state = %{state | times: Timing.lap(state.times, label(step))}
      {if(status == :ok, do: :cont, else: :halt), state}
    end)
  end

  defp label({:plan, name, _plan}), do: "Plan #{name}"
  defp label({:passes, _passes}), do: nil
  defp label(:run), do: "Run"
  defp label(:print), do: "Output"
  defp label(_parsing), do: "Parser"

  defp attempt(step, state, setup) do
    step(step, note_signatures(state, setup), setup)
  rescue
    error in [ArgumentError, Zirium.LimitError] ->
      {:error, state, as_diagnostics(error.message, state.file)}
  end

  # An exception has MLIR's diagnostics only as the text of `MLIR.Diagnostic.format/2`.
  defp as_diagnostics(message, file) do
    [summary | placed] = String.split(message, "\nat #{file}:")

    details =
      for text <- placed do
        case Regex.run(~r/\A(\d+):(\d+): (.*)/s, text) do
          [_, line, column, detail] ->
            SourceReport.new(
              :error,
              detail,
              {file, String.to_integer(line), String.to_integer(column)}
            )

          nil ->
            SourceReport.new(:error, text, {file, 0, 0})
        end
      end

    [SourceReport.new(:error, summary, {file, 0, 0}) | details]
  end

  # Lowering to LLVM forgets which pointers were memrefs.
  defp note_signatures(%{module: module} = state, %{arguments: %{run: {_, _}}})
       when module != nil,
       do: %{
         state
         | signatures: Map.merge(state.signatures, MLIR.ExecutionEngine.signatures(module))
       }

  defp note_signatures(state, _setup), do: state

  defp step({:parse, ctx, source}, state, setup) do
    parsed =
      if setup.registry && not bytecode?(source) do
        source
        |> Zirium.parse_text!(registry: setup.registry, file: state.file)
        |> ParsedFile.lower_strict(ctx: ctx)
      else
        Native.module_parse_with_warnings(ctx, source, state.file)
      end

    case parsed do
      {:ok, %Document{} = document} ->
        {:ok, %{state | module: document.module, document: document}, []}

      {:ok, {module, warnings}} ->
        {:ok, %{state | module: module}, warnings}

      {:error, diagnostics} ->
        {:error, state, diagnostics}
    end
  end

  # The module around a later part is located where that part starts.
  defp step({:place, {line, column} = start}, %{module: module, file: file} = state, _setup) do
    if start != {1, 1} and Location.position(Operation.location(module)) == {file, 0, 0} do
      Operation.set_location(module, Location.file(name: file, line: line, column: column))
    end

    {:ok, state, []}
  end

  # `MLIR.verify/1` leaves out the warnings and remarks.
  defp step(:verify, state, _setup) do
    {status, diagnostics} = Native.ir_verify(state.module)
    {status, state, diagnostics}
  end

  defp step({:passes, passes}, state, %{arguments: arguments}) do
    print = [
      before: arguments.print_before_all? == true,
      after: arguments.print_after_all? == true
    ]

    print =
      (print[:before] or print[:after]) and
        print ++ [generic: arguments.generic? == true, debug_info: arguments.debug_info? == true]

    {:ok, device} = StringIO.open("")
    opts = [timing: arguments.timing? == true, print: print, output: device]
    manager = state.module |> Composer.append(passes) |> Composer.init(opts)
    {status, diagnostics} = MLIR.PassManager.run(manager, state.module)
    {:ok, {"", report}} = StringIO.close(device)
    {dumps, times} = Timing.take_passes(state.times, report)
    {status, %{state | dumps: [state.dumps, dumps], times: times}, diagnostics}
  end

  defp step({:plan, name, plan}, state, _setup) do
    case Plan.run(plan, state.module) do
      {:ok, _module, diagnostics} -> {:ok, state, diagnostics}
      {:error, error} -> {:error, state, error.diagnostics ++ stacktrace(error, name)}
    end
  end

  defp step(:run, state, %{arguments: %{run: {function, values}}}),
    do:
      {:ok, %{state | output: Execution.run!(state.module, function, values, state.signatures)},
       []}

  defp step(:print, state, %{arguments: arguments}) do
    [generic, debug_info] = [arguments.generic? == true, arguments.debug_info? == true]

    output =
      cond do
        arguments.bytecode? ->
          MLIR.Bytecode.write!(state.module, checksum: false)

        state.document && !generic ->
          Document.custom_bytes(state.document, locations: debug_info) <> "\n"

        true ->
          MLIR.to_string(state.module, generic: generic, debug_info: debug_info) <> "\n"
      end

    {:ok, %{state | output: output}, []}
  end

  defp stacktrace(%{callback_failure: {:exception, _kind, _reason, [_ | _] = frames}}, name) do
    trace = String.trim_trailing(Exception.format_stacktrace(frames))
    [SourceReport.new(:note, "the callback of #{name} failed here:\n#{trace}", nil)]
  end

  defp stacktrace(_error, _name), do: []

  defp bytecode?(source), do: String.starts_with?(source, <<"ML", 0xEF, "R">>)
end
