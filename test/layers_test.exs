defmodule Zirium.LayersTest do
  # `scripts/lint layers` checks the project itself. This shows on small ones that it can fail.
  use ExUnit.Case, async: true

  import Zirium.TaskHelpers

  @moduletag :tmp_dir
  @moduletag timeout: 300_000

  @sound %{
    "zirium/runtime/base.ex" => "defmodule Base0 do def f, do: 1 end",
    "beaver/middle.ex" => "defmodule Middle do defstruct [:a]; def f, do: Base0.f() end",
    "zirium/pipeline.ex" => "defmodule Upper do defmacro m, do: 1; def f, do: Middle.f() end",
    "mix/tool.ex" => "defmodule Tool do def f, do: {Upper.f(), %Middle{}} end"
  }

  defp check(dir, files) do
    project = "use Mix.Project; def project, do: [app: :sample, version: \"1.0.0\"]"
    put(dir, "mix.exs", "defmodule Sample.MixProject do #{project} end")
    for {name, code} <- files, do: put(dir, "lib/#{name}", code)
    script = ~S(mix compile >/dev/null && mix xref graph --format plain | elixir "$0")
    words = ["sh", "-c", script, Path.expand("scripts/layers.exs")]
    {status, "", errors} = command(dir, words, "", cd: dir)
    {status, errors |> String.split("\n", trim: true) |> Enum.drop(-1) |> Enum.sort()}
  end

  test "dependencies on earlier layers pass", %{tmp_dir: dir} do
    assert check(dir, @sound) == {0, []}
  end

  test "a call, a struct or a macro of a later layer fails, as does a loose file", %{tmp_dir: dir} do
    unsound = %{
      "zirium/runtime/base.ex" => "defmodule Base0 do def f, do: Tool.f() end",
      "zirium/runtime/shape.ex" => "defmodule Shape do def f, do: %Middle{} end",
      "zirium/document.ex" => "defmodule Text do require Upper; def f, do: Upper.m() end",
      "zirium/loose.ex" => "defmodule Loose do end"
    }

    assert check(dir, Map.merge(@sound, unsound)) ==
             {1,
              [
                "lib/zirium/document.ex (text) depends on lib/zirium/pipeline.ex (pipeline)",
                "lib/zirium/loose.ex is in no layer",
                "lib/zirium/runtime/base.ex (runtime) depends on lib/mix/tool.ex (tools)",
                "lib/zirium/runtime/shape.ex (runtime) depends on lib/beaver/middle.ex (beaver)"
              ]}
  end

  test "a graph that cannot be read fails", %{tmp_dir: dir} do
    assert {1, "", "the graph has no" <> _} = command(dir, ~w(elixir scripts/layers.exs), "oops")
  end
end
