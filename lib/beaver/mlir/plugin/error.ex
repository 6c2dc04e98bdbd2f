defmodule Beaver.MLIR.Plugin.Error do
  @moduledoc """
  Why a plugin was not loaded.

  | `reason` | |
  |---|---|
  | `:not_found` | There is no such file. `tried` lists the places |
  | `:not_a_plugin` | It is no shared library, is truncated, or lacks this kind's entry point |
  | `:api_version` | It was built for another version of MLIR's plugin API |
  | `:unresolved_symbols` | It needs a symbol or a library that is not there |
  | `:namespace_taken` | The context has another dialect of that name, or the VM another pass |
  | `:changed` | The file is no longer the one that this VM loaded from that path |

  `plugin` is the name or path that was asked for, and `path` the file, if one was found.
  """

  defexception [:reason, :message, :plugin, :path, tried: []]

  @type reason ::
          :not_found
          | :not_a_plugin
          | :api_version
          | :unresolved_symbols
          | :namespace_taken
          | :changed

  @type t :: %__MODULE__{
          reason: reason(),
          message: String.t(),
          plugin: String.t(),
          path: Path.t() | nil,
          tried: [Path.t()]
        }
end
