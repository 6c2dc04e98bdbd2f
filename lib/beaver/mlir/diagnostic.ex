defmodule Beaver.MLIR.Diagnostic do
  @moduledoc """
  What MLIR reports about IR. Diagnostics go to the call that caused them, and to no other.
  """

  alias Beaver.MLIR
  alias Zirium.Native

  @type severity :: :error | :warning | :note | :remark
  @type t :: {severity(), MLIR.Location.t(), message :: String.t(), notes :: [t()]}

  @doc "Appends a line `at LOCATION: MESSAGE` to `prefix` for each diagnostic, notes indented."
  @spec format([t() | Zirium.Diagnostic.t()], String.t()) :: String.t()
  def format(diagnostics, prefix \\ "") do
    IO.iodata_to_binary([prefix | lines(diagnostics, "")])
  end

  @doc """
  Reports at `location`, as an error unless `severity` says otherwise.

  In a callback it joins the diagnostics of the call that is running. Elsewhere MLIR prints errors
  on standard error.
  """
  @spec emit(MLIR.Location.t(), String.t(), severity()) :: :ok
  def emit(location, message, severity \\ :error) do
    Native.call(:location_emit, {location, severity, message})
  end

  defp lines(diagnostics, indent) do
    for diagnostic <- diagnostics do
      {place, message, notes} = parts(diagnostic)
      ["\n", indent, "at ", place, ": ", message | lines(notes, indent <> "  ")]
    end
  end

  defp parts({_severity, location, message, notes}), do: {place(location), message, notes}
  defp parts(%Zirium.Diagnostic{} = it), do: {Zirium.Diagnostic.place(it), it.message, it.notes}

  # An exception may be shown after its context has gone.
  defp place(location) do
    MLIR.to_string(location)
  rescue
    MLIR.HandleError -> "a location in a destroyed context"
  end
end
