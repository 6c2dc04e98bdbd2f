defmodule Beaver.MLIR.Transform.Result do
  @moduledoc "A transform sequence that succeeded, with its warnings and remarks."

  defstruct [:payload, :sequence, diagnostics: []]

  @typedoc "A diagnostic whose locations are text."
  @type diagnostic :: {Beaver.MLIR.Diagnostic.severity(), String.t(), String.t(), [diagnostic()]}

  @type t :: %__MODULE__{
          payload: Beaver.MLIR.ir(),
          sequence: String.t(),
          diagnostics: [diagnostic()]
        }
end
