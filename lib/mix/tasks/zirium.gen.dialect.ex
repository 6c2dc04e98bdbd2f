defmodule Mix.Tasks.Zirium.Gen.Dialect do
  @shortdoc "Writes a new dialect, a plan that lowers it, and a test"

  @moduledoc """
  Writes a `Beaver.Slang` dialect, a plan that lowers it, and a test that passes.

      mix zirium.gen.dialect tally
      mix zirium.gen.dialect My.Compiler.Tally
      mix zirium.gen.dialect tape.irdl.mlir
      mix zirium.gen.dialect include/Kiln/KilnOps.td -I include

  In the application `:my`, the first of these writes `My.Tally` to `lib/my/tally.ex`,
  `My.Tally.Lowering` to `lib/my/tally/lowering.ex`, and `test/my/tally_test.exs`. It names both
  modules in `config/config.exs`, so `mix zirium.opt FILE --lower-tally` needs no other flag. It
  also adds Zirium to the `:import_deps` of `.formatter.exs`.

  From a name, the dialect has a type and three ops to start from, and the plan lowers them to
  `arith`. From an IRDL file, each of its dialects is written in Slang, and the plan lowers each op
  to a call of a C function. One or more `.td` files give one dialect in the same way, with its documentation,
  and a `TODO` comment for each thing that only its C++ does.

  ## Options

    * `--module Module` - the dialect's module
    * `--dialect NAME` - which dialect of a `.td` file, if several have ops
    * `--as NAME` - another name for that dialect
    * `--include DIR`, `-I DIR` - where a `.td` file's includes are, besides its folder and MLIR's
    * `--force` - replaces files that exist. Without it, nothing is written if one does
  """

  use Mix.Task

  alias Beaver.MLIR
  alias Mix.Zirium.{CLI, Generator}
  alias Mix.Zirium.Generator.{Configuration, FromIRDL, Starter}
  alias Zirium.Runtime.Native

  @task "zirium.gen.dialect"
  @formatter ".formatter.exs"
  @switches [module: :string, force: :boolean, dialect: :string, as: :string, include: :keep]

  @impl Mix.Task
  @spec run([String.t()]) :: :ok
  def run(argv), do: CLI.run(fn -> execute(argv) end)

  defp execute(argv) do
    {opts, subjects} = CLI.parse!(Enum.flat_map(argv, &include/1), @task, @switches)

    tablegen? = subjects != [] and Enum.all?(subjects, &(Path.extname(&1) == ".td"))

    if length(subjects) != 1 and not tablegen?,
      do: CLI.usage!(@task, "expected one name, module or IRDL file, or .td files")

    if Mix.Project.umbrella?(), do: Mix.raise("run this in one of the umbrella's applications")

    generated =
      if tablegen?, do: from_tablegen(subjects, opts), else: generate(hd(subjects), opts)

    files = Enum.flat_map(generated, &files/1)

    for {path, _code} <- files, !opts[:force] and File.exists?(path) do
      Mix.raise(
        "#{path} exists, so nothing was written. Choose another --module, or pass --force"
      )
    end

    for {path, code} <- files do
      File.mkdir_p!(Path.dirname(path))
      CLI.unwrap(CLI.write(path, code))
      Mix.shell().info([:green, "* creating ", :reset, path])
    end

    Enum.each(generated, &configure/1)
    if File.exists?(@formatter) and :zirium in Mix.Project.deps_apps(), do: import_formatting()
    Enum.each(generated, &advise/1)
  end

  # As TableGen's own tools take it.
  defp include("-I"), do: ["--include"]
  defp include("-I" <> dir), do: ["--include", String.trim_leading(dir, "=")]
  defp include(argument), do: [argument]

  defp generate(subject, opts) do
    module = opts[:module]

    cond do
      Keyword.take(opts, [:dialect, :as, :include]) != [] ->
        CLI.usage!(@task, "--dialect, --as and --include are for a .td file")

      Generator.name?(subject) ->
        [starter(subject, module)]

      File.regular?(subject) ->
        from_irdl(subject, module)

      module?(subject) ->
        [starter(Macro.underscore(List.last(String.split(subject, "."))), module || subject)]

      true ->
        CLI.usage!(@task, "#{subject} is not a file, a module, or a dialect name in snake_case")
    end
  end

  defp starter(name, module) do
    if not Generator.name?(name),
      do: CLI.usage!(@task, "#{name} is not a dialect name in snake_case")

    check_free!(name, "")
    module = module!(module, name)
    {%{name: name, module: module}, Starter.sources(name, module)}
  end

  defp check_free!(name, advice) do
    if name in MLIR.Context.with_context([plugins: false], &MLIR.Context.dialects/1),
      do: Mix.raise("MLIR has a dialect named #{name} already#{advice}")
  end

  defp from_tablegen([path | _] = paths, opts) do
    options =
      [include_dirs: Keyword.get_values(opts, :include)] ++ Keyword.take(opts, [:dialect, :as])

    %{notes: notes} = import = ok!(MLIR.IRDL.import_tablegen(paths, options))
    check_free!(import.name, ". Choose another with --as")
    [{name, definitions}] = describe!(import.irdl, path, &MLIR.IRDL.load(&1, import.irdl))
    definitions = Enum.zip_with(definitions, notes.definitions, &Map.merge/2)

    dialect = %{
      name: name,
      module: module!(opts[:module], name),
      definitions: definitions,
      doc: notes.doc
    }

    Mix.shell().info(MLIR.IRDL.Import.summary(import))
    in_slang([dialect], path, "Beaver.MLIR.IRDL.import_tablegen/2 reads it as it is")
  end

  defp from_irdl(path, module) do
    described = describe!(File.read!(path), path, &MLIR.IRDL.load_file(&1, path))

    if module && length(described) > 1 do
      CLI.usage!(@task, "--module names one dialect, and #{path} has #{length(described)}")
    end

    dialects =
      for {name, definitions} <- described,
          do: %{name: name, module: module!(module, name), definitions: definitions}

    in_slang(dialects, path, "Beaver.MLIR.IRDL.load_file/2 loads it as it is")
  end

  defp in_slang(dialects, path, advice) do
    Enum.zip(dialects, FromIRDL.sources(dialects))
  rescue
    error in ArgumentError ->
      Mix.raise("cannot write #{path} in Slang: #{error.message}\n#{advice}")
  end

  # Only a schema that loads is worth writing out.
  defp describe!(irdl, path, load) do
    MLIR.Context.with_context([plugins: false], &ok!(load.(&1)))
    MLIR.Context.with_context(&ok!(Native.irdl_describe(&1, irdl, path)))
  end

  defp ok!({:ok, value}), do: value

  defp ok!({:error, diagnostics}) do
    CLI.report(diagnostics)
    CLI.fail()
  end

  defp module!(nil, name) do
    [Mix.Project.config()[:app], name]
    |> Enum.filter(& &1)
    |> Enum.map_join(".", &Macro.camelize(to_string(&1)))
  end

  defp module!(module, _name),
    do:
      if(module?(module), do: module, else: CLI.usage!(@task, "#{module} is not a module's name"))

  defp module?(text), do: text =~ ~r/\A[A-Z][A-Za-z0-9_]*(\.[A-Z][A-Za-z0-9_]*)*\z/

  defp files({%{module: module}, sources}) do
    stem = Macro.underscore(module)

    for {path, code} <- [
          {"lib/#{stem}.ex", sources.dialect},
          {"lib/#{stem}/lowering.ex", sources.plan},
          {"test/#{stem}_test.exs", sources.test}
        ],
        do: {path, Generator.format(code)}
  end

  defp configure({%{module: module}, _sources}) do
    path = Mix.Project.config()[:config_path]
    Mix.shell().info([:green, "* configuring ", :reset, path])

    for {key, named} <- [dialects: module, passes: "#{module}.Lowering"] do
      case Configuration.add(if(File.exists?(path), do: File.read!(path)), key, named) do
        {:ok, text} ->
          File.mkdir_p!(Path.dirname(path))
          CLI.unwrap(CLI.write(path, text))

        :error ->
          Mix.shell().error("Add #{named} to `config :zirium, #{key}:` in #{path} yourself")
      end
    end
  end

  defp import_formatting do
    before = File.read!(@formatter)

    case Configuration.import_formatting(before) do
      {:ok, ^before} ->
        :ok

      {:ok, text} ->
        CLI.unwrap(CLI.write(@formatter, text))
        Mix.shell().info([:green, "* configuring ", :reset, @formatter])

      :error ->
        Mix.shell().error("Add `import_deps: [:zirium]` to #{@formatter} yourself")
    end
  end

  defp advise({%{name: name, module: module}, _sources}) do
    Mix.shell().info("""

    Try it:

        mix test test/#{Macro.underscore(module)}_test.exs
        mix zirium.opt FILE --#{Generator.flag(name)}\
    """)
  end
end
