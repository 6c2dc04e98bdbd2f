defmodule Beaver.Slang.Interface.Def do
  @moduledoc false
  # What `def` means inside `definterface`.

  alias Beaver.Slang.Compiler.Mistake
  alias Beaver.Slang.Interface

  @doc "Declares a method, or a clause of its default."
  defmacro def(head, body \\ nil) do
    {call, guard} =
      with {:when, _, [call, guard]} <- head, do: {call, guard}, else: (_ -> {head, true})

    {name, arguments} =
      case Macro.decompose_call(call) do
        {name, [_ | _] = arguments} when name not in [:implemented?, :attach] -> {name, arguments}
        {name, [_ | _]} -> Mistake.raise!(__CALLER__, "every interface has #{name} already")
        _ -> Mistake.raise!(__CALLER__, "a method takes the op first, as in: def cycles(op)")
      end

    variables = Macro.generate_arguments(length(arguments), __MODULE__)
    signature = {name, length(arguments)}
    default = {Interface.default_name(name), [], arguments}

    quote do
      if Interface.declare(__ENV__, unquote(signature)) do
        Kernel.def(unquote(name)(unquote_splicing(variables)),
          do: Interface.call(__MODULE__, unquote(name), unquote(variables))
        )
      end

      unquote(
        if body do
          quote do
            @doc false
            Kernel.def(unquote(default) when unquote(guard), unquote(body))
          end
        end
      )
    end
  end
end
