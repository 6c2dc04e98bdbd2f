defmodule Mix.Zirium.Generator do
  @moduledoc false
  # What the writers behind `mix zirium.gen.dialect` share.

  @typedoc "A dialect from IRDL, with the name of the module that it gets."
  @type dialect :: %{
          :name => String.t(),
          :module => String.t(),
          :definitions => [map()],
          optional(:doc) => String.t()
        }

  @type sources :: %{dialect: String.t(), plan: String.t(), test: String.t()}

  @doc "The type or attribute that a constraint refers to, and its dialect."
  @spec find([dialect()], String.t(), String.t()) :: {dialect(), map()}
  def find(dialects, name, symbol) do
    with %{} = dialect <- Enum.find(dialects, &(&1.name == name)),
         %{} = element <-
           Enum.find(dialect.definitions, &(&1.symbol == symbol and &1.kind != "operation")) do
      {dialect, element}
    else
      nil -> raise ArgumentError, "@#{name}::@#{symbol} is not defined in the file"
    end
  end

  @doc "The flag of the pipeline that lowers a dialect."
  @spec flag(String.t()) :: String.t()
  def flag(dialect), do: "lower-#{String.replace(dialect, ~r/[^\w]|_/, "-")}"

  @doc "The line that makes a lowering's module that pipeline."
  @spec pipeline_head(String.t()) :: String.t()
  def pipeline_head(dialect) do
    ~s(use Beaver.MLIR.PassPipeline, name: "#{flag(dialect)}", summary: "Lowers the #{dialect} dialect")
  end

  @spec format(String.t()) :: String.t()
  def format(code) do
    bare = [defattr: :*, defconstraint: :*, defenum: :*, defop: :*, deftype: :*]
    IO.iodata_to_binary([Code.format_string!(code, locals_without_parens: bare), "\n"])
  end

  @doc "A Slang name like `name` that is not among `taken`."
  @spec fresh(String.t(), [String.t()]) :: String.t()
  def fresh(name, taken) do
    base =
      name
      |> String.replace(".", "_")
      |> Macro.underscore()
      |> String.replace(~r/[^a-z0-9]+/, "_")
      |> String.trim("_")

    base = if base =~ ~r/\A[a-z]/, do: base, else: "part#{base}"
    numbered = Stream.map(Stream.iterate(2, &(&1 + 1)), &"#{base}_#{&1}")
    Enum.find(Stream.concat([base], numbered), &(&1 not in taken))
  end

  @spec name?(String.t()) :: boolean()
  defdelegate name?(text), to: Beaver.Slang.Compiler.Names, as: :valid?
end
