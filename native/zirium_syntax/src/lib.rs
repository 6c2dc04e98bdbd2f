//! MLIR text without MLIR: lexer, lossless tree, registries and formats.
