defmodule Beaver.MLIR.Location do
  @moduledoc """
  Where in some source an op comes from. It lives as long as its context.
  """

  use Zirium.Handle

  alias Beaver.Deferred
  alias Zirium.{Native, Options}

  @doc "No particular place."
  @spec unknown(Deferred.opts()) :: Deferred.t(t())
  def unknown(opts \\ []), do: Deferred.from_opts(opts, &Native.call(:location_unknown, {&1}))

  @doc "A place in a file: `:name`, `:line` and `:column` (0)."
  @spec file(keyword()) :: Deferred.t(t())
  def file(opts) do
    opts = Options.validate!(opts, [name: nil, line: nil, column: 0, ctx: nil], "file")
    make = &Native.call(:location_file, {&1, opts[:name], opts[:line], opts[:column]})
    Deferred.from_opts(opts, make)
  end
end
