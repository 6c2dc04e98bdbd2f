defmodule Zirium.Pipeline.SourceReport do
  @moduledoc false
  # Diagnostics as `mlir-opt` shows them: the place and message, the source line, and a caret.

  alias Beaver.MLIR
  alias Beaver.MLIR.Location
  alias Zirium.Diagnostic

  @colors %{error: "\e[1;31m", warning: "\e[1;35m", note: "\e[1;36m", remark: "\e[1;34m"}
  @tab 8
  @longest_line 400
  @deepest_call_stack 10

  @doc "MLIR's diagnostics as plain data, which outlives their context. Plain ones pass through."
  @spec detach([MLIR.Diagnostic.any_form()], Diagnostic.kind()) :: [Diagnostic.t()]
  def detach(diagnostics, kind \\ :verification) do
    Enum.map(diagnostics, fn
      %Diagnostic{} = plain ->
        plain

      {severity, location, message, notes} ->
        callers = for it <- callers(location), do: %{at(it, :note, "called from") | kind: kind}
        %{at(location, severity, message) | kind: kind, notes: callers ++ detach(notes, kind)}
    end)
  end

  @doc "A plain diagnostic, at `{file, line, column}` or nowhere."
  @spec new(MLIR.Diagnostic.severity(), String.t(), {String.t(), integer(), integer()} | nil) ::
          Diagnostic.t()
  def new(severity, message, position) do
    {file, line, column} = position || {nil, nil, nil}
    place = %Diagnostic{kind: :verification, file: file, line: line, column: column}
    %{place | severity: severity, message: message}
  end

  @doc """
  The text, as valid UTF-8. Text among the diagnostics stays in its place.

  `:sources` maps file names to their contents; any other file is read. `color: true` adds ANSI
  colours.
  """
  @spec render([Diagnostic.t() | iodata()],
          sources: %{String.t() => binary()},
          color: boolean() | nil
        ) ::
          String.t()
  def render(messages, opts \\ []) do
    entries = Enum.flat_map(messages, &entries/1)
    files = for {%{file: file}, true} <- entries, file != nil, uniq: true, do: file
    lines = Map.new(files, &{&1, lines(opts[:sources][&1] || read(&1))})
    paint = if opts[:color], do: &[&2, &1, "\e[0m"], else: fn text, _color -> text end

    entries
    |> Enum.map(fn
      {it, show?} -> [heading(it, paint), excerpt(it, show? && lines[it.file], paint)]
      text -> text
    end)
    |> IO.iodata_to_binary()
    |> printable()
  end

  defp at(location, severity, message), do: new(severity, message, Location.position(location))

  defp callers(location) do
    location
    |> caller()
    |> Stream.unfold(&(&1 && {&1, caller(&1)}))
    |> Enum.take(@deepest_call_stack)
  end

  defp caller(location) do
    case Location.parts(location) do
      {:call_site, _callee, caller} -> caller
      {:named, _name, child} -> caller(child)
      {:fused, parts, _metadata} -> Enum.find_value(parts, &caller/1)
      _other -> nil
    end
  end

  # A note at the place of the line above it does not repeat the source.
  defp entries(%Diagnostic{} = diagnostic) do
    all = [diagnostic | diagnostic.notes]
    places = Enum.map(all, &Diagnostic.place/1)
    Enum.zip(all, Enum.zip_with(places, [nil | places], &!=/2))
  end

  defp entries(text), do: [text]

  defp heading(it, paint) do
    place = if it.file, do: Diagnostic.place(it), else: "<unknown>:0"
    severity = paint.("#{it.severity}: ", @colors[it.severity])
    [paint.([place, ": "], "\e[1m"), severity, paint.(it.message, "\e[1m"), "\n"]
  end

  defp excerpt(%{line: number, column: column}, lines, paint)
       when number in 1..tuple_size(lines)//1 and column >= 1 and
              column <= byte_size(elem(lines, number - 1)) + 1 do
    {before, rest} = shorten(:erlang.split_binary(elem(lines, number - 1), column - 1))
    indent = String.duplicate(" ", String.length(expand_tabs(before)))
    [expand_tabs(before <> rest), "\n", indent, paint.("^", "\e[1;32m"), "\n"]
  end

  defp excerpt(_diagnostic, _lines, _paint), do: []

  # One line can hold a model's weights.
  defp shorten({before, rest}) when byte_size(before) > @longest_line,
    do: shorten({"..." <> binary_part(before, byte_size(before), 3 - @longest_line), rest})

  defp shorten({before, <<shown::binary-size(@longest_line), _, _::binary>>}),
    do: {before, shown <> "..."}

  defp shorten(parts), do: parts

  defp expand_tabs(text) do
    text
    |> printable()
    |> String.split("\t")
    |> Enum.reduce(&(&2 <> String.duplicate(" ", @tab - rem(String.length(&2), @tab)) <> &1))
  end

  defp printable(text) do
    if String.valid?(text),
      do: text,
      else: Enum.map_join(String.codepoints(text), &if(String.valid?(&1), do: &1, else: "?"))
  end

  defp read(file) do
    with true <- File.regular?(file), {:ok, source} <- File.read(file) do
      source
    else
      _unreadable -> nil
    end
  end

  defp lines(nil), do: {}
  defp lines(<<"ML", 0xEF, "R", _::binary>>), do: {}
  defp lines("\uFEFF" <> source), do: lines(source)
  defp lines(source), do: source |> String.split(["\r\n", "\n"]) |> List.to_tuple()
end
