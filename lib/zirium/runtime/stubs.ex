defmodule Zirium.Runtime.Stubs do
  @moduledoc false
  # `native name(types) :: type` defines the function that calls the NIF of that name and arity,
  # waits if it became a job, and raises its errors. `__natives__/0` lists them for the NIF module.

  alias Zirium.Runtime.Packing

  # An argument whose type names one of these is packed.
  @handles ~w(ctx op operation mod block region value type attribute location rewriter ir interned)a

  @doc false
  defmacro __using__(_opts) do
    quote do
      import Zirium.Runtime.Stubs, only: [native: 1]
      require Packing
      Module.register_attribute(__MODULE__, :natives, accumulate: true)
      @before_compile Zirium.Runtime.Stubs
    end
  end

  @doc false
  defmacro native({:"::", _, [{name, _, parameters}, _result]} = spec) do
    arguments = Macro.generate_arguments(length(parameters), __MODULE__)
    packed = Enum.zip_with(parameters, arguments, &packed/2)

    quote do
      @natives {unquote(name), unquote(length(parameters))}
      @spec unquote(spec)
      def unquote(name)(unquote_splicing(arguments)) do
        case Zirium.Runtime.Nif.unquote(name)(unquote_splicing(packed)) do
          Packing.packed(kind: kind, ref: ref, id: id) ->
            %{__struct__: kind, id: id, ref: ref}

          {:zirium_packed, result} ->
            Packing.unpack(result)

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

  defp packed(type, argument) do
    parts = Enum.to_list(Macro.prewalker(type))

    cond do
      not Enum.any?(parts, &match?({name, _, []} when name in @handles, &1)) ->
        argument

      Enum.any?(parts, &(is_list(&1) or match?({_, _}, &1))) ->
        quote generated: true do
          if unquote(argument) == [], do: [], else: Packing.pack(unquote(argument))
        end

      true ->
        quote generated: true do
          with %{__struct__: kind, id: id, ref: ref} when Packing.is_packable(kind) <-
                 unquote(argument),
               do: Packing.packed(kind: kind, ref: ref, id: id)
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
