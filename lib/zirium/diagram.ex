defmodule Zirium.Diagram do
  @moduledoc """
  Draws IR and dialects, as the text that Mermaid and Graphviz read.

  IR is drawn as its data flow, with a frame around the regions of each op. A dialect is drawn as
  its ops, types and attributes, with an arrow wherever one mentions another. Names and attributes
  are escaped, so they never act as markup.
  """

  alias Beaver.{MLIR, Options}
  alias Zirium.Diagram.{Dialect, Dot, Flow, Graph, Mermaid}

  @typedoc "IR, a document, a Slang module, or the IRDL of some dialects as text or as IR."
  @type subject :: MLIR.ir() | Zirium.Document.t() | module() | {:irdl, MLIR.IRDL.source()}

  @type option ::
          {:direction, :down | :right}
          | {:attributes, boolean()}
          | {:types, boolean()}
          | {:max_width, pos_integer()}

  @defaults [direction: nil, attributes: true, types: true, max_width: 48]

  @doc """
  A Mermaid flowchart.

  ## Options

    * `:direction` - where arrows point: `:down` (for IR) or `:right` (for dialects)
    * `:attributes` - show the attributes of ops in IR (`true`)
    * `:types` - show the types of values in IR (`true`)
    * `:max_width` - the characters after which a line is cut short (48)
  """
  @spec to_mermaid(subject(), [option()]) :: String.t()
  def to_mermaid(subject, opts \\ []), do: subject |> graph(opts) |> Mermaid.render()

  @doc "A graph for Graphviz's `dot`, with the options of `to_mermaid/2`."
  @spec to_dot(subject(), [option()]) :: String.t()
  def to_dot(subject, opts \\ []), do: subject |> graph(opts) |> Dot.render()

  defp graph(subject, opts) do
    opts = Options.validate!(opts, @defaults, "Diagram")
    shown = Map.new([:attributes, :types], &{&1, Options.boolean!(opts, &1)})
    {direction, width} = {opts[:direction], opts[:max_width]}

    if direction not in [nil, :down, :right],
      do: raise(ArgumentError, ":direction must be :down or :right, got: #{inspect(direction)}")

    if not (is_integer(width) and width > 0),
      do: raise(ArgumentError, ":max_width must be a positive integer, got: #{inspect(width)}")

    graph = draw(subject, shown)
    Graph.finish(%{graph | direction: direction || graph.direction}, width)
  end

  defp draw(%Zirium.Document{module: module}, shown), do: draw(module, shown)

  defp draw(%kind{} = ir, shown) when kind in [MLIR.Module, MLIR.Operation],
    do: Flow.graph(ir, shown)

  defp draw({:irdl, %kind{} = ir}, _shown) when kind in [MLIR.Module, MLIR.Operation],
    do: Dialect.graph(ir)

  defp draw({:irdl, text}, _shown) when is_binary(text) do
    MLIR.Context.with_context([allow_unregistered: true], fn ctx ->
      Dialect.graph(MLIR.Module.create!(text, ctx: ctx))
    end)
  end

  defp draw(module, _shown) when is_atom(module),
    do: MLIR.Context.with_context(&Dialect.graph(Beaver.Slang.Loader.irdl(&1, module)))

  defp draw(other, _shown) do
    raise ArgumentError,
          "expected IR, a document, a Slang module or {:irdl, source}, got: #{inspect(other)}"
  end
end
