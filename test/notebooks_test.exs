defmodule Zirium.NotebooksTest do
  # They get a VM without a Mix project, as in Livebook, so that `Mix.install` runs too.
  use ExUnit.Case, async: true

  # The installation is new each time, because Elixir 1.19 downloads Hex when it reuses one.
  @tag :tmp_dir
  @tag timeout: 900_000
  test "the cells of every notebook run", %{tmp_dir: dir} do
    assert [_, _ | _] = notebooks = Enum.map(Path.wildcard("notebooks/*.livemd"), &Path.expand/1)
    for path <- notebooks, do: assert(File.read!(path) =~ ~r/\A# .*\n\n```elixir\nMix.install\(/)

    script = "ExUnit.start(autorun: false); Enum.each(System.argv(), &Zirium.DocPage.run/1)"
    arguments = ["-r", Path.expand("test/support/doc_page.ex"), "-e", script, "--" | notebooks]
    unset = for name <- ~w(MIX_ENV MIX_BUILD_ROOT MIX_BUILD_PATH), do: {name, nil}
    env = [{"MIX_INSTALL_DIR", dir} | unset]

    {output, status} = System.cmd("elixir", arguments, cd: dir, env: env, stderr_to_stdout: true)
    assert status == 0, output
    refute output =~ ~r/\.livemd:\d+/, "a notebook has warnings:\n#{output}"
  end
end
