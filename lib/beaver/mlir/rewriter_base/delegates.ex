defmodule Beaver.MLIR.RewriterBase.Delegates do
  @moduledoc false
  # Using this module gives a driver's rewriter the functions of `RewriterBase`.

  alias Beaver.MLIR.RewriterBase

  @doc false
  defmacro __using__(_opts) do
    delegates =
      for {name, arity} <- RewriterBase.__info__(:functions),
          name not in [:__struct__, :create] do
        arguments = Macro.generate_arguments(arity, __MODULE__)
        types = List.duplicate(quote(do: term()), arity - 1)

        quote do
          @doc "See `Beaver.MLIR.RewriterBase.#{unquote(name)}/#{unquote(arity)}`."
          @spec unquote(name)(t(), unquote_splicing(types)) :: term()
          defdelegate unquote(name)(unquote_splicing(arguments)), to: RewriterBase
        end
      end

    quote do
      @doc "The same rewriter, as a `Beaver.MLIR.RewriterBase`."
      @spec as_base(t()) :: RewriterBase.t()
      def as_base(%{__struct__: __MODULE__} = rewriter),
        do: %{rewriter | __struct__: RewriterBase}

      def as_base(other) do
        raise Beaver.MLIR.HandleError, reason: :wrong_kind, expected: __MODULE__, handle: other
      end

      unquote_splicing(delegates)
    end
  end
end
