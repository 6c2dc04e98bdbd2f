defmodule Zirium.Runtime.Stubs do
  @moduledoc false
  # `native name(types) :: type` defines the function that calls the NIF of that name and arity,
  # waits if it became a job, and raises its errors. `__natives__/0` lists them for the NIF module.

  @doc false
  defmacro __using__(_opts) do
    quote do
      import Zirium.Runtime.Stubs, only: [native: 1]
      Module.register_attribute(__MODULE__, :natives, accumulate: true)
      @before_compile Zirium.Runtime.Stubs
    end
  end

  @doc false
  defmacro native({:"::", _, [{name, _, parameters}, _result]} = spec) do
    arguments = Macro.generate_arguments(length(parameters), __MODULE__)

    quote do
      @natives {unquote(name), unquote(length(parameters))}
      @spec unquote(spec)
      def unquote(name)(unquote_splicing(arguments)) do
        case Zirium.Runtime.Nif.unquote(name)(unquote_splicing(arguments)) do
          {:zirium_unsettled, {:unstarted, nil}} ->
            Zirium.Runtime.Nif.start!()
            unquote(name)(unquote_splicing(arguments))

          {:zirium_unsettled, outcome} ->
            Zirium.Runtime.Bridge.settle(outcome)

          result ->
            result
        end
      end
    end
  end

  @doc false
  defmacro __before_compile__(_env) do
    quote do
      @spec __natives__() :: [{atom(), arity()}]
      def __natives__, do: @natives
    end
  end
end
