defmodule Beaver.MLIR.IRDL.Import do
  @moduledoc """
  A dialect that `Beaver.MLIR.IRDL.import_tablegen/2` has read, with what it could not carry over.

    * `:name` - the dialect's name
    * `:irdl` - the schema, for `Beaver.MLIR.IRDL.load/2`
    * `:losses` - for each thing that only C++ can do: the op, type or attribute, a `t:kind/0`,
      and a description
    * `:formats` - how many ops have `:custom` syntax, how many of those have a `:declarative`
      format, and how many of these were `:carried` over
  """

  @derive {Inspect, only: [:name, :formats]}
  @enforce_keys [:name, :irdl, :losses, :formats, :notes]
  defstruct @enforce_keys

  @typedoc "Its `:notes` are private."
  @type t :: %__MODULE__{
          name: String.t(),
          irdl: String.t(),
          losses: [{String.t(), kind(), String.t()}],
          formats: %{
            carried: non_neg_integer(),
            declarative: non_neg_integer(),
            custom: non_neg_integer()
          },
          notes: map()
        }

  @typedoc """
  | Kind | What the import does |
  |---|---|
  | `:constraint`, `:verifier` | accepts more than C++ would |
  | `:trait`, `:behaviour` | lacks a trait, an interface, a folder or a canonicalization |
  | `:default` | leaves the attribute or parameter absent |
  | `:property` | reads a property as an attribute, and prints it in `{...}` |
  | `:format` | reads and prints the op in generic form only |
  | `:syntax` | keeps the text of a type or an attribute, without taking it apart |
  """
  @type kind ::
          :constraint | :verifier | :trait | :behaviour | :default | :property | :format | :syntax

  @doc "One line that counts the formats and the losses."
  @spec summary(t()) :: String.t()
  def summary(%__MODULE__{formats: formats} = import) do
    counts =
      import.losses
      |> Enum.frequencies_by(&elem(&1, 1))
      |> Enum.sort()
      |> Enum.map_join(", ", fn {kind, count} -> "#{count} #{kind}" end)

    "#{import.name}: #{formats.carried} of #{formats.custom} ops keep their syntax. " <>
      "Left to C++: #{if counts == "", do: "nothing", else: counts}."
  end

  @doc "The summary, and a line for each loss."
  @spec report(t()) :: String.t()
  def report(%__MODULE__{} = import),
    do:
      Enum.join(
        [
          summary(import) | for({subject, _kind, what} <- import.losses, do: "#{subject} #{what}")
        ],
        "\n"
      ) <> "\n"
end
