defmodule Beaver.Pattern.Native do
  @moduledoc """
  Rewrite patterns whose bodies are ordinary Elixir.

  `use` or `import` it for `defrewrite/3`. See [Patterns](patterns.md).
  """

  alias Beaver.{MLIR, Options, Walker}
  alias Beaver.Pattern.Native.Descriptor

  @builder_options [:root, :benefit, :init_state, :construct, :destruct]
  @match_options [:operands, :results, :attributes]

  @doc false
  defmacro __using__(_opts) do
    quote do: import(Beaver.Pattern.Native, only: [defrewrite: 2, defrewrite: 3])
  end

  @doc """
  Defines `name/0` and `name/1`, which give a `Beaver.Pattern.Native.Descriptor`.

  The head is `name(op, rewriter, state)`. The body gives `:ok` or `{:ok, state}` after a rewrite,
  and `:no_match` or `{:error, state}` otherwise.

  ## Options

    * `:root` - the op's name; required
    * `:benefit`, `:init_state`, `:construct`, `:destruct` - as in `Beaver.MLIR.RewritePattern`
    * `:operands`, `:results` - list patterns for the op's values
    * `:attributes` - `name: pattern` for attributes that the op must have

  The body runs only if those patterns match, and sees their variables. `name/1` takes any of the
  first five options, to override them.
  """
  defmacro defrewrite(head, opts, body \\ []) do
    if not (Keyword.keyword?(opts) and Keyword.keyword?(body)) do
      raise ArgumentError, "defrewrite options must be a literal keyword list"
    end

    {body, opts} = Keyword.pop(opts ++ body, :do)
    {name, [op, rewriter, state]} = head!(head)
    check_options!(opts)

    quote do
      @spec unquote(name)(keyword()) :: Descriptor.t()
      def unquote(name)(overrides \\ []) do
        rewrite = fn _pattern, matched, unquote(rewriter), initial ->
          {unquote(op), unquote(state)} = {matched, initial}
          outcome = unquote(guarded(body, opts, quote(do: matched)))
          Beaver.Pattern.Native.__outcome__(outcome, initial, unquote(name))
        end

        declared = unquote(Keyword.take(opts, @builder_options))
        Beaver.Pattern.Native.__build__(unquote(name), rewrite, declared, overrides)
      end
    end
  end

  @doc false
  @spec __build__(atom(), MLIR.RewritePattern.rewrite(), keyword(), keyword()) :: Descriptor.t()
  def __build__(name, rewrite, declared, overrides) do
    defaults =
      Keyword.merge([benefit: 1, init_state: nil, construct: nil, destruct: nil], declared)

    opts = Options.validate!(overrides, defaults, "native rewrite builder")
    Options.benefit!(opts[:benefit])
    opts = Keyword.update!(opts, :root, &Options.name!/1)
    struct!(Descriptor, [name: name, match_and_rewrite: rewrite] ++ opts)
  end

  @doc false
  @spec __outcome__(term(), term(), atom()) :: MLIR.RewritePattern.outcome()
  def __outcome__(:ok, state, _name), do: {:ok, state}
  def __outcome__(:no_match, state, _name), do: {:error, state}
  def __outcome__({tag, state}, _previous, _name) when tag in [:ok, :error], do: {tag, state}

  def __outcome__(other, _state, name) do
    raise "unsupported outcome of #{name}: #{inspect(other)}; " <>
            "expected :ok, :no_match, {:ok, state} or {:error, state}"
  end

  defp head!(head) do
    with {name, [_, _, _] = arguments} <- Macro.decompose_call(head),
         true <-
           Enum.all?(arguments, &match?({var, _, ctx} when is_atom(var) and is_atom(ctx), &1)) do
      {name, arguments}
    else
      _other ->
        raise ArgumentError,
              "defrewrite callback arguments must be variables, as in " <>
                "name(op, rewriter, state); got: #{Macro.to_string(head)}"
    end
  end

  defp check_options!(opts) do
    Options.validate!(
      opts,
      Enum.map(@builder_options ++ @match_options, &{&1, nil}),
      "defrewrite"
    )

    Keyword.has_key?(opts, :root) || raise(ArgumentError, "defrewrite requires the :root option")

    for key <- [:operands, :results], not is_list(Keyword.get(opts, key, [])) do
      raise ArgumentError, "defrewrite :#{key} must be a literal list pattern"
    end

    if not Keyword.keyword?(Keyword.get(opts, :attributes, [])) do
      raise ArgumentError, "defrewrite :attributes must be a literal keyword list of patterns"
    end
  end

  defp guarded(body, opts, op) do
    values =
      for {part, pattern} <- Keyword.take(opts, [:operands, :results]) do
        quote do: unquote(pattern) <- Enum.to_list(Walker.unquote(part)(unquote(op)))
      end

    attributes =
      for {name, pattern} <- Keyword.get(opts, :attributes, []) do
        quote do: {:ok, unquote(pattern)} <- MLIR.Operation.fetch(unquote(op), unquote(name))
      end

    case values ++ attributes do
      [] ->
        body

      clauses ->
        quote(
          generated: true,
          do: with(unquote_splicing(clauses), do: unquote(body), else: (_ -> :no_match))
        )
    end
  end
end
