defmodule Zirium.ParsedFile.Operation do
  @moduledoc """
  An op as it is written.

    * `:name` - its full name, so `func.return` for a registered `return`
    * `:range`, `:text` - its bytes, from its first result to its location, regions included
    * `:line`, `:column` - where its name is
    * `:regions` - for each, the `:range` with its braces and the `:operations` directly in it
    * `:recovered?` - whether its syntax is unknown, mismatched or malformed

  The regions of a recovered op, and of one that MLIR parses, are told from its braces.
  """

  @derive {Inspect, except: [:regions]}
  defstruct [:name, :range, :text, :line, :column, regions: [], recovered?: false]

  @type region :: %{range: Range.t(), operations: [t()]}

  @type t :: %__MODULE__{
          name: String.t(),
          range: Range.t(),
          text: binary(),
          line: pos_integer(),
          column: pos_integer(),
          regions: [region()],
          recovered?: boolean()
        }

  @doc false
  # Rows come last first, so an op's children are on the stack when it is reached.
  @spec from_rows([tuple()], binary()) :: [t()]
  def from_rows(rows, source) do
    {all, _top} =
      Enum.reduce(rows, {[], []}, fn row, {all, stack} ->
        {name, {start, stop}, {line, column}, recovered?, regions} = row
        {regions, stack} = Enum.map_reduce(regions, stack, &region/2)

        op = %__MODULE__{
          name: name,
          range: start..(stop - 1)//1,
          text: binary_part(source, start, stop - start),
          line: line,
          column: column,
          regions: regions,
          recovered?: recovered?
        }

        {[op | all], [op | stack]}
      end)

    all
  end

  defp region({{start, stop}, count}, stack) do
    {operations, stack} = Enum.split(stack, count)
    {%{range: start..(stop - 1)//1, operations: operations}, stack}
  end
end
