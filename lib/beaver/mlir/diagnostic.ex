defmodule Beaver.MLIR.Diagnostic do
  @moduledoc """
  What MLIR reports about IR. Diagnostics go to the call that caused them, and to no other.
  """

  alias Beaver.MLIR
  alias Zirium.Runtime.{Failure, Native}

  @type severity :: :error | :warning | :note | :remark
  @type t :: {severity(), MLIR.Location.t(), message :: String.t(), notes :: [t()]}

  @doc "Appends a line `at LOCATION: MESSAGE` to `prefix` for each diagnostic, notes indented."
  @spec format([t() | Zirium.Diagnostic.t()], String.t()) :: String.t()
  def format(diagnostics, prefix \\ ""), do: Failure.format(diagnostics, prefix)

  @doc """
  Reports at `location`, as an error unless `severity` says otherwise.

  In a callback it joins the diagnostics of the call that is running. Elsewhere MLIR prints errors
  on standard error.
  """
  @spec emit(MLIR.Location.t(), String.t(), severity()) :: :ok
  def emit(location, message, severity \\ :error) do
    Native.location_emit(location, severity, message)
  end
end
