defmodule Zirium.NotebooksTest do
  # Each notebook gets a VM without a Mix project, as in Livebook, so that `Mix.install` runs too.
  use ExUnit.Case, async: true

  @moduletag timeout: 900_000

  for notebook <- Path.wildcard("notebooks/*.livemd") do
    test "the cells of #{notebook} run" do
      path = Path.expand(unquote(notebook))
      assert File.read!(path) =~ ~r/\A# .*\n\n```elixir\nMix.install\(/

      script = "ExUnit.start(autorun: false); Zirium.DocPage.run(hd(System.argv()))"
      unset = for name <- ~w(MIX_ENV MIX_BUILD_ROOT MIX_BUILD_PATH), do: {name, nil}

      {output, status} =
        System.cmd(
          "elixir",
          ["-r", Path.expand("test/support/doc_page.ex"), "-e", script, "--", path],
          cd: System.tmp_dir!(),
          env: [{"MIX_INSTALL_DIR", Path.expand("_build/notebooks")} | unset],
          stderr_to_stdout: true
        )

      assert status == 0, output
      refute output =~ ~r/\.livemd:\d+/, "the notebook has warnings:\n#{output}"
    end
  end
end
