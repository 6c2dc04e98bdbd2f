defmodule Beaver.MLIR.Diagnostic do
  @moduledoc """
  What MLIR reports about IR. Diagnostics go to the call that caused them, and to no other.

  A call whose result has no place for them logs them, each at the level of its severity. Those are
  the warnings of parsing and verifying, and whatever a run that ends in `!` reported on its way to
  success. A warning from making a type, an attribute or an op is printed on standard error.
  """

  alias Beaver.MLIR
  alias Zirium.Runtime.{Failure, Native}

  @type severity :: :error | :warning | :note | :remark
  @type t :: {severity(), MLIR.Location.t(), message :: String.t(), notes :: [t()]}

  @typedoc "MLIR's form, or the plain one of the text layer."
  @type any_form :: t() | Zirium.Diagnostic.t()

  @doc "Appends a line `at LOCATION: MESSAGE` to `prefix` for each diagnostic, notes indented."
  @spec format([any_form()], String.t()) :: String.t()
  def format(diagnostics, prefix \\ ""), do: Failure.format(diagnostics, prefix)

  @doc """
  Reports at `location`, as an error unless `severity` says otherwise.

  In a callback it joins the diagnostics of the call that is running. Elsewhere it is printed on
  standard error.
  """
  @spec emit(MLIR.Location.t(), String.t(), severity()) :: :ok
  def emit(location, message, severity \\ :error) do
    Native.location_emit(location, severity, message)
  end
end
