defmodule Beaver.Pattern do
  @moduledoc """
  Declarative rewrite patterns. They are written in MLIR's PDL, and match without calling back.

      import Beaver.Pattern

      defpat double_negation() do
        x = value()
        t = type()
        inner = Arith.negf(x) >>> t
        {outer, _} = Arith.negf(inner) >>> {:op, t}

        rewrite outer do
          replace(outer, with: x)
        end
      end

  `>>>` matches an op, or creates one inside `rewrite/2`. A concrete type or attribute stands for
  itself. The body runs once, to write the pattern: its variables stand for what will be matched,
  and only guards and `from:` can look at that. See [Patterns](patterns.md).
  """

  alias Beaver.DSL.Expansion
  alias Beaver.Pattern.{Expression, PDL}

  @typedoc "Writes a `pdl.pattern` at the end of the block, and gives it."
  @type t :: (Beaver.MLIR.Context.t(), Beaver.MLIR.Block.t() -> Beaver.MLIR.Operation.t())

  @doc false
  defmacro __using__(_opts), do: quote(do: import(Beaver.Pattern, warn: false))

  @doc """
  Defines a function that gives a `t:t/0`.

  It takes the parameters in the head, and then options: `:benefit` (1), by which patterns for the
  same op are ordered. A head that is only options with literal values, as in Beaver's
  `defpat name(benefit: 3)`, need not be passed, and has no effect.
  """
  defmacro defpat(head, do: body) do
    {name, parameters} = head!(head)

    {short_form, options} =
      if literal_options?(parameters),
        do: {optional_head(name, hd(parameters)), quote(do: opts)},
        else: {nil, quote(do: opts \\ [])}

    pattern =
      quote do
        import Beaver.Pattern, warn: false
        import Beaver.Sigils, warn: false
        require Beaver
        Beaver.mlir(do: unquote(body))
      end

    quote do
      unquote(short_form)

      def unquote(name)(unquote_splicing(parameters), unquote(options)) do
        PDL.pattern(
          unquote(Atom.to_string(name)),
          opts,
          unquote(Expansion.site(__CALLER__)),
          unquote(Expansion.closure(pattern))
        )
      end
    end
  end

  @doc "Any value or, given a type, any value of that type."
  defmacro value(type \\ nil), do: call(:value, [type], __CALLER__)

  @doc "Any number of values."
  defmacro values, do: call(:values, [], __CALLER__)

  @doc "Any type, exactly this one or, with `from: expression`, one that is computed from the match."
  defmacro type(type \\ nil)

  defmacro type(from: expression),
    do: call(:computed_type, [Expression.quoted(expression, __CALLER__)], __CALLER__)

  defmacro type(type), do: call(:type, [type], __CALLER__)

  @doc "Any number of types."
  defmacro types, do: call(:types, [], __CALLER__)

  @doc """
  Any attribute, exactly this one or, given what `type/1` gave, any of that type.

  With `from: expression` it is computed from the match, and `type:` is the type for a number.
  """
  defmacro attribute(attribute \\ nil) do
    if Keyword.keyword?(attribute) and Keyword.has_key?(attribute, :from) do
      opts = Beaver.Options.validate!(attribute, [from: nil, type: nil], "attribute")
      expression = Expression.quoted(opts[:from], __CALLER__)
      call(:computed_attribute, [expression, opts[:type]], __CALLER__)
    else
      call(:attribute, [attribute], __CALLER__)
    end
  end

  @doc """
  Ends the pattern with what to do once `root`, an op from `{:op, types}`, has matched.

  With `root when guard`, it rewrites only if the guard holds of the match. A new op with
  `regions: op` takes the regions of a matched op, which must then be replaced or erased.
  """
  defmacro rewrite(root, do: body) do
    {root, guards} =
      case root do
        {:when, _, [root, guard]} ->
          {root, Enum.map(conditions(guard), &Expression.quoted(&1, __CALLER__))}

        root ->
          {root, []}
      end

    call(:rewrite, [root, guards, Expansion.closure(body)], __CALLER__)
  end

  @doc "Replaces an op `with:` an op, a value or a list of values."
  defmacro replace(op, opts), do: call(:replace, [op, opts], __CALLER__)

  @doc "Erases an op, whose results must have no uses left."
  defmacro erase(op), do: call(:erase, [op], __CALLER__)

  defp call(function, arguments, caller) do
    quote do
      PDL.unquote(function)(
        PDL.here(unquote(Expansion.scope(caller)), unquote(Expansion.site(caller))),
        unquote_splicing(arguments)
      )
    end
  end

  # Apart, a trace can say which of them failed.
  defp conditions({:and, _, sides}), do: Enum.flat_map(sides, &conditions/1)
  defp conditions(guard), do: [guard]

  defp literal_options?([[_ | _] = head]),
    do: Keyword.keyword?(head) and Macro.quoted_literal?(head)

  defp literal_options?(_parameters), do: false

  defp optional_head(name, head) do
    quote do
      def unquote(name)(opts \\ []),
        do: unquote(name)(unquote(head), opts -- unquote(Keyword.delete(head, :benefit)))
    end
  end

  defp head!({name, _meta, parameters}) when is_atom(name) and name != :when do
    {name, if(is_list(parameters), do: parameters, else: [])}
  end

  defp head!(other) do
    raise ArgumentError, "a pattern is written `defpat name() do`, got: #{Macro.to_string(other)}"
  end
end
