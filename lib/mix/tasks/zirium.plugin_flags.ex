defmodule Mix.Tasks.Zirium.PluginFlags do
  @shortdoc "Prints the flags for building an MLIR plugin"

  @moduledoc """
  Prints the C++ compiler flags for a plugin that fits the MLIR which Zirium was built against.

      mix compile
      $(mix zirium.plugin_flags --cxx) gauge.cpp $(mix zirium.plugin_flags) -o libgauge.so

  Compile first, or Mix's own messages may end up among the flags. `docs/plugins.md` has more.

  ## Options

    * `--cxx` - prints the compiler instead. Use this one: with another kind, the plugin
      loads but MLIR does not recognise its ops' traits
    * `--cflags` - only the flags for compiling
    * `--ldflags` - only the flags for linking. They name no library, because a plugin binds to
      the MLIR of whichever program loads it
  """

  use Mix.Task

  alias Mix.Zirium.CLI
  alias Zirium.Runtime.Toolchain

  @impl Mix.Task
  @spec run([String.t()]) :: :ok
  def run(argv) do
    if Toolchain.bundled?() do
      Mix.raise(
        "a bundle has no C++ headers. Build the plugin in a project whose Zirium was compiled " <>
          "against an installed MLIR #{Toolchain.version()}; it then loads here too"
      )
    end

    case CLI.parse!(argv, "zirium.plugin_flags",
           cxx: :boolean,
           cflags: :boolean,
           ldflags: :boolean
         ) do
      {[cxx: true], []} -> [Toolchain.cxx()]
      {[cflags: true], []} -> compiling()
      {[ldflags: true], []} -> linking()
      {[], []} -> flags()
      _other -> CLI.usage!("zirium.plugin_flags", "expected at most one option, and no arguments")
    end
    |> Enum.join(" ")
    |> IO.puts()
  end

  @doc false
  @spec flags() :: [String.t()]
  def flags, do: compiling() ++ linking()

  defp compiling, do: Toolchain.cxx_flags()

  defp linking do
    if :os.type() == {:unix, :darwin},
      do: ~w(-shared -undefined dynamic_lookup),
      else: ["-shared"]
  end
end
