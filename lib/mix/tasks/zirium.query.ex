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
    * `--max-registry-depth N`, `--max-registry-files N`, `--max-registry-edges N`,
      `--max-registry-bytes N` - the limits of `Zirium.DialectRegistry.from_file/2`
    * `--max-file-bytes N`, `--max-depth N` - the limits of `Zirium.parse_text/2`

  With no registry or preset, the baseline registry is used. Ops that it does not know are
  recovered, and can be selected and counted. Any other error is reported on standard error, with
  exit status 1 and nothing on standard output.
  """

  use Mix.Task

  import Mix.Zirium.CLI, only: [unwrap: 1]

  alias Mix.Zirium.CLI
  alias Zirium.{Diagnostic, DialectRegistry, ParsedFile}
  alias Zirium.Runtime.Native

  @registry_limits [
    max_registry_depth: :max_depth,
    max_registry_files: :max_files,
    max_registry_edges: :max_edges,
    max_registry_bytes: :max_bytes
  ]
  @input_limits [max_file_bytes: :max_bytes, max_depth: :max_depth]

  @switches [registry: :keep, preset: :keep, program_file: :string, list_presets: :boolean] ++
              for({switch, _option} <- @registry_limits ++ @input_limits, do: {switch, :integer})

  @impl Mix.Task
  @spec run([String.t()]) :: :ok
  def run(argv), do: CLI.run(fn -> execute(argv) end)

  defp execute(argv) do
    {opts, arguments} = CLI.parse!(argv, "zirium.query", @switches, f: :program_file)
    CLI.prepare_project()

    if opts[:list_presets] do
      IO.puts(Enum.join(DialectRegistry.preset_names(), "\n"))
    else
      {query, inputs} = query(opts[:program_file], arguments)
      parse_opts = [registry: registry(opts)] ++ limits(opts, @input_limits)
      inputs = if inputs == [], do: ["-"], else: inputs
      IO.write(Enum.map(inputs, &answer(&1, query, parse_opts)))
    end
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
    :ok = unwrap(Native.query_check(query))
    query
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

  defp answer(input, query, parse_opts) do
    {:ok, document} = input |> parse(parse_opts) |> unwrap() |> ParsedFile.lower_best_effort()

    case Enum.reject(document.diagnostics, &Diagnostic.recovery?/1) do
      [] ->
        unwrap(Native.document_query(document.module, document.source.ref, query, true))

      errors ->
        Mix.raise(Enum.join(errors, "\n"))
    end
  end

  defp parse("-", opts),
    do: Zirium.parse_text(CLI.read_standard_input(), [file: "<stdin>"] ++ opts)

  defp parse(path, opts), do: Zirium.parse_file(path, opts)
end
