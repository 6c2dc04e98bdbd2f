defmodule Toy.Names do
  @moduledoc "Resolves names, and explains those that are unknown or declared twice."

  alias Toy.{Error, Parser}

  @doc "A map of the entries. Raises `Toy.Error` if a name repeats."
  @spec index!([{Parser.name(), value}]) :: %{String.t() => value} when value: term()
  def index!(entries) do
    Enum.reduce(entries, %{}, fn {{name, at}, value}, index ->
      if Map.has_key?(index, name), do: Error.raise!(at, "`#{name}` is declared twice")
      Map.put(index, name, value)
    end)
  end

  @doc "What `name` stands for. Raises `Toy.Error` if there is no such `kind` of thing."
  @spec fetch!(%{String.t() => value}, Parser.name(), String.t()) :: value when value: term()
  def fetch!(index, {name, at}, kind) do
    Map.get(index, name) ||
      Error.raise!(at, "there is no #{kind} `#{name}`#{suggestion(name, Map.keys(index))}")
  end

  defp suggestion(name, known) do
    nearest = Enum.max_by(known, &String.jaro_distance(&1, name), fn -> "" end)
    if String.jaro_distance(nearest, name) > 0.8, do: "; did you mean `#{nearest}`?", else: ""
  end
end
