defmodule Toy.Error do
  @moduledoc "A mistake in a program, with its place and the calls that led there."

  alias Beaver.MLIR.{Diagnostic, Location}

  defexception [:reason, :position, calls: [], file: "-", source: ""]

  @type position :: {line :: pos_integer(), column :: pos_integer()}
  @type t :: %__MODULE__{
          reason: String.t(),
          position: position(),
          calls: [position()],
          file: String.t(),
          source: String.t()
        }

  @doc "Raises an error at `position`."
  @spec raise!(position(), String.t()) :: no_return()
  def raise!(position, reason), do: raise(__MODULE__, position: position, reason: reason)

  @doc "The error that a diagnostic of MLIR's describes."
  @spec from_diagnostic(Diagnostic.t()) :: t()
  def from_diagnostic({_severity, location, message, _notes}) do
    [position | calls] = positions(location)
    %__MODULE__{reason: message, position: position, calls: calls}
  end

  @impl true
  def message(error) do
    notes = Enum.map(error.calls, &excerpt(error, &1, "note: in this call"))
    Enum.join([excerpt(error, error.position, "error: #{error.reason}") | notes], "\n")
  end

  defp positions(location) do
    case Location.parts(location) do
      {:call_site, callee, caller} -> positions(callee) ++ positions(caller)
      {:file, _name, start, _stop} -> [start]
    end
  end

  defp excerpt(error, {line, column}, text) do
    code = error.source |> String.split(["\r\n", "\n"]) |> Enum.at(line - 1, "")
    heading = "#{error.file}:#{line}:#{column}: #{text}"

    if String.valid?(code),
      do:
        "#{heading}\n  #{String.replace(code, "\t", " ")}\n  #{String.pad_leading("^", column)}",
      else: heading
  end
end
