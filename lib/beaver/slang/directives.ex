defmodule Beaver.Slang.Directives do
  @moduledoc false
  # `custom<Name>(...)` in a format, which the dialect's `parse_name/1` and `print_name` implement.

  alias Beaver.MLIR.{Builtin, ODS, Type}
  alias Beaver.MLIR.ExternalInterface.{Implementation, Method}
  alias Beaver.Slang.{Definition, Element, Fields, Notation}
  alias Zirium.Runtime.{Bridge, Failure, Trace}

  @spec methods() :: [Method.t()]
  def methods do
    [
      %Method{name: :parse, arities: [2], required: true, call: &parse/3},
      %Method{name: :parse_parameters, arities: [2], required: true, call: &parse/3},
      %Method{name: :print, arities: [2], required: true, call: &print/3}
    ]
  end

  @spec implementation(module()) :: Implementation.t()
  def implementation(module) do
    call = fn
      :module, [] ->
        module

      function, arguments ->
        Trace.apply(Function.capture(module, function, length(arguments)), arguments)
    end

    Implementation.new!(:directives, "custom directive", methods(),
      parse: call,
      parse_parameters: call,
      print: call
    )
  end

  @doc "The function that parses a directive, or that prints it."
  @spec function(:parse | :print, String.t()) :: atom()
  def function(job, directive), do: :"#{job}_#{Macro.underscore(directive)}"

  defp parse(call, {ctx, {op, name, arguments}, text}, _timeout) do
    case call.(function(:parse, name), [text]) do
      {:ok, values, rest} = read when length(values) == length(arguments) and is_binary(rest) ->
        if not String.ends_with?(text, rest), do: Method.bad_return!(read, "the rest of its text")

        {Enum.zip_with(arguments, values, &value(&1, &2, owner(op, call), ctx)),
         byte_size(text) - byte_size(rest)}

      :error ->
        nil

      {:error, reason} ->
        Bridge.failed(nil, Failure.reason(reason))

      other ->
        Method.bad_return!(
          other,
          "{:ok, values, rest} with #{length(arguments)} value(s), or :error"
        )
    end
  end

  defp owner(<<sigil, name::binary>>, call) when sigil in ~c"!#" do
    [dialect, name] = String.split(name, ".", parts: 2)
    {if(sigil == ?!, do: :type, else: :attribute), dialect, name, call.(:module, [])}
  end

  defp owner(op, _call), do: op

  defp value({"parameter", _count, name}, value, identity, ctx) do
    parameter = List.keyfind(Definition.fetch!(identity).parameters, name, 0)
    {[], [parameter |> Notation.parameter(value, identity) |> Element.resolve(ctx)]}
  end

  defp value({"operands", _count, _name}, names, _op, _ctx), do: {List.wrap(names), []}
  defp value({"attribute", _count, _name}, nil, _op, _ctx), do: {[], []}

  defp value({"attribute", _count, name}, value, op, ctx) do
    resolved = ODS.Attributes.resolve(op, [{name, value}], ctx)
    {[], for({_name, attribute} <- resolved, do: Builtin.attribute(attribute, ctx))}
  end

  defp value({"types", _count, _name}, types, _op, ctx) do
    {[],
     for(
       it <- List.wrap(types),
       do: Builtin.resolve(if(is_binary(it), do: Type.get(it), else: it), ctx)
     )}
  end

  defp print(call, {_ctx, {_op, name, _arguments}, values}, _timeout),
    do: IO.iodata_to_binary(call.(function(:print, name), Enum.map(values, &Fields.read/1)))
end
