defmodule Beaver do
  @moduledoc """
  Builds IR with macros that read like MLIR's own text.

  `use Beaver` imports these macros and `Beaver.Sigils`, and aliases `Beaver.MLIR` as `MLIR`.
  [Building IR](building.md) shows them at work.
  """

  alias Beaver.DSL.{Expansion, Scope}

  @doc false
  defmacro __using__(_options) do
    quote do
      import Beaver, warn: false
      import Beaver.Sigils, warn: false
      require Beaver.Env
      alias Beaver.MLIR, warn: false
    end
  end

  @doc """
  Enables `>>>`, aliases `Type`, `Attribute` and `ODS`, and gives the last expression of the body.

  ## Options

  An omitted option is inherited from the `mlir` around this one.

    * `:ctx` - the context. Without one, it is that of `:ip`.
    * `:ip` - where ops go: the end of a block, or the insertion point of a rewriter.
    * `:loc` - the location of what is built, in place of its line of Elixir. An op stands for its
      location.
    * `:blk` - an older name for `:ip`.

  Code after the body that is in no other `mlir` keeps the context.
  """
  defmacro mlir(options \\ [], block) do
    {body, options} = Expansion.split_body!(options, block, "mlir")

    quote do
      alias Beaver.MLIR.{Attribute, ODS, Type}, warn: false
      require Beaver.Env
      require Beaver.MLIR.Dialect.Func

      inner = Scope.configure(unquote(Expansion.scope(__CALLER__)), unquote(options))

      unquote(
        Expansion.within(
          quote(do: inner),
          Expansion.enable_operator(body),
          __CALLER__,
          &quote(do: Scope.after_mlir(unquote(&1), inner))
        )
      )
    end
  end

  @doc """
  Gives a new `Beaver.MLIR.Module` with these attributes, whose body is the insertion point.

  `loc:` is its location. Ops that follow it where there is no insertion point are detached.
  """
  defmacro module(attributes \\ [], block) do
    {body, attributes} = Expansion.split_body!(attributes, block, "module")
    scope = Expansion.scope(__CALLER__)

    quote do
      module =
        Scope.new_module(unquote(scope), unquote(attributes), unquote(Expansion.site(__CALLER__)))

      _ =
        unquote(
          Expansion.within(
            quote(do: Scope.enter_module(unquote(scope), module)),
            body,
            __CALLER__,
            &quote(do: Scope.after_module(unquote(&1)))
          )
        )

      module
    end
  end

  @doc """
  Adds a region to the op whose `do` block it is in, and gives the region.

  Raises `ArgumentError` if a block that was named with `Beaver.Env.block/1` is never defined,
  unless its name starts with `_`: that is left for the verifier to find.
  """
  defmacro region(do: body) do
    quote do
      Scope.region(unquote(Expansion.scope(__CALLER__)), unquote(Expansion.closure(body)))
    end
  end

  @doc """
  Gives a new block, which is the insertion point of the body and joins the current region.

  In `block name(a >>> type) do`, `a` is bound to the block's argument and `name` is what
  `Beaver.Env.block/1` takes. A list of types binds a list of arguments. Variables of the body
  remain visible after it, and so does `name`, as the block, unless it is a variable already.
  """
  defmacro block(head \\ nil, block) do
    {body, []} = Expansion.split_body!([], block, "block")
    {name, arguments} = Expansion.block_head!(head)
    {patterns, types} = Enum.unzip(arguments)
    scope = Expansion.scope(__CALLER__)

    quote do
      {block, arguments} =
        Scope.new_block(
          unquote(scope),
          unquote(name),
          unquote(types),
          unquote(Expansion.site(__CALLER__))
        )

      unquote(Expansion.bind_block(name, quote(do: block), __CALLER__))
      unquote(patterns) = arguments

      _ =
        unquote(
          Expansion.within(quote(do: Scope.enter_block(unquote(scope), block)), body, __CALLER__)
        )

      block
    end
  end
end
