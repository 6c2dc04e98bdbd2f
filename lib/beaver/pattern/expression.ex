defmodule Beaver.Pattern.Expression do
  @moduledoc false
  # A guard or a computed part of a `defpat`, as its macro reads it.
  #
  # Which variables stand for what will be matched is known only when the pattern is written, so
  # each node keeps both its operator, which native code may know, and its Elixir code.

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, Type, Value}

  @enforce_keys [:text, :variables, :code]
  defstruct [:operator, variable?: false, parts: []] ++ @enforce_keys

  @typedoc "`code` takes a context, and a value for each of `variables`."
  @type t :: %__MODULE__{
          text: String.t(),
          variables: [term()],
          code: (MLIR.Context.t(), [term()] -> term()),
          variable?: boolean(),
          operator: atom(),
          parts: [t()]
        }

  @kernel [not: 1, and: 2, or: 2, -: 1, abs: 1] ++
            for(name <- ~w(+ - * / ** min max div rem == != < <= > >=)a, do: {name, 2})

  @bitwise [&&&: :band, |||: :bor, <<<: :bsl, >>>: :bsr] ++
             for(name <- ~w(band bor bxor bsl bsr bnot)a, do: {name, name})

  @remote Map.merge(Map.new(@bitwise, fn {name, native} -> {{Bitwise, name}, native} end), %{
            {Integer, :floor_div} => :floor_div,
            {Integer, :mod} => :mod,
            {Attribute, :value} => :value,
            {Attribute, :type_of} => :type,
            {Value, :type} => :type,
            {Type, :width} => :width
          })

  # These take the attribute, the type or the value itself.
  @accessors [:value, :type, :width]

  @doc "Code that gives the `t:t/0` of an expression."
  @spec quoted(Macro.t(), Macro.Env.t()) :: Macro.t()
  def quoted(expression, caller) do
    variables = variables(expression, caller)
    ctx = Macro.var(:_ctx, __MODULE__)
    {operator, parts} = operator(spell_out(expression), caller) || {nil, []}

    quote do
      %unquote(__MODULE__){
        text: unquote(Macro.to_string(expression)),
        variables: unquote(variables),
        code: fn unquote(ctx), unquote(Enum.map(variables, &generated/1)) ->
          unquote(on_plain_values(expression, ctx, caller))
        end,
        variable?: unquote(match?({_, _, context} when is_atom(context), expression)),
        operator: unquote(operator),
        parts: unquote(Enum.map(parts, &quoted(&1, caller)))
      }
    end
  end

  @doc "What an operator takes a term for: an attribute is its value, and what is deferred is made."
  @spec plain(term(), MLIR.Context.t()) :: term()
  def plain(term, ctx) do
    with %Attribute{} = attribute <- Deferred.create(term, ctx) do
      if Attribute.kind(attribute) in [:bool, :integer, :float, :string, :type],
        do: Attribute.value(attribute),
        else: attribute
    end
  end

  defp variables(expression, caller) do
    for {name, meta, context} = variable when is_atom(name) and is_atom(context) <-
          Macro.prewalker(expression),
        Macro.Env.has_var?(caller, {name, meta[:counter] || context}),
        uniq: true do
      Macro.update_meta(variable, &Keyword.take(&1, [:counter]))
    end
  end

  # A variable that an inner function shadows would be called unused.
  defp generated(variable), do: Macro.update_meta(variable, &[{:generated, true} | &1])

  defp spell_out({:in, _, [item, {:.., _, [first, last]}]}),
    do: quote(do: unquote(item) >= unquote(first) and unquote(item) <= unquote(last))

  defp spell_out({:in, _, [item, [_ | _] = choices]}) do
    choices
    |> Enum.map(&quote(do: unquote(item) == unquote(&1)))
    |> Enum.reduce(&quote(do: unquote(&2) or unquote(&1)))
  end

  defp spell_out({:&&, meta, sides}), do: {:and, meta, sides}
  defp spell_out({:||, meta, sides}), do: {:or, meta, sides}
  defp spell_out({:!, meta, operand}), do: {:not, meta, operand}
  defp spell_out(expression), do: expression

  defp operator({{:., _, [module, name]}, _, parts}, caller) do
    if native = @remote[{Macro.expand(module, caller), name}], do: {native, parts}
  end

  defp operator({name, _, parts}, caller) when is_atom(name) and is_list(parts) do
    signature = {name, length(parts)}

    case Macro.Env.lookup_import(caller, signature) do
      [{_kind, Kernel}] when signature in @kernel -> {name, parts}
      [{_kind, Bitwise}] -> if native = @bitwise[name], do: {native, parts}
      _other -> nil
    end
  end

  defp operator(_leaf, _caller), do: nil

  # No function can be called in these.
  defp on_plain_values({form, _, _} = code, _ctx, _caller) when form in [:when, :<<>>], do: code
  defp on_plain_values({:&, _, [{:/, _, _}]} = capture, _ctx, _caller), do: capture

  defp on_plain_values({form, meta, parts} = call, ctx, caller) when is_list(parts) do
    parts = on_plain_values(parts, ctx, caller)

    case {form, operator(call, caller)} do
      {:in, _} ->
        {form, meta, List.update_at(parts, 0, &as_plain(&1, ctx))}

      {_, {name, _}} when name not in @accessors ->
        {form, meta, Enum.map(parts, &as_plain(&1, ctx))}

      _other ->
        {form, meta, parts}
    end
  end

  defp on_plain_values({left, right}, ctx, caller),
    do: {on_plain_values(left, ctx, caller), on_plain_values(right, ctx, caller)}

  defp on_plain_values(list, ctx, caller) when is_list(list),
    do: Enum.map(list, &on_plain_values(&1, ctx, caller))

  defp on_plain_values(leaf, _ctx, _caller), do: leaf

  defp as_plain(literal, _ctx) when not is_tuple(literal), do: literal
  defp as_plain(code, ctx), do: quote(do: unquote(__MODULE__).plain(unquote(code), unquote(ctx)))
end
