defmodule Beaver.MLIR.Dialect.Func do
  @moduledoc "The ops of MLIR's `func` dialect. See `Beaver.MLIR.Dialect`."

  use Beaver.MLIR.Dialect, dialect: "func"

  alias Beaver.DSL.Expansion
  alias Beaver.{MLIR, SSA}
  alias Beaver.MLIR.{Attribute, Operation, Region}

  @doc """
  Builds a function, and gives the op: `Func.func name(function_type: type) do region do ...`.

  `sym_name` is the name unless it is given. Without a region the function is a declaration.
  """
  defmacro func(head, do: body), do: expand(head, "func.func", body, __CALLER__)

  @doc "`func/2` for another op that is a function: `Func.func_like name(attrs), \"gpu.func\" do`."
  defmacro func_like(head, op_name, do: body), do: expand(head, op_name, body, __CALLER__)

  defp expand(head, op_name, body, caller) do
    case head do
      {name, _meta, arguments} when is_atom(name) ->
        ssa = Expansion.ssa(if(is_list(arguments), do: arguments, else: []), [body], [], caller)

        quote do:
                unquote(__MODULE__).define(
                  unquote(ssa),
                  unquote(op_name),
                  unquote(Atom.to_string(name))
                )

      other ->
        raise ArgumentError,
              "a function is written `Func.func name(attributes) do`, got: #{Macro.to_string(other)}"
    end
  end

  @doc false
  @spec define(SSA.t(), String.t(), String.t()) :: Operation.t()
  def define(%SSA{filler: fill} = ssa, op_name, default_name) do
    {names, arguments} =
      ssa.arguments |> List.flatten() |> Enum.split_with(&match?({:sym_name, _}, &1))

    name = symbol(Keyword.get(names, :sym_name, default_name))
    filler = fn -> with [] <- fill.(), do: [Region.create(ssa.ctx)] end
    SSA.evaluate(%{ssa | arguments: [{:sym_name, name} | arguments], filler: filler}, op_name)
  end

  @doc "The first block of a function, or `nil` for a declaration."
  @spec entry_block(Operation.t()) :: MLIR.Block.t() | nil
  def entry_block(function), do: function |> Operation.region(0) |> Region.first_block()

  @doc "Whether the function is only declared."
  @spec external?(Operation.t()) :: boolean()
  def external?(function), do: entry_block(function) == nil

  # Quoted text is an attribute to parse, as it is for any op. A bare name could not be one.
  defp symbol("\"" <> _ = text), do: text
  defp symbol(name) when is_binary(name) or is_atom(name), do: Attribute.string(name)
  defp symbol(attribute), do: attribute
end
