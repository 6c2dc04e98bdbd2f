defmodule Beaver.MLIR.PassPipeline do
  @moduledoc """
  A list of passes with a name and options, which can stand wherever a pass can.

      defmodule Tidy do
        use Beaver.MLIR.PassPipeline, name: "tidy", options: [inline: [type: :boolean]]

        @impl true
        def passes(%{inline: true}), do: ["inline", "cse"]
        def passes(_options), do: ["canonicalize", "cse"]
      end

  `:name`, `:summary` and `:options` are those of `Beaver.MLIR.Pass`. See [Passes](passes.md).
  """

  alias Beaver.MLIR.{Pass, PassManager}

  @doc "The passes, for a map that has every option."
  @callback passes(options :: map()) :: [PassManager.pass()]

  @doc false
  defmacro __using__(opts) do
    opts = Beaver.Options.validate!(opts, [name: nil, summary: nil, options: nil], "PassPipeline")

    quote do
      @behaviour Beaver.MLIR.PassPipeline
      @zirium_pass Pass.Named.declare!(:pipeline, unquote(opts))

      @doc false
      def __pass__, do: @zirium_pass
    end
  end
end
