defmodule Zirium.Opt.Many do
  @moduledoc false
  # `--out-dir`: many inputs in parallel, of which the unchanged are skipped.

  alias Zirium.{AtomicFile, CLI, SourceReport}
  alias Zirium.Opt.{Fingerprint, Manifest, Processor, Setup, Targets}

  # So that a run which is interrupted has not been for nothing.
  @save_every_ms 2_000
  @clear_line "\r\e[K"

  @doc "Whether every input succeeded."
  @spec run(Setup.t()) :: boolean()
  def run(%{arguments: %{out_dir: folder} = arguments} = setup) do
    targets = Targets.list!(arguments)
    CLI.unwrap(make_folder(folder))
    {shared, manifest} = {shared_fingerprint(setup), read_manifest(folder)}

    start = %{
      manifest: manifest,
      saved: now(),
      counts: %{written: 0, unchanged: 0, failed: 0},
      total: length(targets),
      terminal?: CLI.terminal?()
    }

    state =
      targets
      |> Stream.map(fn {input, name} ->
        {input, name, if(!arguments.force?, do: manifest[name])}
      end)
      |> Task.async_stream(&{&1, update(&1, setup, shared)},
        max_concurrency: arguments.jobs || System.schedulers_online(),
        ordered: false,
        timeout: :infinity
      )
      |> Enum.reduce(start, fn {:ok, done}, state ->
        state |> record(done) |> save_at_times(folder)
      end)

    CLI.unwrap(Manifest.write(folder, state.manifest))
    %{written: written, unchanged: unchanged, failed: failed} = state.counts
    say(state, "#{written} written, #{unchanged} unchanged, #{failed} failed\n")
    failed == 0
  end

  defp shared_fingerprint(setup) do
    case Fingerprint.of_setup(setup) do
      {:ok, shared} ->
        shared

      {:unversioned, culprits} ->
        heading = "note: no file is skipped, because these callbacks have no version:"
        IO.puts(:stderr, Enum.join([heading | culprits], "\n  "))
        nil
    end
  end

  defp read_manifest(folder) do
    case Manifest.read(folder) do
      {:ok, manifest} ->
        manifest

      {:error, why} ->
        IO.puts(:stderr, "note: no file is skipped, because #{Manifest.path(folder)} #{why}")
        %{}
    end
  end

  defp update({input, name, known}, %{arguments: arguments} = setup, shared) do
    output = Path.join(arguments.out_dir, name)
    source = File.read!(input)
    fingerprint = shared && Fingerprint.of_input(shared, input, source)

    if fingerprint && current?(known, fingerprint, output) do
      {:unchanged, known, []}
    else
      case Processor.process(setup, source, input) do
        %{ok?: true, output: bytes, messages: messages} ->
          CLI.unwrap(
            with :ok <- make_folder(Path.dirname(output)), do: AtomicFile.write(output, bytes)
          )

          {:written, fingerprint && {fingerprint, Fingerprint.digest(bytes)}, messages}

        %{messages: messages} ->
          {:failed, nil, messages}
      end
    end
  rescue
    error ->
      failure = SourceReport.new(:error, Exception.message(error), {input, 0, 0})
      {:failed, nil, SourceReport.render([failure], color: arguments.color?)}
  end

  defp current?({fingerprint, digest}, fingerprint, output) do
    case File.read(output) do
      {:ok, bytes} -> Fingerprint.digest(bytes) == digest
      {:error, _reason} -> false
    end
  end

  defp current?(_other, _fingerprint, _output), do: false

  defp record(state, {{input, name, _known}, {verdict, entry, messages}}) do
    counts = Map.update!(state.counts, verdict, &(&1 + 1))
    progress = "[#{Enum.sum(Map.values(counts))}/#{state.total}] #{verdict} #{input}"
    # On a terminal the next line takes this one's place.
    ending = if state.terminal? and verdict != :failed, do: "", else: "\n"
    say(state, [messages, progress, ending])

    manifest =
      if entry, do: Map.put(state.manifest, name, entry), else: Map.delete(state.manifest, name)

    %{state | counts: counts, manifest: manifest}
  end

  defp save_at_times(state, folder) do
    if now() - state.saved >= @save_every_ms do
      CLI.unwrap(Manifest.write(folder, state.manifest))
      %{state | saved: now()}
    else
      state
    end
  end

  defp say(state, text),
    do: IO.write(:stderr, [if(state.terminal?, do: @clear_line, else: ""), text])

  defp make_folder(path) do
    with {:error, reason} <- File.mkdir_p(path),
         do: {:error, %File.Error{action: "make the folder", path: path, reason: reason}}
  end

  defp now, do: System.monotonic_time(:millisecond)
end
