defmodule Zirium.DocsTest do
  use ExUnit.Case

  @moduletag timeout: 300_000

  # These pages take a plugin that has been built.
  setup context do
    if context[:page] == "plugins", do: Zirium.TestPlugins.gauge()
    if context[:page] == "safety", do: Zirium.TestPlugins.faulty()
    # A page may register a pass for the whole VM, which later tests would find.
    on_exit(fn -> :persistent_term.erase(Beaver.MLIR.Pass.Named) end)
  end

  for page <- ~w(README.md examples/stablehlo/README.md) ++ Path.wildcard("docs/**/*.md") do
    @tag page: Path.basename(page, ".md")
    test "the examples of #{page} run" do
      if File.read!(unquote(page)) =~ ~r/^  use Zirium.Case/m,
        do: run_with_its_tests(unquote(page)),
        else: Zirium.DocPage.run(unquote(page))
    end
  end

  test "the excerpts in CONTRIBUTING.md are in their files" do
    page = File.read!("CONTRIBUTING.md")
    excerpts = Regex.scan(~r/^ *`([\w\/.]+)`\n *```\w+\n(.*?)```/ms, page)
    assert length(excerpts) == length(Regex.scan(~r/^ +```\w+/m, page))
    squeeze = &Enum.join(String.split(&1), " ")

    for [_, path, code] <- excerpts do
      assert String.contains?(squeeze.(File.read!(path)), squeeze.(code)), "#{path} lacks #{code}"
    end
  end

  # A suite that is running takes no further tests, so the page gets a suite of its own.
  defp run_with_its_tests(page) do
    script = "ExUnit.start(); Zirium.DocPage.run(#{inspect(page)})"
    arguments = ["-pa", Application.app_dir(:zirium, "ebin"), "-e", script]
    {output, status} = System.cmd("elixir", arguments, stderr_to_stdout: true)
    assert status == 0 and output =~ ~r/[1-9]\d* tests?, 0 failures/, output
  end

  describe "a page" do
    @describetag :tmp_dir

    defp run_page(%{tmp_dir: dir}, text) do
      File.write!(Path.join(dir, "page.md"), text)
      Zirium.DocPage.run(Path.join(dir, "page.md"))
    end

    test "carries variables and aliases on, and skips what is marked", context do
      page = """
      ```elixir
      alias String, as: Text
      word = "a"
      ```
      <!-- not run -->
      ```elixir
      raise "skipped"
      ```
      ```sh
      exit 1
      ```
      ```elixir
      word = Text.upcase(word)
      #=> "A"
      IO.puts(word)
      ```
      ```output
      A
      ```
      """

      assert run_page(context, page) == [word: "A"]
    end

    test "fails when it shows a wrong result or output", context do
      for page <- [
            "```elixir\n1 + 1\n#=> 3\n```\n",
            "```elixir\nIO.puts(1)\n```\n```output\n2\n```\n"
          ] do
        assert_raise ExUnit.AssertionError, ~r/page.md:\d/, fn -> run_page(context, page) end
      end
    end
  end
end
