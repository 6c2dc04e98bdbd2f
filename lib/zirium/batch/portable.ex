defmodule Zirium.Batch.Portable do
  @moduledoc """
  Lets a module without a `.beam` file take part in a batch on another VM.

  A module that is defined in a script, a test or IEx leaves no code that could be sent. With
  `use Zirium.Batch.Portable` its code is kept. Slang dialects do this already.
  """

  @doc false
  defmacro __using__(_opts) do
    quote do: @after_compile(Zirium.Batch.Portable)
  end

  @doc false
  @spec __after_compile__(Macro.Env.t(), binary()) :: :ok
  def __after_compile__(env, code), do: keep(env.module, code)

  @doc false
  @spec keep(module(), binary()) :: :ok
  def keep(module, code), do: :persistent_term.put({__MODULE__, module}, code)

  @doc false
  # The code of the version that is loaded, or nil.
  @spec code(module()) :: binary() | nil
  def code(module) do
    kept = :persistent_term.get({__MODULE__, module}, nil)

    if kept && :beam_lib.md5(kept) == {:ok, {module, module.module_info(:md5)}} do
      kept
    else
      with {_module, code, _file} <- :code.get_object_code(module), do: code, else: (_ -> nil)
    end
  end
end
