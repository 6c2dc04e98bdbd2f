defmodule Beaver.Slang.Schema do
  @moduledoc false
  # A Slang dialect as plain data, which belongs to no context.

  alias Beaver.Slang.{Definition, Graph}

  @enforce_keys [:module, :name, :file, :line]
  defstruct [
    :module,
    :name,
    :file,
    :line,
    :doc,
    short_forms: false,
    callbacks: [],
    interfaces: [],
    definitions: []
  ]

  @type t :: %__MODULE__{
          module: module(),
          name: String.t(),
          file: String.t(),
          line: non_neg_integer(),
          doc: String.t() | false | nil,
          short_forms: boolean(),
          callbacks: keyword(),
          interfaces: keyword(),
          definitions: [Definition.t()]
        }

  @spec fetch!(module()) :: t()
  def fetch!(module) do
    if not (is_atom(module) and Code.ensure_loaded?(module) and
              function_exported?(module, :__slang__, 0)) do
      raise ArgumentError, "expected a module that uses Beaver.Slang, got: #{inspect(module)}"
    end

    module.__slang__()
  end

  @doc "The module's schema, then those of the dialects that its constraints lead to."
  @spec with_dependencies(module()) :: [t()]
  def with_dependencies(module), do: gather([module], [])

  @spec interfaces(t()) :: [{String.t(), keyword()}]
  def interfaces(schema),
    do: for(%{interfaces: [_ | _]} = op <- schema.definitions, do: {op.name, op.interfaces})

  defp gather([], found), do: Enum.reverse(found)

  defp gather([module | rest], found) do
    if Enum.any?(found, &(&1.module == module)) do
      gather(rest, found)
    else
      schema = fetch!(module)
      mentioned = Enum.flat_map(schema.definitions, &Graph.modules(Graph.new(&1)))
      gather(rest ++ Enum.uniq(mentioned), [schema | found])
    end
  end
end
