defmodule Beaver.MLIR.Pass do
  @moduledoc """
  A pass: the struct stands for one of MLIR's own, and the behaviour is for one in Elixir.

      defmodule CountOps do
        use Beaver.MLIR.Pass, on: "func.func"

        @impl true
        def run(function, counts), do: [length(Operation.descendants(function)) | counts || []]
      end

  Every callback is optional. They all run in one process, which belongs to the pass manager. See
  [Passes](passes.md).

  ## Options

    * `:on` - the op that the pass runs on (`"builtin.module"`), or `"any"`
    * `:name` - its flag, and its name in pipeline text once it is registered
    * `:summary` - a line for `mix zirium.opt --help`
    * `:options` - for each name a `:type`, and perhaps a `:default`, a `:doc` or `required: true`.
      A type is `:integer`, `:float`, `:boolean`, `:string`, `{:enum, atoms}` or `{:list, type}`

  With a name or options, the first state is a map of the options. Otherwise it is `nil`.
  """

  alias Beaver.{MLIR, Options}

  @enforce_keys [:flag]
  defstruct [:flag, options: ""]

  @type t :: %__MODULE__{flag: String.t(), options: String.t()}
  @type state :: term()

  @doc "Runs once, before the first `c:run/2`. An error fails the pipeline before any pass runs."
  @callback initialize(MLIR.Context.t(), state()) :: {:ok, state()} | {:error, state()}

  @doc "Changes anything inside the op, and gives the next state. An exception fails the pass."
  @callback run(MLIR.Operation.t(), state()) :: state()

  @doc "Gives the state of the copy that runs when the pass is nested."
  @callback clone(state()) :: state()

  @doc "Runs once for the pass and once for its copy, when the pass manager goes."
  @callback destruct(state()) :: term()

  @doc false
  defmacro __using__(opts) do
    opts =
      Options.validate!(
        opts,
        [on: "builtin.module", name: nil, summary: nil, options: nil],
        "Pass"
      )

    quote do
      @behaviour Beaver.MLIR.Pass
      @before_compile Beaver.MLIR.Pass
      @zirium_pass Beaver.MLIR.Pass.Named.declare!(:pass, unquote(opts))

      @doc false
      def __pass__, do: @zirium_pass

      @doc false
      def __pass_anchor__, do: unquote(opts[:on])

      @doc false
      def initialize(_ctx, state), do: {:ok, state}

      @doc false
      def run(_op, state), do: state

      @doc false
      def clone(state), do: state

      @doc false
      def destruct(_state), do: :ok

      defoverridable Beaver.MLIR.Pass
    end
  end

  # The default `run/2` would stand in for a mistaken `run/1`, and the pass would do nothing.
  @doc false
  defmacro __before_compile__(env) do
    with {:v1, :def, at, _clauses} <- Module.get_definition(env.module, {:run, 1}),
         {:v1, :def, meta, _clauses} <- Module.get_definition(env.module, {:run, 2}),
         __MODULE__ <- meta[:context] do
      IO.warn("run/1 is never called: a pass defines run(op, state)", %{env | line: at[:line]})
    end

    nil
  end

  @doc """
  The registered pass with this flag, such as `"canonicalize"`. It is plain data.

  An option's name is a string, or an atom with underscores for hyphens. Its value is a boolean, a
  number, an atom, a string, or a list of those.
  """
  @spec new(String.t(), [{atom() | String.t(), term()}]) :: t()
  def new(flag, options \\ [])
  def new(flag, []), do: %__MODULE__{flag: word!(flag)}

  def new(flag, options) when is_list(options) do
    %__MODULE__{flag: word!(flag), options: "{#{Enum.map_join(options, " ", &option/1)}}"}
  end

  @doc """
  Lets pipeline text and `new/2` name a pass or a `Beaver.MLIR.PassPipeline`, everywhere in this VM.

  Raises `ArgumentError` if the module has no `:name`, or another has that name. May be repeated.
  """
  @spec register(module()) :: :ok
  defdelegate register(module), to: Beaver.MLIR.Pass.Named

  @doc """
  Ends the running pass with an error at `location`, which is a mistake in the IR and not in the
  pass. Unlike any other exception, it is reported without a stack trace.
  """
  @spec fail!(MLIR.Location.t(), String.t()) :: no_return()
  def fail!(%{__struct__: MLIR.Location} = location, message) when is_binary(message) do
    raise Beaver.MLIR.Pass.Failure, location: location, message: message
  end

  defp option({name, value}) when is_atom(name) do
    option({name |> Atom.to_string() |> String.replace("_", "-"), value})
  end

  defp option({name, values}) when is_list(values) do
    "#{word!(name)}={#{Enum.map_join(values, ",", &value/1)}}"
  end

  defp option({name, value}), do: "#{word!(name)}=#{value(value)}"
  defp option(other), do: raise(ArgumentError, "expected a pass option, got: #{inspect(other)}")

  defp value(value) when is_number(value) or is_atom(value) or is_binary(value) do
    text = to_string(value)

    cond do
      word?(text) -> text
      not String.contains?(text, "\"") -> ~s("#{text}")
      not String.contains?(text, "'") -> "'#{text}'"
      true -> raise ArgumentError, "a pass option cannot hold both kinds of quote: #{text}"
    end
  end

  defp value(other), do: raise(ArgumentError, "a pass option cannot be #{inspect(other)}")

  defp word?(text), do: text =~ ~r/\A[\w.+\/-]+\z/

  defp word!(name) do
    if is_binary(name) and word?(name),
      do: name,
      else:
        raise(ArgumentError, "expected the name of a pass or an option, got: #{inspect(name)}")
  end
end
