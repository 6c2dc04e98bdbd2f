defmodule Beaver.Slang.KeptCode do
  @moduledoc false
  # The code of modules that have no `.beam` file, kept so that it can go to another VM. Every
  # dialect keeps its own, and any other module can through `Zirium.Batch.Portable`.

  @spec __after_compile__(Macro.Env.t(), binary()) :: :ok
  def __after_compile__(env, code), do: keep(env.module, code)

  @spec keep(module(), binary()) :: :ok
  def keep(module, code), do: :persistent_term.put({__MODULE__, module}, code)

  @doc "The code of the version that is loaded, from here or from its file."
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
