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
    :cases,
    separator: "|",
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

  @typedoc "What tells one type or attribute from all others. One from IRDL has no module."
  @type identity :: {:type | :attribute, dialect :: String.t(), String.t(), module() | nil}
  @type cases :: {[{atom() | String.t(), integer()}], bits? :: boolean()}
  @type slot :: {String.t(), Constraint.like() | Constraint.counted()}
  @type region ::
          {String.t(), [Constraint.like() | Constraint.counted()] | nil, pos_integer() | nil,
           variadic? :: boolean()}
  @type successor :: {String.t(), :any | :variadic | {:args, String.t()}}

  @type t :: %__MODULE__{
          kind: :type | :attribute | :op,
          name: String.t(),
          file: String.t(),
          line: non_neg_integer(),
          doc: String.t() | false | nil,
          cases: cases() | nil,
          separator: String.t(),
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

  @doc "The function of a dialect's module that evaluates a definition."
  @spec function(atom(), String.t()) :: atom()
  def function(kind, name), do: :"__slang_#{kind}_#{name}__"

  @spec fetch!(identity()) :: t()
  def fetch!({kind, _dialect, name, module}), do: apply(module, function(kind, name), [])

  @doc "Its full name in the IR."
  @spec spelling({atom(), String.t(), String.t(), term()}) :: String.t()
  def spelling({kind, dialect, name, _module}),
    do: %{type: "!", attribute: "#", op: ""}[kind] <> "#{dialect}.#{name}"

  @doc "The full name of an op that a trait names. An atom is one of the dialect's own."
  @spec op_name(atom() | String.t(), String.t()) :: String.t()
  def op_name(name, dialect), do: if(is_atom(name), do: "#{dialect}.#{name}", else: name)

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
