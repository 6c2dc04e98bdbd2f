defmodule Zirium.Assertions do
  @moduledoc """
  ExUnit assertions about IR. `Zirium.Case` imports them, and any other test may.

  Text is read in the context of the `:ctx` option. Without it, that is the context of the IR it is
  compared with, or the one that `Zirium.Case` gave the test, or else a new one.
  """

  alias Beaver.{MLIR, Options}
  alias Zirium.{Diagnostic, Pipeline}
  alias Zirium.Case.{Comparison, FileCheck}
  alias Zirium.Pipeline.{ExpectedDiagnostics, Run, SourceReport, Steps}

  @typedoc "Text that the message contains, or a pattern that it matches."
  @type message :: String.t() | Regex.t()

  @type expected ::
          {MLIR.Diagnostic.severity(), message()}
          | {MLIR.Diagnostic.severity(), line :: pos_integer(), message()}

  @type run_option ::
          {:ctx, MLIR.Context.t()} | {:steps, Zirium.Batch.step() | [Zirium.Batch.step()]}

  @file_name "source"

  @doc """
  Asserts that two pieces of IR are the same but for the names of values and blocks, locations,
  and layout. Either may be text. A failure shows a diff.
  """
  @spec assert_ir_equal(MLIR.ir() | binary(), MLIR.ir() | binary(), ctx: MLIR.Context.t()) :: true
  def assert_ir_equal(actual, expected, opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil], "assert_ir_equal")
    handle = Enum.find([actual, expected], &is_struct/1)
    ctx = opts[:ctx] || if(handle, do: MLIR.context(handle), else: Zirium.Case.__context__())

    case Comparison.diff(read(actual, expected, ctx), read(expected, actual, ctx)) do
      nil -> true
      diff -> fail("The IR differs (- expected, + actual)\n\n#{diff}")
    end
  end

  @doc """
  Asserts that a source gives exactly these diagnostics, in this order.

      assert_diagnostics source, error: "expects different type"
      assert_diagnostics source, [{:error, 3, ~r/failed to legalize/}], steps: plan

  The source is parsed and verified, and then goes through the `:steps`: plans, passes and
  functions. Notes count only if one is expected, and a verifier's warning counts once.
  """
  @spec assert_diagnostics(binary(), [expected()], [run_option()]) :: true
  def assert_diagnostics(source, expected, opts \\ []) do
    expected = Enum.map(expected, &expectation!/1)
    notes? = List.keymember?(expected, :note, 0)

    found =
      for diagnostic <- diagnose(source, opts, "assert_diagnostics"),
          it <- [diagnostic | if(notes?, do: diagnostic.notes, else: [])],
          not (it.severity == :note and String.starts_with?(it.message, "see current operation")),
          do: %{it | notes: []}

    if length(found) == length(expected) and Enum.all?(Enum.zip_with(found, expected, &fits?/2)) do
      true
    else
      fail("""
      The source gives other diagnostics

      expected:
      #{or_none(Enum.map_join(expected, &describe/1))}
      found:
      #{or_none(report(found, source))}\
      """)
    end
  end

  @doc """
  Asserts that a source gives the diagnostics that its comments announce, and no others.

  The comments, such as `// expected-error @+1 {{text}}`, are those of
  `mlir-opt --verify-diagnostics`. The options are those of `assert_diagnostics/3`.
  """
  @spec assert_expected_diagnostics(binary(), [run_option()]) :: true
  def assert_expected_diagnostics(source, opts \\ []) do
    found = diagnose(source, opts, "assert_expected_diagnostics")

    case ExpectedDiagnostics.check(found, source, @file_name) do
      [] -> true
      problems -> fail("The source gives other diagnostics\n\n#{report(problems, source)}")
    end
  end

  @doc """
  Asserts that IR matches `CHECK` lines, by LLVM's FileCheck. Text is matched as it is.

  ## Options

    * `:prefix` - the prefix of the lines, or a list of them (`"CHECK"`)
    * `:generic`, `:debug_info` - how IR is printed, as in `Beaver.MLIR.to_string/2`
    * `:flags` - further arguments of FileCheck, such as `["--implicit-check-not=scf."]`
  """
  @spec assert_filecheck(MLIR.ir() | binary(), String.t(), keyword()) :: true
  def assert_filecheck(ir, checks, opts \\ []) do
    defaults = [prefix: [], flags: [], generic: false, debug_info: false]
    opts = Options.validate!(opts, defaults, "assert_filecheck")

    text =
      if is_binary(ir),
        do: ir,
        else: MLIR.to_string(ir, Keyword.take(opts, [:generic, :debug_info]))

    prefixes = for prefix <- List.wrap(opts[:prefix]), do: "--check-prefix=#{prefix}"

    case FileCheck.run(text, {:text, checks}, prefixes ++ opts[:flags]) do
      :ok -> true
      {:error, report} -> fail("FileCheck failed\n\n#{report}")
    end
  end

  defp read(text, other, ctx) when is_binary(text) do
    case MLIR.Module.create(text, ctx: ctx, file: @file_name, verify: false) do
      {:ok, module} -> Comparison.like(module, other)
      {:error, found} -> fail("The text does not parse\n\n#{report(found, text)}")
    end
  end

  defp read(%kind{} = ir, _other, _ctx) when kind in [MLIR.Module, MLIR.Operation], do: ir
  defp read(other, _, _), do: raise(ArgumentError, "expected IR or text, got: #{inspect(other)}")

  defp diagnose(source, opts, owner) do
    opts = Options.validate!(opts, [ctx: nil, steps: []], owner)
    ctx = opts[:ctx] || Zirium.Case.__context__()
    pipeline = %Pipeline{steps: Steps.new(opts[:steps], %Pipeline.Setup{}), expect_errors?: true}

    case Pipeline.run(pipeline, source, @file_name, ctx: ctx) do
      %Run{raised: {kind, reason, stacktrace}} -> :erlang.raise(kind, reason, stacktrace)
      run -> run |> Run.without_repeats() |> Run.told()
    end
  end

  defp expectation!({severity, message}), do: expectation!({severity, nil, message})

  defp expectation!({severity, line, message} = expected)
       when severity in [:error, :warning, :note, :remark] and (is_nil(line) or is_integer(line)) and
              (is_binary(message) or is_struct(message, Regex)),
       do: expected

  defp expectation!(other) do
    raise ArgumentError,
          "expected {severity, message} or {severity, line, message}, with a severity of " <>
            ":error, :warning, :note or :remark, got: #{inspect(other)}"
  end

  defp fits?(%Diagnostic{} = found, {severity, line, message}),
    do: found.severity == severity and line in [nil, found.line] and found.message =~ message

  defp describe({severity, line, message}),
    do: "#{if line, do: "line #{line}: "}#{severity}: #{inspect(message)}\n"

  defp or_none(""), do: "none\n"
  defp or_none(text), do: text

  defp report(found, source),
    do: SourceReport.render(SourceReport.detach(found), sources: %{@file_name => source})

  @spec fail(String.t()) :: no_return()
  defp fail(message), do: raise(ExUnit.AssertionError, message: message)
end
