defmodule Zirium.TestPlugins do
  @moduledoc false
  # Builds real plugins with the flags that users are given. Each is kept until its source changes.

  alias Zirium.Runtime.Toolchain

  @doc "The example, with the op `gauge.probe` and the pass `gauge-strip`."
  def gauge, do: build("gauge", "examples/plugin/gauge.cpp")

  @doc "Ops such as `faulty.verified`, and the pass `faulty-pass`, that crash MLIR."
  def faulty, do: build("faulty", "test/fixtures/plugins/faulty.cpp")

  @doc "A variant of the plugin that needs no headers."
  def bare(name, flags \\ []), do: build(name, "test/fixtures/plugins/bare.cpp", flags)

  @doc "The path of `libNAME.so`, built from `source`."
  def build(name, source, flags \\ []) do
    library = Path.expand("_build/plugins/lib#{name}.so")
    arguments = [source | flags] ++ Mix.Tasks.Zirium.PluginFlags.flags()
    stamp = :erlang.md5([Toolchain.version(), File.read!(source) | arguments])

    :global.trans({{__MODULE__, name}, self()}, fn ->
      if not File.exists?(library) or File.read(library <> ".stamp") != {:ok, stamp} do
        File.mkdir_p!(Path.dirname(library))
        unfinished = "#{library}.#{System.pid()}"
        {_output, 0} = System.cmd(Toolchain.cxx(), arguments ++ ["-o", unfinished])
        File.rename!(unfinished, library)
        File.write!(library <> ".stamp", stamp)
      end
    end)

    library
  end
end
