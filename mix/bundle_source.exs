defmodule Zirium.Bundle.Source do
  @moduledoc false
  # Where `ZIRIUM_BUNDLE` says that the bundle is: a path or a URL, then perhaps `#sha256=HEX`.

  alias Zirium.Bundle

  @compile {:no_warn_undefined, [:httpc, :inets, :public_key]}
  @silence_ms 60_000
  @redirects 10

  @type t :: %{kind: :path | :url, place: String.t(), sha256: String.t() | nil}

  @doc "A relative path starts from `base`."
  @spec parse(String.t(), Path.t()) :: {:ok, t()} | {:error, String.t()}
  def parse(setting, base) do
    [place | checksum] = setting |> String.trim() |> String.split("#sha256=", parts: 2)
    sha256 = List.first(Enum.map(checksum, &String.downcase/1))

    cond do
      sha256 != nil and not (sha256 =~ ~r/\A[\da-f]{64}\z/) ->
        {:error, "its checksum must be 64 hexadecimal digits, got: #{inspect(sha256)}"}

      place =~ ~r{\Ahttps?://}i ->
        if sha256,
          do: {:ok, %{kind: :url, place: place, sha256: sha256}},
          else: {:error, "a URL needs a checksum: end it with #sha256= and the archive's SHA-256"}

      place =~ ~r{\A(?!file:)\w+://} ->
        {:error, "a URL must start with https:// or http://"}

      true ->
        path = place |> String.replace_prefix("file://", "") |> Path.expand(base)
        {:ok, %{kind: :path, place: path, sha256: sha256}}
    end
  end

  @doc "Changes whenever the archive does, and is found without reading it."
  @spec identity(t()) :: String.t()
  def identity(%{sha256: nil, place: path}),
    do: inspect({path, :filelib.file_size(path), :filelib.last_modified(path)})

  def identity(%{sha256: sha256}), do: sha256

  @doc "The archive's path. A download is kept in `cache`, for all of the user's projects."
  @spec fetch(t(), Path.t()) :: {:ok, Path.t()} | {:error, String.t()}
  def fetch(%{kind: :path, place: path, sha256: sha256}, _cache) do
    case File.open(path, [:read], fn _file -> verify(path, sha256) end) do
      {:ok, verdict} -> with :ok <- verdict, do: {:ok, path}
      {:error, reason} -> {:error, "#{path} cannot be read: #{:file.format_error(reason)}"}
    end
  end

  def fetch(%{kind: :url, place: url, sha256: sha256}, cache) do
    path = Path.join(cache, "#{sha256}.tar.gz")
    unfinished = "#{path}.#{System.pid()}.part"

    try do
      with false <- File.exists?(path) and verify(path, sha256) == :ok,
           File.mkdir_p!(cache),
           :ok <- download(url, unfinished),
           :ok <- verify(unfinished, sha256) do
        File.rename!(unfinished, path)
        {:ok, path}
      else
        true -> {:ok, path}
        {:error, cause} -> {:error, cause}
      end
    after
      File.rm(unfinished)
    end
  end

  @doc "The setting without what a URL may hold of passwords and tokens."
  @spec describe(String.t()) :: String.t()
  def describe(setting) do
    setting
    |> String.replace(~r/#sha256=.*/s, "")
    |> String.replace(~r{(://)(?:[^/]*@)?([^?]*).*}s, "\\1\\2")
  end

  defp verify(_path, nil), do: :ok

  defp verify(path, expected) do
    case Bundle.sha256(path) do
      ^expected -> :ok
      found -> {:error, "its checksum is #{found}, and not #{expected}"}
    end
  end

  defp download(url, path) do
    Mix.shell().info("Downloading #{describe(url)}")

    Enum.each([:ssl, :inets], &Bundle.start/1)

    # A client of our own, so that the project's keeps its settings.
    {:ok, client} = :inets.start(:httpc, [profile: __MODULE__], :stand_alone)

    try do
      :ok = :httpc.set_options(proxies(), client)
      File.open!(path, [:write, :raw], &get(url, &1, client, @redirects))
    after
      Process.unlink(client)
      :gen_server.stop(client)
    end
  end

  # httpc would follow a redirect with the first address's password and TLS options.
  defp get(url, file, client, redirects) do
    options = [autoredirect: false, connect_timeout: @silence_ms, ssl: tls(URI.parse(url).scheme)]
    request = {to_charlist(url), [{~c"connection", ~c"close"}]}

    case :httpc.request(:get, request, options, [sync: false, stream: :self], client) do
      {:ok, id} ->
        case receive_body(id, file) do
          {:moved, _place} when redirects == 0 -> {:error, "the server redirects without end"}
          {:moved, place} -> get(to_string(URI.merge(url, place)), file, client, redirects - 1)
          outcome -> outcome
        end

      {:error, reason} ->
        failed(reason)
    end
  end

  defp receive_body(id, file) do
    receive do
      {:http, {^id, :stream_start, _headers}} ->
        receive_body(id, file)

      {:http, {^id, :stream, bytes}} ->
        case :file.write(file, bytes) do
          :ok -> receive_body(id, file)
          {:error, reason} -> failed(reason)
        end

      {:http, {^id, :stream_end, _headers}} ->
        :ok

      {:http, {^id, {{_version, status, phrase}, headers, _body}}} ->
        case List.keyfind(headers, ~c"location", 0) do
          {_name, place} when status in 300..399 -> {:moved, to_string(place)}
          _other -> {:error, "the server answered #{status} #{phrase}"}
        end

      {:http, {^id, {:error, reason}}} ->
        failed(reason)
    after
      @silence_ms -> {:error, "the server sent nothing for #{div(@silence_ms, 1000)} seconds"}
    end
  end

  defp failed({:failed_connect, details}), do: details |> List.last() |> elem(2) |> failed()

  defp failed({:tls_alert, {_alert, text}}),
    do: {:error, "the download failed: #{String.trim(to_string(text))}"}

  defp failed(reason) do
    text = is_atom(reason) && to_string(:inet.format_error(reason))
    known? = text && not String.starts_with?(text, "unknown")
    {:error, "the download failed: #{if known?, do: text, else: inspect(reason)}"}
  end

  defp tls("https") do
    [
      verify: :verify_peer,
      cacerts: :public_key.cacerts_get(),
      customize_hostname_check: [match_fun: :public_key.pkix_verify_hostname_match_fun(:https)]
    ]
  rescue
    _error -> Mix.raise("Zirium cannot download a bundle: this system has no CA certificates")
  end

  defp tls(_plain), do: []

  defp proxies do
    direct = for host <- String.split(variable("no_proxy"), [",", " "], trim: true), do: host
    direct = Enum.map(direct, &to_charlist(String.replace_prefix(&1, ".", "*.")))

    for {option, name} <- [proxy: "http_proxy", https_proxy: "https_proxy"],
        %URI{host: host, port: port} when host != nil <- [URI.parse(variable(name))],
        do: {option, {{to_charlist(host), port}, direct}}
  end

  defp variable(name), do: System.get_env(name) || System.get_env(String.upcase(name), "")
end
