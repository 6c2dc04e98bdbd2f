defmodule Beaver.MLIR.Pass.Functions do
  @moduledoc false
  # `use Beaver.MLIR.Pass.Functions, :conversions` or `:transforms` defines a function for each of
  # those passes of the installed MLIR.

  alias Beaver.{Composer, MLIR.Pass}

  @typep known :: {flag :: String.t(), options :: [String.t()]}

  defmacro __using__(group) do
    quote bind_quoted: [group: group] do
      for pass <- Beaver.MLIR.Pass.Upstream.passes(group) do
        function = pass.flag |> String.replace("-", "_") |> String.to_atom()
        known = {pass.flag, pass.options}

        @doc Beaver.MLIR.Pass.Functions.documentation(pass)
        @spec unquote(function)() :: Beaver.MLIR.Pass.t()
        def unquote(function)(), do: Beaver.MLIR.Pass.new(unquote(pass.flag))

        @doc "Appends `#{pass.flag}` to a pipeline or, given only options, returns the pass."
        @spec unquote(function)(keyword() | Beaver.Composer.target()) ::
                Beaver.MLIR.Pass.t() | Beaver.Composer.t()
        def unquote(function)(target_or_options),
          do: Beaver.MLIR.Pass.Functions.append_or_new(target_or_options, unquote(known))

        @doc "Appends `#{pass.flag}`, with options, to a pipeline."
        @spec unquote(function)(Beaver.Composer.target(), keyword()) :: Beaver.Composer.t()
        def unquote(function)(target, options),
          do:
            Beaver.Composer.append(
              target,
              Beaver.MLIR.Pass.Functions.new(unquote(known), options)
            )
      end
    end
  end

  @spec documentation(Pass.Record.t()) :: String.t()
  def documentation(%{options: []} = pass), do: "The `#{pass.flag}` pass: #{pass.summary}"

  def documentation(pass) do
    options = Enum.map_join(pass.options, ", ", &"`:#{String.replace(&1, "-", "_")}`")
    documentation(%{pass | options: []}) <> "\n\nOptions: #{options}."
  end

  @spec append_or_new(keyword() | Composer.target(), known()) :: Pass.t() | Composer.t()
  def append_or_new(options, known) when is_list(options), do: new(known, options)
  def append_or_new(target, known), do: Composer.append(target, new(known, []))

  @spec new(known(), keyword()) :: Pass.t()
  def new({flag, names}, options) do
    spellings = for name <- names, do: {String.to_atom(String.replace(name, "-", "_")), name}
    Beaver.Options.validate!(options, spellings, flag)
    Pass.new(flag, for({key, value} <- options, do: {spellings[key], value}))
  end
end
