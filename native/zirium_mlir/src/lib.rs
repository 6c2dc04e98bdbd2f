//! MLIR without the BEAM.
