defmodule Mix.Tasks.Zirium.Query do
  @shortdoc "Selects and counts ops in MLIR files"

  @moduledoc """
  Runs a query on MLIR files, or on standard input if none is given.

      mix zirium.query [options] QUERY [FILE...]
      mix zirium.query [options] -f QUERY_FILE [FILE...]

      mix zirium.query --preset stablehlo 'filter(dialect("stablehlo")) | tally' model.mlir

  Options may come before or after the query. After `--`, nothing is an option. `docs/queries.md`
  has the language.

  ## Options

    * `--registry FILE` - a registry in JSON; may be repeated
    * `--preset NAME` - a bundled registry; may be repeated
    * `--list-presets` - prints the names of the presets
    * `-f FILE`, `--program-file FILE` - reads the query from a file
    * `--split-input-file[=MARKER]` - reads each part between lines of `// -----` alone, and puts
      the marker between their answers
    * `--max-registry-depth N`, `--max-registry-files N`, `--max-registry-edges N`,
      `--max-registry-bytes N` - the limits of `Zirium.DialectRegistry.from_file/2`
    * `--max-file-bytes N`, `--max-depth N` - the limits of `Zirium.parse_text/2`

  With no registry or preset, the baseline registry is used. Ops that it does not know are
  recovered. A query that needs only names, nesting and uses is answered for any text whose tokens
  and brackets are sound. One that needs attributes or types needs MLIR to accept the file. An
  error is reported on standard error, with exit status 1 and nothing on standard output.
  """

  use Mix.Task

  import Mix.Zirium.CLI, only: [unwrap: 1]

  alias Mix.Zirium.CLI
  alias Zirium.{Diagnostic, DialectRegistry, ParsedFile}
  alias Zirium.Pipeline.SplitInput
  alias Zirium.Runtime.Native

  @registry_limits [
    max_registry_depth: :max_depth,
    max_registry_files: :max_files,
    max_registry_edges: :max_edges,
    max_registry_bytes: :max_bytes
  ]
  @input_limits [max_file_bytes: :max_bytes, max_depth: :max_depth]

  @switches [registry: :keep, preset: :keep, program_file: :string, list_presets: :boolean] ++
              [split_input_file: :string] ++
              for({switch, _option} <- @registry_limits ++ @input_limits, do: {switch, :integer})

  @impl Mix.Task
  @spec run([String.t()]) :: :ok
  def run(argv), do: CLI.run(fn -> execute(argv) end)

  defp execute(argv) do
    {opts, arguments} = CLI.parse!(with_marker(argv), "zirium.query", @switches, f: :program_file)
    CLI.prepare_project()

    if opts[:list_presets] do
      IO.puts(Enum.join(DialectRegistry.preset_names(), "\n"))
    else
      {query, inputs} = query(opts[:program_file], arguments)
      parse_opts = [registry: registry(opts)] ++ limits(opts, @input_limits)
      inputs = if inputs == [], do: ["-"], else: inputs
      marker = opts[:split_input_file]
      registered? = Keyword.has_key?(opts, :registry) or Keyword.has_key?(opts, :preset)

      inputs
      |> Enum.map(fn input ->
        file = unwrap(parse(input, parse_opts))
        parts = if marker, do: split(file, marker, parse_opts), else: [{file, 0}]
        Enum.map_intersperse(parts, [marker || "", "\n"], &answer(&1, query, registered?))
      end)
      |> IO.write()
    end
  end

  # `OptionParser` has no switch whose value may be left out.
  defp with_marker(argv) do
    {options, rest} = Enum.split_while(argv, &(&1 != "--"))
    bare = ~w(--split-input-file --split-input-file=)

    Enum.map(options, &if(&1 in bare, do: "--split-input-file=#{SplitInput.marker()}", else: &1)) ++
      rest
  end

  defp query(nil, []), do: Mix.raise("expected a query, or -f FILE. See: mix help zirium.query")
  defp query(nil, [query | inputs]), do: {checked(query), inputs}

  defp query(path, inputs) do
    case File.read(path) do
      {:ok, query} ->
        {checked(query), inputs}

      {:error, reason} ->
        Mix.raise("cannot read the query #{path}: #{:file.format_error(reason)}")
    end
  end

  defp checked(query) do
    %{text: query, structural?: unwrap(Native.query_check(query))}
  end

  defp registry(opts) do
    case {Keyword.get_values(opts, :registry), Keyword.get_values(opts, :preset)} do
      {[], []} ->
        DialectRegistry.baseline()

      {files, presets} ->
        loaded = unwrap(DialectRegistry.from_file(files, limits(opts, @registry_limits)))
        presets = Enum.map(presets, &unwrap(DialectRegistry.from_name(&1)))
        Enum.reduce(presets, loaded, &unwrap(DialectRegistry.merge(&2, &1)))
    end
  end

  defp limits(opts, switches) do
    for {switch, option} <- switches, value = opts[switch] do
      if value < 0, do: Mix.raise("--#{String.replace("#{switch}", "_", "-")} cannot be negative")
      {option, value}
    end
  end

  # Each part, with the number of lines before it.
  defp split(%ParsedFile{file: name, original_bytes: source}, marker, parse_opts) do
    {parts, near_misses} = SplitInput.split(source, name, marker)
    Enum.each(near_misses, &IO.puts(:stderr, to_string(&1)))

    for {part, {line, column}} <- parts do
      part = :binary.copy(" ", column - 1) <> part
      {unwrap(Zirium.parse_text(part, [file: name] ++ parse_opts)), line - 1}
    end
  end

  # The baseline's syntax implies no op, so its text shows all that its IR would.
  defp answer(part, %{structural?: true} = query, false), do: answer_from_text(part, query)

  defp answer({file, lines} = part, query, _registered?) do
    {:ok, document} = ParsedFile.lower_best_effort(file)

    case Enum.reject(document.diagnostics, &Diagnostic.recovery?/1) do
      [] -> unwrap(Native.document_query(document.module, file.ref, query.text, true))
      _errors when query.structural? -> answer_from_text(part, query)
      errors -> Mix.raise(describe(errors, lines))
    end
  end

  defp answer_from_text({file, lines}, query) do
    with [_ | _] = errors <- Native.file_lexical_errors(file.ref),
         do: Mix.raise(describe(errors, lines))

    for %{kind: :syntax} = error <- ParsedFile.diagnostics(file),
        do: IO.puts(:stderr, describe([%{error | severity: :warning}], lines))

    unwrap(Native.file_query(file.ref, query.text))
  end

  defp describe(diagnostics, lines),
    do: Enum.map_join(diagnostics, "\n", &to_string(%{&1 | line: &1.line + lines}))

  defp parse("-", opts),
    do: Zirium.parse_text(CLI.read_standard_input(), [file: "<stdin>"] ++ opts)

  defp parse(path, opts), do: Zirium.parse_file(path, opts)
end
