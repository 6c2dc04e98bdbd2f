defmodule Zirium.Runtime.Dictionary do
  @moduledoc false
  # Entries of the process dictionary that last as long as a function runs.

  @doc "Runs `fun` with `value` under `key`, and then puts back what was there."
  @spec bind(term(), term(), (() -> result)) :: result when result: var
  def bind(key, value, fun) do
    outer = Process.put(key, value)

    try do
      fun.()
    after
      if outer, do: Process.put(key, outer), else: Process.delete(key)
    end
  end
end
