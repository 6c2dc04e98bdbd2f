defmodule Beaver.Env do
  @moduledoc """
  What the building macros of `Beaver` are working on at this point in the code.

  Each macro raises `ArgumentError` where there is nothing for it to give.
  """

  alias Beaver.DSL.{Expansion, Scope}

  @doc "The context."
  defmacro context, do: quote(do: Scope.context!(unquote(Expansion.scope(__CALLER__))))

  @doc "The insertion point: a block or a rewriter."
  defmacro ip, do: quote(do: Scope.ip!(unquote(Expansion.scope(__CALLER__))))

  @doc "The location that an op built here would get."
  defmacro location do
    quote do
      Scope.location(unquote(Expansion.scope(__CALLER__)), unquote(Expansion.site(__CALLER__)))
    end
  end

  @doc """
  Calls `fun`, and lends it the context, the insertion point and the `:loc` of this place.

  Until it returns, a `mlir do` in this process that has neither `:ctx` nor `:ip`, and is in no other,
  builds here. So helpers need not pass the insertion point along.
  """
  defmacro lend(fun),
    do: quote(do: Scope.with_ambient(unquote(Expansion.scope(__CALLER__)), unquote(fun)))

  @doc "The region of the innermost `region do`."
  defmacro region, do: quote(do: Scope.region!(unquote(Expansion.scope(__CALLER__))))

  @doc "The block that ops are going into."
  defmacro block, do: quote(do: Scope.block!(unquote(Expansion.scope(__CALLER__))))

  @doc """
  The block called `name` in the current region, which may be defined further on.

  A variable of that name is bound to it. If there is one already, and it holds a block that is
  not another region's, that block is meant.
  """
  defmacro block(name) when is_atom(name),
    do: quote(do: Scope.named_block(unquote(Expansion.scope(__CALLER__)), unquote(name), nil))

  defmacro block({_name, meta, context} = head) do
    {name, []} = Expansion.block_head!(head)

    bound? =
      is_atom(context) and Macro.Env.has_var?(__CALLER__, {name, meta[:counter] || context})

    held = if bound?, do: {name, [generated: true] ++ meta, context}
    scope = Expansion.scope(__CALLER__)
    block = quote(do: Scope.named_block(unquote(scope), unquote(name), unquote(held)))
    Expansion.bind_block(name, block, __CALLER__)
  end

  defmacro block(other), do: Expansion.block_head!(other)
end
