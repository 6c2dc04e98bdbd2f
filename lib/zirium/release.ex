defmodule Zirium.Release do
  @moduledoc """
  A step for `mix release`, after which the release runs on a machine without MLIR.

      def project do
        [releases: [my_app: [steps: [:assemble, &Zirium.Release.include_mlir/1]]]]
      end

  `docs/installation.md` says what else a release needs.
  """

  alias Zirium.Release.Libraries

  @doc """
  Copies MLIR's and LLVM's libraries, and those that they need, into an assembled release.

  It runs `patchelf` on Linux, and `install_name_tool` on macOS. A Zirium that was installed from a
  bundle has the libraries already, and then this does nothing.
  """
  @spec include_mlir(Mix.Release.t()) :: Mix.Release.t()
  def include_mlir(%{applications: applications, path: path} = release) do
    version = applications[:zirium][:vsn] || Mix.raise("the release does not include :zirium")
    native = Path.join(path, "lib/zirium-#{version}/priv/native")

    if not File.dir?(native),
      do: Mix.raise("Zirium.Release.include_mlir/1 must come after :assemble in the steps")

    Libraries.copy_into(native)
    release
  end
end
