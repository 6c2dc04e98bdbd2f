defmodule Mix.Zirium.Generator.Configuration do
  @moduledoc false
  # Names new modules in a project's configuration, and leaves the rest of the file as it is.

  @doc """
  The text of `config.exs` with `module` in the list of `key`, or `:error` if that is not written
  as a plain list. `nil` stands for a file that does not exist.
  """
  @spec add(String.t() | nil, :dialects | :passes, String.t()) :: {:ok, String.t()} | :error
  def add(nil, key, module), do: add("import Config\n", key, module)

  def add(text, key, module) do
    with {:ok, code} <- Code.string_to_quoted(text, columns: true, literal_encoder: &located/2) do
      case List.last(settings(code, key)) do
        nil -> {:ok, "#{String.trim_trailing(text)}\n\nconfig :zirium, #{key}: [#{module}]\n"}
        {:__block__, at, [items]} when is_list(items) -> {:ok, insert(text, at, items, module)}
        _computed -> :error
      end
    else
      {:error, _syntax} -> :error
    end
  end

  @doc "The text of `.formatter.exs` with Zirium in `:import_deps`, or `:error` as for `add/3`."
  @spec import_formatting(String.t()) :: {:ok, String.t()} | :error
  def import_formatting(text) do
    with {:ok, {:__block__, at, [options]}} when is_list(options) <-
           Code.string_to_quoted(text, columns: true, literal_encoder: &located/2) do
      case for({{:__block__, _, [:import_deps]}, value} <- options, do: value) do
        [] ->
          added = insert(text, at, options, "\nimport_deps: [:zirium]")
          {:ok, IO.iodata_to_binary([Code.format_string!(added), "\n"])}

        [{:__block__, at, [items]}] when is_list(items) ->
          {:ok, insert(text, at, items, ":zirium")}

        _computed ->
          :error
      end
    else
      _not_a_list -> :error
    end
  end

  defp located(literal, meta), do: {:ok, {:__block__, meta, [literal]}}

  defp settings(code, key) do
    for {:config, _, [{:__block__, _, [:zirium]}, _ | _] = arguments} <- Macro.prewalker(code),
        {{:__block__, _, [^key]}, value} <- Macro.prewalker(tl(arguments)),
        do: value
  end

  defp insert(text, at, items, module) do
    if module in Enum.map(items, &Macro.to_string/1) do
      text
    else
      addition = if items == [], do: module, else: "#{module}, "

      text
      |> String.split("\n")
      |> List.update_at(at[:line] - 1, fn line ->
        {opening, rest} = String.split_at(line, at[:column])
        opening <> addition <> rest
      end)
      |> Enum.join("\n")
    end
  end
end
