defmodule Beaver.MLIR.Pass.Options do
  @moduledoc false
  # The typed options of a pass or a pipeline in Elixir: their declaration, and their values as
  # Elixir gives them and as pipeline text does.

  alias Beaver.MLIR.PassManager.Text

  @type type :: :integer | :float | :boolean | :string | {:enum, [atom()]} | {:list, type()}
  @type t :: [{atom(), %{type: type(), default: term(), required: boolean(), doc: String.t()}}]

  @scalars [:integer, :float, :boolean, :string]
  @truths %{"" => true, "true" => true, "1" => true, "false" => false, "0" => false}

  @doc "Checks what a module gave as its `:options`."
  @spec declare!(term()) :: t()
  def declare!(options) do
    Keyword.keyword?(options) ||
      raise ArgumentError, ":options must be a keyword list, got: #{inspect(options)}"

    for {name, settings} <- options do
      defaults = [type: nil, default: nil, required: false, doc: ""]
      option = Map.new(Beaver.Options.validate!(settings, defaults, inspect(name)))

      type?(option.type) ||
        raise ArgumentError,
              "the :type of option #{inspect(name)} is one of #{inspect(@scalars)}, " <>
                "{:enum, atoms} or {:list, type}, got: #{inspect(option.type)}"

      {name, %{option | default: default!(name, option)}}
    end
  end

  @doc "A value for each option, from a keyword list, a map, or the text between a pass's braces."
  @spec values!(t(), keyword() | map() | String.t(), owner :: String.t()) :: map()
  def values!(options, given, owner) do
    {pairs, cast} =
      if is_binary(given), do: {Text.options(given), &read/2}, else: {given, &check/2}

    values =
      Map.new(pairs, fn {spelt, value} ->
        {name, option} = find!(options, spelt, owner)

        case cast.(option.type, value) do
          {:ok, value} ->
            {name, value}

          :error when value == nil and option.default == nil and not option.required ->
            {name, nil}

          :error ->
            refuse("option '#{spelt}' of '#{owner}'", option.type, value)
        end
      end)

    for {name, option} <- options, not is_map_key(values, name), into: values do
      if option.required, do: raise(ArgumentError, "'#{owner}' needs the option '#{flag(name)}'")
      {name, option.default}
    end
  end

  @doc "The values that differ from their defaults, by the names that they have in text."
  @spec changed(t(), map()) :: [{String.t(), term()}]
  def changed(options, values),
    do: for({name, it} <- options, values[name] != it.default, do: {flag(name), values[name]})

  @doc "A line of help for each option."
  @spec help(t()) :: [String.t()]
  def help(options) do
    for {name, option} <- options do
      note =
        cond do
          option.required -> "(required)"
          option.default in [nil, []] -> ""
          true -> "(default: #{Enum.join(List.wrap(option.default), ",")})"
        end

      Enum.join(["#{flag(name)}=<#{noun(option.type)}>" | [option.doc, note] -- ["", ""]], "  ")
    end
  end

  defp type?({:list, item}), do: not match?({:list, _}, item) and type?(item)
  defp type?({:enum, [_ | _] = cases}), do: Enum.all?(cases, &is_atom/1)
  defp type?(type), do: type in @scalars

  defp default!(_name, %{default: nil, type: {:list, _}}), do: []
  defp default!(_name, %{default: nil, type: :boolean}), do: false
  defp default!(_name, %{default: nil}), do: nil

  defp default!(name, %{default: default, type: type}) do
    case check(type, default) do
      {:ok, default} -> default
      :error -> refuse("the default of option #{inspect(name)}", type, default)
    end
  end

  defp find!(options, spelt, owner) do
    with nil <- Enum.find(options, &(flag(elem(&1, 0)) == flag(spelt))) do
      known = if options == [], do: "none", else: Enum.map_join(options, ", ", &flag(elem(&1, 0)))
      raise ArgumentError, "'#{owner}' has no option '#{spelt}'; it has #{known}"
    end
  end

  defp check(:integer, value) when is_integer(value), do: {:ok, value}
  defp check(:float, value) when is_number(value), do: {:ok, value / 1}
  defp check(:boolean, value) when is_boolean(value), do: {:ok, value}
  defp check(:string, value) when is_binary(value), do: {:ok, value}
  defp check({:enum, cases}, value), do: if(value in cases, do: {:ok, value}, else: :error)
  defp check({:list, type}, items) when is_list(items), do: all(items, &check(type, &1))
  defp check(_type, _value), do: :error

  defp read({:list, type}, text), do: all(Text.items(text), &read(type, &1))
  defp read(type, text), do: parse(type, Text.unwrap(text))

  defp parse(:integer, text), do: Text.integer(text) || :error
  defp parse(:float, text), do: Text.float(text) || :error
  defp parse(:boolean, text), do: Map.fetch(@truths, String.downcase(text))
  defp parse(:string, text), do: {:ok, text}
  defp parse({:enum, cases}, text), do: Map.fetch(Map.new(cases, &{flag(&1), &1}), flag(text))

  defp all(items, cast) do
    results = Enum.map(items, cast)
    if :error in results, do: :error, else: {:ok, Enum.map(results, &elem(&1, 1))}
  end

  @spec refuse(String.t(), type(), term()) :: no_return()
  defp refuse(subject, type, value),
    do: raise(ArgumentError, "#{subject} must be <#{noun(type)}>, got: #{inspect(value)}")

  defp noun({:enum, cases}), do: Enum.map_join(cases, "|", &flag/1)
  defp noun({:list, type}), do: "#{noun(type)},..."
  defp noun(scalar), do: Atom.to_string(scalar)

  defp flag(name), do: name |> to_string() |> String.replace("_", "-")
end
