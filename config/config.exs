import Config

# This file applies only inside this repository. Every `:zirium` setting has a default in the
# code, so that a project that depends on Zirium needs none.
config :logger, level: :info
