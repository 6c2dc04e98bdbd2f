//! The BEAM's edge: `terms`, then `session`, `bridge` and `natives`, each using those before it.

mod bridge;
mod natives;
mod session;
mod terms;

rustler::init!("Elixir.Zirium.Runtime.Nif");
