defmodule Beaver.Slang.Definition do
  @moduledoc false
  # One type, attribute or op of a dialect, as its declaration evaluates. Nothing in it belongs
  # to a context.

  alias Beaver.Slang.Constraint

  @enforce_keys [:kind, :name, :file, :line]
  defstruct [
    :kind,
    :name,
    :file,
    :line,
    :doc,
    parameters: [],
    operands: [],
    results: [],
    attributes: [],
    regions: [],
    successors: [],
    traits: [],
    formats: [],
    interfaces: [],
    callbacks: []
  ]

  @type slot :: {String.t(), Constraint.like() | Constraint.counted()}
  @type region ::
          {String.t(), [Constraint.like() | Constraint.counted()] | nil, pos_integer() | nil}
  @type successor :: {String.t(), :any | :variadic | {:args, String.t()}}

  @type t :: %__MODULE__{
          kind: :type | :attribute | :op,
          name: String.t(),
          file: String.t(),
          line: non_neg_integer(),
          doc: String.t() | false | nil,
          parameters: [slot()],
          operands: [slot()],
          results: [slot()],
          attributes: [slot()],
          regions: [region()],
          successors: [successor()],
          traits: [atom() | {atom(), term()}],
          formats: [String.t()],
          interfaces: keyword(),
          callbacks: keyword()
        }

  @doc "Runs `fun`, and makes its error an `ArgumentError` that names the declaration."
  @spec blame(
          %{:file => String.t(), :line => integer(), optional(atom()) => term()},
          (() -> result)
        ) ::
          result
        when result: term()
  def blame(%{file: file, line: line}, fun) do
    fun.()
  rescue
    error in [ArgumentError, RuntimeError] ->
      message = "#{Path.relative_to_cwd(file)}:#{line}: #{error.message}"
      reraise ArgumentError, [message: message], __STACKTRACE__
  end
end
