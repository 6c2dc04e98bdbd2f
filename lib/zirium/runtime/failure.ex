defmodule Zirium.Runtime.Failure do
  @moduledoc false
  # What native code reports, as exceptions and as text.

  alias Beaver.MLIR.HandleError
  alias Zirium.Runtime.{Kept, Native}

  @doc "The exception for an error that native code reported."
  @spec exception(tuple()) :: Exception.t()
  def exception({:handle, :untracked, expected, handle}) do
    cause = "MLIR has run passes or simplifications over it that do not report what they erase"
    %HandleError{reason: :stale, expected: expected, handle: handle, cause: cause}
  end

  def exception({:handle, reason, expected, handle}),
    do: %HandleError{reason: reason, expected: expected, handle: handle}

  def exception({:crashed, expected, cause}) do
    Kept.note_lost_context()
    %HandleError{reason: :crashed, expected: expected, cause: cause}
  end

  def exception({:argument, expected, term}),
    do: %ArgumentError{message: "expected #{expected}, got: #{inspect(term)}"}

  def exception({:refused, summary, diagnostics}),
    do: %ArgumentError{message: format(diagnostics, summary)}

  def exception({:internal, text}), do: %RuntimeError{message: "a fault in Zirium: #{text}"}

  @doc "Appends a line for each diagnostic, of MLIR or of the text layer, to `prefix`."
  @spec format([tuple() | map()], String.t()) :: String.t()
  def format(diagnostics, prefix), do: IO.iodata_to_binary([prefix | lines(diagnostics, "")])

  @doc "Where a diagnostic points."
  @spec place(tuple() | map()) :: String.t()
  def place(%{file: nil}), do: "unknown"
  def place(%{file: file, line: line, column: column}), do: "#{file}:#{line}:#{column}"

  def place({_severity, location, _message, _notes}) do
    Native.location_print(location)
  rescue
    # An exception may be shown after its context has gone.
    HandleError -> "a location in a destroyed context"
  end

  @doc "Words the reason in a callback's `{:error, reason}`."
  @spec reason(term()) :: String.t()
  def reason(text) when is_binary(text), do: text
  def reason(error) when is_exception(error), do: Exception.message(error)
  def reason(other), do: inspect(other)

  defp lines(diagnostics, indent) do
    for diagnostic <- diagnostics do
      {message, notes} = content(diagnostic)
      ["\n", indent, "at ", place(diagnostic), ": ", message | lines(notes, indent <> "  ")]
    end
  end

  defp content({_severity, _location, message, notes}), do: {message, notes}
  defp content(%{message: message, notes: notes}), do: {message, notes}
end
