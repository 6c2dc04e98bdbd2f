defmodule Zirium.Batch.Portable do
  @moduledoc """
  Lets a module without a `.beam` file take part in a batch on another VM.

  A module that is defined in a script, a test or IEx leaves no code that could be sent. With
  `use Zirium.Batch.Portable` its code is kept. Slang dialects do this already.
  """

  @doc false
  defmacro __using__(_opts) do
    quote do: @after_compile(Beaver.Slang.KeptCode)
  end
end
