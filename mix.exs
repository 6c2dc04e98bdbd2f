# The native compiler runs before anything in lib/ exists, so it is loaded from here.
for name <- ~w(prerequisites native_sources bundle bundle_source compile_native),
    do: Code.require_file("mix/#{name}.exs", __DIR__)

defmodule Zirium.MixProject do
  use Mix.Project

  def project do
    [
      app: :zirium,
      version: "0.1.0",
      elixir: "~> 1.14",
      description: "Define, parse, lower and run MLIR dialects from Elixir",
      compilers: [:zirium_native | Mix.compilers()],
      elixirc_paths: elixirc_paths(Mix.env()),
      test_ignore_filters: [&String.starts_with?(&1, ["test/support/", "test/fixtures/"])],
      deps: [],
      name: "Zirium",
      docs: &docs/0,
      # An ExDoc that the system installed would be pruned, as it is no dependency.
      aliases: [docs: ["compile --no-prune-code-paths", "docs"]],
      package: package()
    ]
  end

  def application do
    [extra_applications: [:logger]]
  end

  defp docs do
    Code.require_file("mix/manual.exs", __DIR__)
    apply(Zirium.Manual, :config, [])
  end

  defp elixirc_paths(:test), do: ["lib", "test/support"]
  defp elixirc_paths(_env), do: ["lib"]

  defp package do
    [
      licenses: ["Apache-2.0"],
      links: %{"MLIR" => "https://mlir.llvm.org"},
      build_tools: ["mix"],
      files: ~w(
        .formatter.exs CONTRIBUTING.md LICENSE README.md mix.exs docs examples lib mix notebooks priv/presets
        native/Cargo.toml native/Cargo.lock
        native/zirium_link native/zirium_mlir native/zirium_nif native/zirium_syntax
        native/zirium_tablegen
      )
    ]
  end
end
