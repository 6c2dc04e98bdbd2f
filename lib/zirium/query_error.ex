defmodule Zirium.QueryError do
  @moduledoc "A mistake in a query, or a stage that cannot be carried out, with its position."

  defexception [:message, :line, :column]

  @type t :: %__MODULE__{message: String.t(), line: pos_integer(), column: pos_integer()}
end
