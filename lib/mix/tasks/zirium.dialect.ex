defmodule Mix.Tasks.Zirium.Dialect do
  @shortdoc "Exports a Slang dialect as IRDL, C++, Markdown or a registry"

  @moduledoc """
  Exports a dialect that was defined with `Beaver.Slang`.

      mix zirium.dialect Module --to irdl|cpp|markdown|registry [-o FILE]

  | `--to` | Gives |
  |---|---|
  | `irdl` | The schema, for `mlir-opt --irdl-file`. Callbacks are left out |
  | `cpp` | What `mlir-translate --irdl-to-cpp` makes of it: only names and counts |
  | `markdown` | A reference page |
  | `registry` | The ops' formats as JSON, for `--registry`. A warning names each that it cannot hold |

  ## Options

    * `-o FILE` - where to write, whole or not at all, in place of standard output
    * `--skeleton` - with `--to cpp`, leaves out what cannot be translated instead of failing
    * `--require FILE`, `-r FILE` - first runs an Elixir script that defines the module

  Diagnostics go to standard error, and a failure exits with status 1.
  """

  use Mix.Task

  alias Beaver.{MLIR, Slang}
  alias Mix.Zirium.CLI
  alias Zirium.DialectRegistry
  alias Zirium.Pipeline.Names
  alias Zirium.Runtime.Native

  @task "zirium.dialect"
  @forms ~w(irdl cpp markdown registry)
  @switches [to: :string, output: :string, skeleton: :boolean, require: :keep]

  @impl Mix.Task
  @spec run([String.t()]) :: :ok
  def run(argv), do: CLI.run(fn -> execute(argv) end)

  defp execute(argv) do
    {opts, names} = CLI.parse!(argv, @task, @switches, o: :output, r: :require)
    if length(names) != 1, do: CLI.usage!(@task, "expected one module")
    if opts[:to] not in @forms, do: CLI.usage!(@task, "--to is one of #{Enum.join(@forms, ", ")}")
    if opts[:skeleton] && opts[:to] != "cpp", do: CLI.usage!(@task, "--skeleton needs --to cpp")

    CLI.prepare_project()
    Enum.each(Keyword.get_values(opts, :require), &Names.require!/1)
    text = export(Names.module!(hd(names)), opts)
    CLI.unwrap(CLI.write(opts[:output] || "-", String.trim_trailing(text) <> "\n"))
  end

  defp export(module, opts) do
    MLIR.Context.with_context(fn ctx ->
      # A schema that would not load is of no use in any form.
      MLIR.Context.with_context(&Slang.load(&1, module))

      case opts[:to] do
        "irdl" -> to_string(module.__slang_dialect__(ctx))
        "cpp" -> to_cpp(ctx, module.__slang_dialect__(ctx), opts[:skeleton] == true)
        "markdown" -> Slang.to_markdown(module)
        "registry" -> to_registry(module)
      end
    end)
  end

  defp to_registry(module) do
    json = DialectRegistry.export(module)
    exported = json |> DialectRegistry.from_config!() |> DialectRegistry.operation_names()
    schema = Slang.Schema.fetch!(module)

    for %{formats: [_ | _]} = op <- schema.definitions,
        name = "#{schema.name}.#{op.name}",
        name not in exported do
      IO.puts(
        :stderr,
        "#{Path.relative_to_cwd(op.file)}:#{op.line}: warning: #{name} is left out. A registry's " <>
          "format spells every type, and has no region, successor or optional group"
      )
    end

    json
  end

  # `IRDL.to_cpp/2` logs its warnings, and the log goes to standard output.
  defp to_cpp(ctx, irdl, skeleton?) do
    case Native.irdl_to_cpp(ctx, irdl, skeleton?) do
      {:ok, {code, warnings}} ->
        CLI.report(warnings)
        code

      {:error, diagnostics} ->
        CLI.report(diagnostics)

        if not skeleton?,
          do: IO.puts(:stderr, "note: --skeleton leaves out what cannot be translated")

        CLI.fail()
    end
  end
end
