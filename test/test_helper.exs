# scripts/test runs the conversion tests a second time, with drivers that stay on their workers.
if System.get_env("ZIRIUM_RELAY") == "false", do: Application.put_env(:zirium, :relay, false)

ExUnit.start(assert_receive_timeout: 10_000)

ExUnit.after_suite(fn _results ->
  if Application.get_env(:zirium, :relay) == false and Zirium.Runtime.Native.relay_census() > 0,
    do: raise("a driver ran in a fiber, although `relay` is false")
end)
