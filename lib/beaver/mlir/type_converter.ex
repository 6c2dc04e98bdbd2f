defmodule Beaver.MLIR.TypeConverter do
  @moduledoc """
  How types change in a conversion, and how values cross between old types and new.

  In each kind of callback the latest is asked first, and the next when it declines. A conversion
  is asked once for each type. A type that all decline cannot be converted, so add the identity
  first if other types should stay; a converter with no conversions keeps every type.
  """

  alias Beaver.Options
  alias Beaver.MLIR.{Ledger, Location, RewriterBase, Type, Value}
  alias Beaver.MLIR.Conversion.Callbacks

  @derive {Inspect, only: []}
  defstruct [:ledger, :timeout]

  @type t :: %__MODULE__{}
  @type outcome(result) :: result | {:ok, result} | :declined | {:error, term()}

  @type conversion :: (Type.t() -> outcome(Beaver.Deferred.t(Type.t()) | tuple()))
  @type one_to_n :: (Type.t() -> outcome([Beaver.Deferred.t(Type.t()) | tuple()]))

  @type value_conversion ::
          (Value.t() ->
             outcome(
               Beaver.Deferred.t(Type.t())
               | tuple()
               | [Beaver.Deferred.t(Type.t()) | tuple()]
             ))

  @type source_materialization ::
          (RewriterBase.t(), Type.t(), [Value.t()], Location.t() -> outcome(Value.t() | nil))

  @type target_materialization ::
          (RewriterBase.t(), Type.t(), [Value.t()], Location.t(), Type.t() | nil ->
             outcome(Value.t() | nil))

  @type one_to_n_target_materialization ::
          (RewriterBase.t(), [Type.t()], [Value.t()], Location.t(), Type.t() | nil ->
             outcome([Value.t()]))

  @kinds [
    conversion: :conversion,
    one_to_n: :one_to_n,
    value_conversion: :value,
    source_materialization: :source,
    target_materialization: :target,
    one_to_n_target_materialization: :one_to_n_target
  ]

  @doc """
  Makes a converter. `:timeout` bounds each call of its callbacks.

  Each of #{Enum.map_join(@kinds, ", ", &"`#{inspect(elem(&1, 0))}`")} adds a callback, or a list
  of them. They are added in that order, so 1:N conversions are asked before the others.
  """
  @spec create(keyword()) :: t()
  def create(opts \\ []) do
    defaults = [timeout: nil] ++ for({key, _kind} <- @kinds, do: {key, []})

    {timeout, callbacks} =
      Keyword.pop(Options.validate!(opts, defaults, "TypeConverter"), :timeout)

    converter = %__MODULE__{ledger: Ledger.new(), timeout: Options.timeout!(timeout)}

    for {key, kind} <- @kinds,
        fun <- List.flatten(Keyword.get_values(callbacks, key)),
        fun != nil,
        do: add(converter, kind, fun)

    converter
  end

  @doc "Adds a conversion of one type to one."
  @spec add_conversion(t(), conversion()) :: t()
  def add_conversion(converter, callback), do: add(converter, :conversion, callback)

  @doc "Adds a conversion of one type to any number."
  @spec add_1_to_n_conversion(t(), one_to_n()) :: t()
  def add_1_to_n_conversion(converter, callback), do: add(converter, :one_to_n, callback)

  @doc """
  Adds a conversion that sees the value, and gives one type or a list.

  These are asked before the conversions of types, each time that a value's new type is needed.
  """
  @spec add_value_conversion(t(), value_conversion()) :: t()
  def add_value_conversion(converter, callback), do: add(converter, :value, callback)

  @doc "Adds a way to make a value of an old type, for an op that was not converted."
  @spec add_source_materialization(t(), source_materialization()) :: t()
  def add_source_materialization(converter, callback), do: add(converter, :source, callback)

  @doc "Adds a way to make a value of a new type from one that was not converted."
  @spec add_target_materialization(t(), target_materialization()) :: t()
  def add_target_materialization(converter, callback), do: add(converter, :target, callback)

  @doc "Like `add_target_materialization/2`, for any number of values."
  @spec add_1_to_n_target_materialization(t(), one_to_n_target_materialization()) :: t()
  def add_1_to_n_target_materialization(converter, callback) do
    add(converter, :one_to_n_target, callback)
  end

  @doc """
  Frees the callbacks. It may be called again.

  Raises `Kinda.CallError`, and does nothing, while a pattern set uses the converter.
  """
  @spec destroy(t()) :: :ok
  def destroy(converter) do
    for {:used_by, live} <- Ledger.peek(check!(converter)) || [], :atomics.get(live, 1) == 1 do
      raise Kinda.CallError,
            "the type converter is in use: apply or destroy its pattern set first"
    end

    Ledger.close(converter)
    :ok
  end

  defp add(converter, kind, fun) do
    Ledger.push(converter, Callbacks.new(kind, fun, check!(converter).timeout, self()))
  end

  defp check!(converter), do: Ledger.holder!(converter, [__MODULE__])
end
