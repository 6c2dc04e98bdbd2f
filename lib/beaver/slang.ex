defmodule Beaver.Slang do
  @moduledoc """
  Defines an MLIR dialect in Elixir.

      defmodule Ledger do
        use Beaver.Slang, name: "ledger"

        deftype money(currency = base("#builtin.string"))

        defop add(left = money(any()), right = left), results: [total: left], traits: [:pure]
      end

  The macros produce plain data. `load/2` checks it and registers the dialect in one context.
  `Beaver.Slang.Constraint`, `Plain` and `Composite` list the constraints; [Defining a dialect](slang.md) is the manual.

  | Option of `use Beaver.Slang` | Value |
  |---|---|
  | `:name` | The dialect's name; required |
  | `:materialize_constant` | Makes the op that holds a folded value |
  | `:interfaces` | Those from `definterface/2` that all its ops have |
  | `:short_forms` | `true` has formats print each attribute without what its constraint fixes |
  """

  alias Beaver.MLIR
  alias Beaver.Slang.{Compiler, Fields, Interface, Loader, Markdown, Schema}

  @typedoc "An op, type or attribute of a dialect that was declared in Slang or IRDL."
  @type subject :: MLIR.Operation.t() | MLIR.Type.t() | MLIR.Attribute.t()

  @typedoc """
  One named part: a list if it is variadic, `nil` if it is optional and absent, and a bare value if
  it is plain or an enum.
  """
  @type field ::
          MLIR.Value.t()
          | MLIR.Type.t()
          | MLIR.Attribute.t()
          | MLIR.Region.t()
          | MLIR.Block.t()
          | number()
          | atom()
          | String.t()
          | [field()]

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

  | Option | Value |
  |---|---|
  | `:name` | Its name in the IR, where that has dots, dashes or capitals |
  | `:parameter_names` | Names in place of the inferred ones |
  | `:format` | The syntax of what follows its name; see `docs/formats.md` |
  | `:alias` | A name to print it by, or a function that gives one or `nil` |
  | `:traits` | `[:memref_element]` lets a memref hold it |
  | `:verify` | A callback |

  Generates a function of the type's name that takes the parameters and returns a
  `Beaver.Slang.Element`, and an accessor for each parameter.
  """
  defmacro deftype(call, options \\ []), do: declare(__CALLER__, :type, call, options)

  @doc "Declares an attribute, in the way that `deftype/2` declares a type."
  defmacro defattr(call, options \\ []), do: declare(__CALLER__, :attribute, call, options)

  @doc """
  Declares an attribute that is one of several cases.

      defenum rounding, [:down, :nearest, up: 7]
      defenum access, [:read, :write], bits: true

  A case without a value follows the one before it. With `bits: true` a value is any union of the
  cases, which Elixir gives and reads as a list, and the empty one is `none`. The other options are
  `:name`, `:format` and `:alias`, as for `deftype/2`; the parameter is `$value`.

  Generates `name/1`, which makes the attribute of a case, and the constraint `name/0`.
  """
  defmacro defenum(name, cases, options \\ []),
    do: declare(__CALLER__, :enum, name, {cases, options})

  @doc """
  Declares an op, with one constraint for each operand.

  | Option | Value |
  |---|---|
  | `:name` | Its name in the IR, where that has dots, dashes or capitals: `"scf.for"` |
  | `:results` or `:do` | A constraint, a list or a keyword list of them; `:do` may run statements first |
  | `:attributes` | A keyword list of constraints |
  | `:regions` | `:any`, `{:sized, blocks}` or `{:region, args: constraints, size: blocks}`, each also in `variadic(...)`; or a list or keyword list of those |
  | `:successors` | A list of names, or a keyword list of `:any`, `:variadic` or `{:args, operand}` |
  | `:operand_names`, `:result_names` | Names in place of the inferred ones |
  | `:traits` | A list of traits |
  | `:format` | The op's own syntax, or a list of alternatives; see `docs/formats.md` |
  | `:interfaces` | A keyword list of interface implementations; see `docs/interfaces.md` |
  | `:verify`, `:fold`, `:canonicalize` | Callbacks |
  | `:fold_when` | When `:fold` is worth calling: `:any_constant`, `:all_constant` or `{:constant, operand}` |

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
  Defines an interface of your own, as a module with a function for each method.

      definterface Cost do
        def cycles(op)
        def pipelined?(_op), do: false
      end

  A method takes the op first. One with a body is optional, and that default answers for any op. An
  op or a dialect implements it with `interfaces: [{Cost, cycles: 3}]`, giving each method a
  function or its answer. The module also gets `implemented?/1` and `attach/3`, and is a behaviour.
  """
  defmacro definterface(name, do: block) do
    quote do
      defmodule unquote(name), do: unquote(Interface.module_body(block))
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

  @doc """
  All the named parts of an op, a type or an attribute, as a map.

  With `operands`, those stand in place of the op's own, as a conversion pattern needs:

      %{left: left, right: right} = Beaver.Slang.fields(op, converted)

  The keys are atoms. A name from IRDL that is not an atom yet stays a string.
  """
  @spec fields(subject(), list() | nil) :: %{(atom() | String.t()) => term()}
  def fields(subject, operands \\ nil), do: Fields.all(subject, operands)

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
