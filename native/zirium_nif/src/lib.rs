//! The BEAM's edge: terms, handles, the worker pool and the callback bridge.
