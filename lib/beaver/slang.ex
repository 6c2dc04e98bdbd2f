defmodule Beaver.Slang do
  @moduledoc """
  Defines an MLIR dialect in Elixir.

      defmodule Ledger do
        use Beaver.Slang, name: "ledger"

        deftype money(currency = base("#builtin.string"))

        defop add(left = money(any()), right = left), results: [total: left], traits: [:pure]
      end

  The macros produce plain data. `load/2` checks it and registers the dialect in one context.
  `Beaver.Slang.Constraint` lists the constraints; `docs/slang.md` is the manual.

  `use Beaver.Slang` takes the dialect's `:name` and, optionally, `:materialize_constant`.
  """

  alias Beaver.MLIR
  alias Beaver.Slang.{Compiler, Fields, Loader, Markdown, Schema}

  @typedoc "An op, type or attribute of a dialect that was declared in Slang or IRDL."
  @type subject :: MLIR.Operation.t() | MLIR.Type.t() | MLIR.Attribute.t()

  @typedoc "One named part: a list if it is variadic, and `nil` if it is optional and absent."
  @type field ::
          MLIR.Value.t()
          | MLIR.Type.t()
          | MLIR.Attribute.t()
          | MLIR.Region.t()
          | MLIR.Block.t()
          | [MLIR.Value.t() | MLIR.Block.t()]
          | nil

  @doc false
  defmacro __using__(options) do
    quote do
      import Beaver.Slang, only: :macros, warn: false
      import Beaver.Slang.Constraint, except: [bind: 2], warn: false
      Compiler.start(unquote(escape(options)), __ENV__)
    end
  end

  @doc """
  Declares a type, with one constraint for each parameter.

  The options are `:parameter_names` and `:verify`. Generates a function of the type's name that
  takes the parameters and returns a `Beaver.Slang.Element`, and an accessor for each parameter.
  """
  defmacro deftype(call, options \\ []), do: declare(__CALLER__, :type, call, options)

  @doc "Declares an attribute, in the way that `deftype/2` declares a type."
  defmacro defattr(call, options \\ []), do: declare(__CALLER__, :attribute, call, options)

  @doc """
  Declares an op, with one constraint for each operand.

  | Option | Value |
  |---|---|
  | `:name` | Its name in the IR, where that has dots, dashes or capitals: `"scf.for"` |
  | `:results` or `:do` | A constraint, a list or a keyword list of them; `:do` may run statements first |
  | `:attributes` | A keyword list of constraints |
  | `:regions` | `:any`, `{:sized, blocks}` or `{:region, args: constraints, size: blocks}`; or a list or keyword list of those |
  | `:successors` | A list of names, or a keyword list of `:any`, `:variadic` or `{:args, operand}` |
  | `:operand_names`, `:result_names` | Names in place of the inferred ones |
  | `:traits` | A list of traits |
  | `:format` | The op's own syntax, or a list of alternatives; see `docs/formats.md` |
  | `:interfaces` | A keyword list of interface implementations |
  | `:verify`, `:fold`, `:canonicalize` | Callbacks |

  Generates `name/0`, which returns the op's full name; `name/1`, which builds it on the left of
  `>>>`; and an accessor for each operand, result, attribute, region and successor.
  """
  defmacro defop(call, options \\ []), do: declare(__CALLER__, :op, call, options)

  @doc "Declares an op that has both options and a `do` block. See `defop/2`."
  defmacro defop(call, options, block) do
    options = if is_list(options) and is_list(block), do: options ++ block, else: [options, block]
    declare(__CALLER__, :op, call, options)
  end

  @doc """
  Names a constraint, which may take parameters.

  `^name` or `^name(arguments)` expands it afresh, and `^Module.name(arguments)` does so from
  another dialect.
  """
  defmacro defconstraint(call, body), do: declare(__CALLER__, :constraint, call, as_block(body))

  @doc "The same as `defconstraint/2`."
  defmacro defalias(call, body), do: declare(__CALLER__, :constraint, call, as_block(body))

  @doc "Names a constraint in the form `defalias name = constraint`."
  defmacro defalias(assignment) do
    case assignment do
      {:=, _, [call, body]} -> declare(__CALLER__, :constraint, call, do: body)
      call -> declare(__CALLER__, :constraint, call, [])
    end
  end

  @doc """
  Checks a dialect and registers it in this context, with the Slang dialects that it refers to.

  Loading it again does nothing. Raises `ArgumentError`, and registers nothing, if the schema is
  invalid or the dialect's name is taken. The option `:timeout` bounds each of the dialect's
  callbacks, in milliseconds.
  """
  @spec load(MLIR.Context.t(), module(), timeout: non_neg_integer()) :: MLIR.LogicalResult.t()
  defdelegate load(ctx, module, options \\ []), to: Loader

  @doc """
  Returns an operand, result, attribute, region, successor or parameter by its declared name.

  It also works on dialects that were loaded from IRDL.
  """
  @spec fetch!(subject(), atom() | String.t()) :: field()
  def fetch!(subject, name), do: Fields.fetch!(subject, to_string(name), nil)

  @doc "Renders a dialect's reference page, with the text of its `@moduledoc` and `@doc`s."
  @spec to_markdown(module()) :: String.t()
  def to_markdown(module) do
    schema = Schema.fetch!(module)
    ctx = MLIR.Context.create()

    try do
      Markdown.render(schema, ctx)
    after
      MLIR.Context.destroy(ctx)
    end
  end

  # Declarations are read in the module's body, so that they may use `unquote` and attributes.
  defp declare(caller, kind, call, options) do
    env = Compiler.quote_env(caller)

    quote do
      Compiler.declare(
        unquote(kind),
        unquote(escape(call)),
        unquote(escape(options)),
        unquote(env)
      )
    end
  end

  defp escape(quoted), do: Macro.escape(quoted, unquote: true)

  defp as_block([{key, _} | _] = options) when is_atom(key), do: options
  defp as_block(body), do: [do: body]
end
