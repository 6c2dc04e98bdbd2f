defmodule Mix.Zirium.OutDir.FingerprintTest do
  use ExUnit.Case

  alias Mix.Zirium.OutDir.Fingerprint
  alias Zirium.Pipeline.Opt

  defmodule Spelt do
    use Beaver.Slang, name: "spelt"
    defop mark(), attributes: [n: integer()], format: "custom<Count>($n) attr-dict"

    def parse_count(text), do: with({n, rest} <- Integer.parse(text), do: {:ok, [n], rest})
    def print_count(n), do: to_string(n)
  end

  test "a dialect's custom directives count as its callbacks" do
    {:ok, opt} = Opt.new(Opt.Arguments.parse!(["--dialect", inspect(Spelt)]))
    assert Fingerprint.of_setup(opt) == {:unversioned, ["the callbacks of #{inspect(Spelt)}"]}
  end
end
