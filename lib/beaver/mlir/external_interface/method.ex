defmodule Beaver.MLIR.ExternalInterface.Method do
  @moduledoc false
  # How Elixir implements one method of the native table (`interfaces/table.rs`).

  @enforce_keys [:name]
  defstruct [:name, :function, :call, :declare, arities: [], required: false]

  @typedoc """
    * `name` - as in the native table, and the key in an implementation
    * `arities` - of the user's function; none if only data answers
    * `function` - its name in a module, if that is not `name`
    * `call` - gets that function, the native arguments as a tuple and the timeout, and gives the
      native answer. Without it the function is applied to the arguments, and gives that itself
    * `declare` - turns the user's data into native data, given the context and the op's name;
      without it the method takes only a function
  """
  @type t :: %__MODULE__{
          name: atom(),
          arities: [arity()],
          required: boolean(),
          function: atom() | nil,
          call: (function(), tuple(), non_neg_integer() -> term()) | nil,
          declare: (term(), %{ctx: Beaver.MLIR.Context.t(), op: String.t()} -> term()) | nil
        }

  @doc "A method that is declared as a list, and whose callback gives what could be declared."
  @spec listing(atom(), (term(), op :: String.t() | nil -> term())) :: t()
  def listing(name, read) do
    all = fn given, op -> for it <- List.wrap(given), do: read.(it, op) end

    %__MODULE__{
      name: name,
      arities: [1],
      call: fn list, {op}, _timeout -> all.(list.(op), nil) end,
      declare: &all.(&1, &2.op)
    }
  end

  @spec function!(term(), atom(), [arity()]) :: function()
  def function!(function, name, arities) do
    if not Enum.any?(arities, &is_function(function, &1)) do
      raise ArgumentError,
            "#{inspect(name)} must be a function of arity #{Enum.join(arities, " or ")}, " <>
              "got: #{inspect(function)}"
    end

    function
  end

  @spec bad_data!(term(), String.t()) :: no_return()
  def bad_data!(given, expected),
    do: raise(ArgumentError, "expected #{expected}, got: #{inspect(given)}")

  @spec bad_return!(term(), String.t()) :: no_return()
  def bad_return!(returned, expected),
    do: raise(ArgumentError, "expected it to return #{expected}, got: #{inspect(returned)}")
end
