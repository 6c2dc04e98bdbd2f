defmodule Zirium.Runtime.Handle do
  @moduledoc false
  # `use Zirium.Runtime.Handle` makes a module a handle struct, with the type `t`.
  #
  #   * `fields:` further fields
  #   * `printable: false` for one that has no text

  @doc false
  defmacro __using__(opts) do
    printable? = Keyword.get(opts, :printable, true)
    text = if printable?, do: quote(do: &Beaver.MLIR.to_string/1)

    quote do
      defstruct [:ref, :id | unquote(Keyword.get(opts, :fields, []))]

      @typedoc "A checked handle. Its fields are private."
      @type t :: %__MODULE__{}

      defimpl Inspect do
        def inspect(handle, opts),
          do: Zirium.Runtime.Handle.describe(handle, unquote(text), opts)
      end

      if unquote(printable?) do
        defimpl String.Chars do
          def to_string(handle), do: unquote(text).(handle)
        end
      end
    end
  end

  @spec describe(struct(), (struct() -> String.t()) | nil, Inspect.Opts.t()) :: String.t()
  def describe(%kind{} = handle, text, opts) do
    "##{inspect(kind)}<#{summary(handle, text, opts.printable_limit)}>"
  end

  defp summary(handle, text, limit) do
    if text do
      handle |> text.() |> String.trim_trailing() |> shorten(limit)
    else
      Zirium.Runtime.Native.handle_identity(handle)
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
