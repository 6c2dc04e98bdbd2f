defmodule Zirium.Handle do
  @moduledoc false
  # `use Zirium.Handle` makes a module a handle struct, with the type `t`.
  #
  #   * `fields:` further fields
  #   * `printable: false` for one that has no text

  @doc false
  defmacro __using__(opts) do
    printable? = Keyword.get(opts, :printable, true)

    quote do
      defstruct [:ref, :id | unquote(Keyword.get(opts, :fields, []))]

      @typedoc "A checked handle. Its fields are private."
      @type t :: %__MODULE__{}

      defimpl Inspect do
        def inspect(handle, opts), do: Zirium.Handle.describe(handle, unquote(printable?), opts)
      end

      if unquote(printable?) do
        defimpl String.Chars do
          def to_string(handle), do: Zirium.Handle.text(handle)
        end
      end
    end
  end

  @spec text(struct()) :: String.t()
  def text(handle), do: Beaver.MLIR.to_string(handle)

  @spec describe(struct(), boolean(), Inspect.Opts.t()) :: String.t()
  def describe(%kind{} = handle, printable?, opts) do
    "##{inspect(kind)}<#{summary(handle, printable?, opts.printable_limit)}>"
  end

  defp summary(handle, printable?, limit) do
    if printable? do
      handle |> text() |> String.trim_trailing() |> shorten(limit)
    else
      Zirium.Native.call(:handle_identity, {handle})
      "live"
    end
  rescue
    Beaver.MLIR.HandleError -> "stale"
  end

  defp shorten(text, limit) when is_integer(limit) and byte_size(text) > limit do
    String.slice(text, 0, limit) <> "..."
  end

  defp shorten(text, _limit), do: text
end
