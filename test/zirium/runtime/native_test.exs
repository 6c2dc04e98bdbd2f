defmodule Zirium.Runtime.NativeTest do
  use ExUnit.Case, async: true

  alias Zirium.Runtime.{Native, Nif}

  # The VM itself refuses a library that has a function without a stub.
  test "every stub has a native function" do
    assert Native.__natives__() -- Nif.module_info(:nifs) == []
  end
end
