defmodule Zirium.LimitError do
  @moduledoc "Input that is beyond a limit of `Zirium.parse_text/2`. `:limit` names the option."

  defexception [:limit, :message]

  @type t :: %__MODULE__{limit: :max_bytes | :max_depth, message: String.t()}
end
