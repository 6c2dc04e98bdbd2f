defmodule Mix.Zirium.OutDir do
  @moduledoc false
  # `--out-dir`: many inputs in parallel, of which the unchanged are skipped.

  alias __MODULE__.{Fingerprint, Manifest, Targets}
  alias Mix.Zirium.CLI
  alias Zirium.Document.AtomicFile
  alias Zirium.Pipeline.{Opt, SourceReport}

  # So that a run which is killed has not been for nothing.
  @save_every_ms 2_000
  @clear_line "\r\e[K"

  @doc "Whether every input succeeded."
  @spec run(Opt.t()) :: boolean()
  def run(%{arguments: %{out_dir: folder} = arguments} = opt) do
    targets = Targets.list!(arguments)
    CLI.unwrap(make_folder(folder))
    {shared, manifest} = {shared_fingerprint(opt), read_manifest(folder)}
    known = if arguments.force?, do: %{}, else: manifest

    start = %{
      folder: folder,
      color?: arguments.color?,
      manifest: manifest,
      saved: now(),
      counts: %{written: 0, unchanged: 0, failed: 0},
      total: length(targets),
      terminal?: CLI.terminal?()
    }

    # One process does all the writing, so that a signal never ends the VM in the middle of a file.
    {:ok, writer} = Agent.start_link(fn -> start end)

    work = fn {input, name, _known} = target ->
      outcome = update(target, opt, shared)
      Agent.update(writer, &record(&1, input, name, outcome), :infinity)
    end

    try do
      CLI.on_signal(&Agent.get(writer, __MODULE__, :interrupt, [&1], :infinity), fn ->
        targets
        |> Stream.map(fn {input, name} -> {input, name, known[name]} end)
        |> Task.async_stream(work,
          max_concurrency: arguments.jobs || System.schedulers_online(),
          ordered: false,
          timeout: :infinity
        )
        |> Stream.run()

        CLI.unwrap(Agent.get(writer, &finish(&1, ""), :infinity)) == 0
      end)
    after
      Agent.stop(writer)
    end
  end

  defp finish(state, remark) do
    %{written: written, unchanged: unchanged, failed: failed} = state.counts

    with :ok <- Manifest.write(state.folder, state.manifest) do
      say(state, "#{written} written, #{unchanged} unchanged, #{failed} failed#{remark}\n")
      {:ok, failed}
    end
  end

  @doc "Runs in the writer, between two files."
  @spec interrupt(map(), pos_integer()) :: no_return()
  def interrupt(state, status) do
    _ = finish(state, ", #{state.total - done(state.counts)} left undone by a signal")
    System.halt(status)
  end

  defp shared_fingerprint(opt) do
    case Fingerprint.of_setup(opt) do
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

  defp update({input, name, known}, %{arguments: arguments} = opt, shared) do
    source = File.read!(input)
    fingerprint = shared && Fingerprint.of_input(shared, input, source)

    if fingerprint && current?(known, fingerprint, Path.join(arguments.out_dir, name)) do
      {:unchanged, known, ""}
    else
      case Opt.process(opt, source, input) do
        %{ok?: true, output: bytes, messages: messages} ->
          {{:write, bytes}, fingerprint && {fingerprint, Fingerprint.digest(bytes)}, messages}

        %{messages: messages} ->
          {:failed, nil, messages}
      end
    end
  rescue
    error -> {:failed, nil, complaint(error, input, arguments.color?)}
  end

  defp complaint(error, input, color?) do
    failure = SourceReport.new(:error, Exception.message(error), {input, 0, 0})
    SourceReport.render([failure], color: color?)
  end

  defp current?({fingerprint, digest}, fingerprint, output) do
    case File.read(output) do
      {:ok, bytes} -> Fingerprint.digest(bytes) == digest
      {:error, _reason} -> false
    end
  end

  defp current?(_other, _fingerprint, _output), do: false

  defp record(state, input, name, {{:write, bytes}, entry, messages}) do
    output = Path.join(state.folder, name)

    case with(:ok <- make_folder(Path.dirname(output)), do: AtomicFile.write(output, bytes)) do
      :ok ->
        record(state, input, name, {:written, entry, messages})

      {:error, error} ->
        record(
          state,
          input,
          name,
          {:failed, nil, messages <> complaint(error, input, state.color?)}
        )
    end
  end

  defp record(state, input, name, {verdict, entry, messages}) do
    counts = Map.update!(state.counts, verdict, &(&1 + 1))
    progress = "[#{done(counts)}/#{state.total}] #{verdict} #{input}"
    # On a terminal the next line takes this one's place.
    ending = if state.terminal? and verdict != :failed, do: "", else: "\n"
    say(state, [messages, progress, ending])

    manifest =
      if entry, do: Map.put(state.manifest, name, entry), else: Map.delete(state.manifest, name)

    save_at_times(%{state | counts: counts, manifest: manifest})
  end

  defp done(counts), do: Enum.sum(Map.values(counts))

  # If this fails, so does the last save, which reports it.
  defp save_at_times(state) do
    if now() - state.saved >= @save_every_ms do
      _ = Manifest.write(state.folder, state.manifest)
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
