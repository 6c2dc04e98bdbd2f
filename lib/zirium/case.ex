defmodule Zirium.Case do
  @moduledoc """
  An ExUnit case whose tests each get a context of their own.

      defmodule LedgerTest do
        use Zirium.Case, dialects: [Ledger]

        test "unused sums go", %{ctx: ctx} do
          module = Beaver.MLIR.Module.create!(source, ctx: ctx)
          Beaver.Composer.run!(Beaver.Composer.append(module, "cse"))
          assert_filecheck module, "CHECK-NOT: ledger.add"
        end

        mlir_tests "test/mlir"
      end

  It imports `Zirium.Assertions` and `mlir_tests/2`. The context is destroyed after its test.

  ## Options

    * `:dialects` - Slang modules
    * `:passes` - modules of passes and pipelines, which `RUN` lines may name
    * `:irdl` - paths of IRDL files
    * `:dialect_plugins`, `:pass_plugins` - names or paths
    * `:context` - options of `Beaver.MLIR.Context.create/1`
    * those of `ExUnit.Case`; `:async` is `true` unless given
  """

  alias Beaver.{MLIR, Options}
  alias Zirium.Pipeline.Setup

  @ex_unit_options [async: true, register: true, group: nil, parameterize: nil]

  @doc false
  defmacro __using__(opts) do
    Options.validate!(opts, Setup.defaults() ++ @ex_unit_options, "Zirium.Case")
    {ex_unit, setup} = Keyword.split(opts, Keyword.keys(@ex_unit_options))

    quote do
      use ExUnit.Case, unquote(Keyword.put_new(ex_unit, :async, true))

      import Zirium.Assertions, warn: false
      import Zirium.Case, only: [mlir_tests: 1, mlir_tests: 2], warn: false

      defp __zirium_setup__, do: Setup.new(unquote(setup))

      setup do: Zirium.Case.__start__(__zirium_setup__())
    end
  end

  @doc """
  Makes a test of each `.mlir` file in a folder, or beneath it.

  A file says what to do in `RUN` lines, and what must come of it in `CHECK` lines and
  `expected-error` comments, as MLIR's own tests do. `docs/testing.md` has the details. The option
  `:steps` gives plans, passes and functions to run on every file first.

  Each test has its file's path as the tag `:mlir`.
  """
  defmacro mlir_tests(folder, opts \\ []) do
    quote bind_quoted: [folder: folder, opts: Macro.escape(opts)] do
      for path <- Zirium.Case.MlirFile.list!(folder) do
        @tag Zirium.Case.MlirFile.tags(path)
        test Zirium.Case.MlirFile.name(path), %{mlir: path} do
          Zirium.Case.MlirFile.run(path, __zirium_setup__(), unquote(opts))
        end
      end
    end
  end

  @doc false
  @spec __start__(Setup.t()) :: [ctx: MLIR.Context.t()]
  def __start__(setup) do
    ctx = Setup.context!(setup)
    Process.put(__MODULE__, ctx)
    ExUnit.Callbacks.on_exit(fn -> Setup.release(ctx) end)
    [ctx: ctx]
  end

  @doc false
  # The context of the running test, or outside one a new context.
  @spec __context__() :: MLIR.Context.t()
  def __context__, do: Process.get(__MODULE__) || MLIR.Context.create()
end
