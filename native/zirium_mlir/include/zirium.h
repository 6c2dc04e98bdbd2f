// Everything that crosses between Rust and the C++ shim, which forwards what
// MLIR's C API lacks. The C++ is compiled against this file and the Rust
// bindings are generated from it, so neither side can disagree with it.
//
// A change within a section, which starts with three dashes, recompiles only
// the files that use that section.
#pragma once

#include "mlir-c/Diagnostics.h"
#include "mlir-c/ExecutionEngine.h"
#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"
#include "mlir-c/Rewrite.h"

#ifdef __cplusplus
extern "C" {
#endif

// A pointer to something of MLIR's that mlir-c has no type for.
#define ZIRIUM_HANDLE(Name)                                                    \
  typedef struct {                                                             \
    void *ptr;                                                                 \
  } Name

// Items that are lent for a call, or that live as long as their owner.
#define ZIRIUM_LIST(Item, List)                                                \
  typedef struct {                                                             \
    const Item *items;                                                         \
    size_t count;                                                              \
  } List

// A list, and a way to append such lists to one that the caller owns.
#define ZIRIUM_SINK(Item, List, Sink)                                          \
  ZIRIUM_LIST(Item, List);                                                     \
  typedef struct {                                                             \
    void *list;                                                                \
    void (*extend)(void *list, List more);                                     \
  } Sink

// A Rust closure with its result and its arguments. Whoever is given one owns
// it.
#define ZIRIUM_CALLBACK(Name, Result, ...)                                     \
  typedef struct {                                                             \
    void *data;                                                                \
    Result (*call)(void *data, ##__VA_ARGS__);                                 \
    void (*drop)(void *data);                                                  \
  } Name

ZIRIUM_HANDLE(ZiriumOpName); // OperationName

ZIRIUM_LIST(int32_t, ZiriumInts);
ZIRIUM_LIST(size_t, ZiriumSizes);
ZIRIUM_LIST(MlirBlock, ZiriumBlocks);
ZIRIUM_SINK(char, ZiriumBytes, ZiriumByteSink);
ZIRIUM_SINK(uint64_t, ZiriumWords, ZiriumWordSink);
ZIRIUM_SINK(MlirStringRef, ZiriumStrings, ZiriumStringSink);
ZIRIUM_SINK(MlirOperation, ZiriumOps, ZiriumOpSink);
ZIRIUM_SINK(MlirRegion, ZiriumRegions, ZiriumRegionSink);
ZIRIUM_SINK(MlirValue, ZiriumValues, ZiriumValueSink);
ZIRIUM_SINK(MlirType, ZiriumTypes, ZiriumTypeSink);
ZIRIUM_SINK(MlirAttribute, ZiriumAttributes, ZiriumAttributeSink);
ZIRIUM_SINK(MlirNamedAttribute, ZiriumNamedAttributes,
            ZiriumNamedAttributeSink);
ZIRIUM_SINK(ZiriumOpName, ZiriumOpNames, ZiriumOpNameSink);
/// A Rust value that the shim keeps, and hands back.
typedef struct {
  void *data;
  void (*drop)(void *data);
} ZiriumModel;

ZIRIUM_CALLBACK(ZiriumOpTest, bool, MlirOperation);

// --- Contexts, ops, blocks and regions (ir.cpp)

typedef enum ZiriumQuality {
  ZiriumQualityRegistration,
  ZiriumQualityTerminator,
  ZiriumQualityNoTerminator,
  ZiriumQualityIsolation,
  ZiriumQualitySymbolTable,
  ZiriumQualityZeroOperands,
  ZiriumQualityConstantLike,
  ZiriumQualityTypeInference,
  ZiriumQualityReturnLike,
  ZiriumQualityCommutative,
  ZiriumQualityUniformity,
} ZiriumQuality;

typedef struct {
  ZiriumOpName name;
  MlirLocation location;
  ZiriumValues operands;
  ZiriumTypes results;
  ZiriumNamedAttributes attributes;
  ZiriumBlocks successors;
  size_t regions;
} ZiriumOpParts;

void zirium_context_dialects(MlirContext context, ZiriumStringSink names);
bool zirium_context_has_loaded(MlirContext context, MlirStringRef dialect);
bool zirium_context_allows_unknown_ops(MlirContext context, MlirStringRef name);
void zirium_context_op_names(MlirContext context, ZiriumOpNameSink names);
ZiriumOpName zirium_context_registered_op(MlirContext context,
                                          MlirStringRef name);
ZiriumOpName zirium_context_any_op(MlirContext context, MlirStringRef name);
MlirIdentifier zirium_op_name_identifier(ZiriumOpName name);
bool zirium_op_name_has(ZiriumOpName name, ZiriumQuality quality);
ZiriumOpName zirium_op_name(MlirOperation op);
/// Makes no check, and gives the op empty regions.
MlirOperation zirium_op_create(const ZiriumOpParts *parts);
bool zirium_op_infer_types(MlirOperation op, ZiriumTypeSink types);
bool zirium_op_verify_own_invariants(MlirOperation op);
bool zirium_op_verify_region_invariants(MlirOperation op);
void zirium_op_attributes(MlirOperation op,
                          ZiriumNamedAttributeSink attributes);
MlirAttribute zirium_op_attribute(MlirOperation op, MlirIdentifier name);
void zirium_op_set_attribute(MlirOperation op, MlirIdentifier name,
                             MlirAttribute value);
void zirium_op_remove_attribute(MlirOperation op, MlirIdentifier name);
MlirOpOperand zirium_op_use(MlirOperation op, size_t index);
MlirOperation zirium_op_outermost(MlirOperation op);
MlirOperation zirium_op_previous(MlirOperation op);
MlirOperation zirium_op_next(MlirOperation op);
void zirium_op_drop_operand(MlirOperation op, size_t index);
void zirium_op_drop_successor(MlirOperation op, size_t index);
void zirium_op_drop_references(MlirOperation op);
/// Each list holds an original, then what stands for it, and so on.
MlirOperation zirium_op_clone(MlirOperation op, ZiriumValues values,
                              ZiriumBlocks blocks, bool withRegions);
MlirOperation zirium_block_last_op(MlirBlock block);
MlirBlock zirium_block_next(MlirBlock block);
void zirium_block_users(MlirBlock block, ZiriumOpSink users);
void zirium_block_drop_references(MlirBlock block);
MlirOperation zirium_region_parent(MlirRegion region);
void zirium_region_drop_references(MlirRegion region);
void zirium_region_clone_into(MlirRegion region, MlirRegion target);
void zirium_emit(MlirLocation location, MlirDiagnosticSeverity severity,
                 MlirStringRef message);

// --- Builtin attributes (builtin.cpp)

MlirAttribute zirium_integer_attr(MlirType type, uint32_t width,
                                  ZiriumWords words);
void zirium_integer_attr_words(MlirAttribute attribute, ZiriumWordSink words);
MlirAttribute zirium_dense_array(MlirType element, int64_t count,
                                 ZiriumBytes bytes);
MlirType zirium_dense_array_parts(MlirAttribute attribute, ZiriumBytes *bytes);
bool zirium_dense_elements_bytes(MlirAttribute attribute, ZiriumByteSink bytes);
/// False unless it is a `dense_resource` that has its data.
bool zirium_dense_resource_bytes(MlirAttribute attribute, ZiriumByteSink bytes);
void zirium_dense_elements_values(MlirAttribute elements, size_t count,
                                  ZiriumAttributeSink values);
MlirType zirium_attribute_type(MlirAttribute attribute);

// --- Parsing (parse.cpp)

/// Reads a copy of the source, at an address that is a multiple of `alignment`.
/// If it has external resources, `resources` gets an empty module with them.
bool zirium_parse_into(MlirContext context, MlirStringRef source,
                       size_t alignment, MlirStringRef name, MlirBlock block,
                       ZiriumByteSink resources);

// --- Printing (print.cpp)

typedef struct {
  bool generic, debug_info, local_scope, skip_regions;
  /// Custom printers trust their ops, so MLIR verifies first unless this is
  /// set.
  bool assume_verified;
} ZiriumPrintOptions;

MlirAsmState zirium_printer_create(MlirOperation scope,
                                   ZiriumPrintOptions options);
/// From now on it prints the generic form, with the names that it has chosen.
void zirium_printer_turn_generic(MlirAsmState state);
void zirium_op_print(MlirOperation op, MlirAsmState state, ZiriumByteSink text);
/// `resources` is text with external resources. False if it cannot be read.
bool zirium_op_print_with_resources(MlirOperation op,
                                    ZiriumPrintOptions options,
                                    MlirStringRef resources,
                                    ZiriumByteSink text);
void zirium_block_print(MlirBlock block, MlirAsmState state,
                        ZiriumByteSink text);
void zirium_value_print(MlirValue value, ZiriumPrintOptions options,
                        ZiriumByteSink text);
uint32_t zirium_crc32(uint32_t soFar, MlirStringRef bytes);
/// A negative version asks for the newest, and no producer for MLIR's own.
bool zirium_op_write_bytecode(MlirOperation op, int64_t version,
                              MlirStringRef producer, MlirStringRef resources,
                              ZiriumByteSink out);

// --- Documents (text.cpp)

/// No dialect of this name may be loaded.
void zirium_load_opaque_dialect(MlirContext context, MlirStringRef name);

// --- Dominance (dominance.cpp)

ZIRIUM_HANDLE(ZiriumDominance); // DominanceInfo and PostDominanceInfo

ZiriumDominance zirium_dominance_create(void);
void zirium_dominance_destroy(ZiriumDominance known);
bool zirium_op_dominates(ZiriumDominance known, MlirOperation first,
                         MlirOperation second, bool post);
bool zirium_block_dominates(ZiriumDominance known, MlirBlock first,
                            MlirBlock second, bool post);
bool zirium_value_dominates(ZiriumDominance known, MlirValue value,
                            MlirOperation op);
bool zirium_block_is_reachable(ZiriumDominance known, MlirBlock block);
MlirBlock zirium_common_dominator(ZiriumDominance known, MlirBlock first,
                                  MlirBlock second);

// --- Single parts of ops and attributes (parts.cpp)

/// Null if the op has none.
MlirAttribute zirium_op_properties(MlirOperation op);
MlirAttribute zirium_op_discardable_attributes(MlirOperation op);
bool zirium_op_name_commutes(ZiriumOpName name);
bool zirium_op_name_infers_shapes(ZiriumOpName name);
MlirAttribute zirium_dense_element(MlirAttribute elements, size_t index);

// --- What a driver erases (erasures.cpp)

// One of the two is null.
ZIRIUM_CALLBACK(ZiriumErased, void, MlirOperation, MlirBlock);

bool zirium_rewrite_greedily(MlirOperation root,
                             MlirFrozenRewritePatternSet patterns,
                             MlirGreedyRewriteDriverConfig config,
                             ZiriumErased erased);

// --- Snapshots (snapshot.cpp)

/// What an op holds that is not IR.
typedef struct {
  ZiriumOpName name;
  MlirLocation location;
  MlirAttribute attributes;
  void *properties;
} ZiriumHusk;

ZiriumHusk zirium_husk_take(MlirOperation op);
void zirium_husk_free(ZiriumHusk husk);
void zirium_husk_apply(ZiriumHusk husk, MlirOperation op);

// --- Rewriters. A null `before` stands for the end (rewriter.cpp)

void zirium_rewriter_insert_op(MlirRewriterBase rewriter, MlirOperation op,
                               MlirBlock block, MlirOperation before);
void zirium_rewriter_move_op(MlirRewriterBase rewriter, MlirOperation op,
                             MlirBlock block, MlirOperation before);
void zirium_rewriter_announce_op(MlirRewriterBase rewriter, MlirOperation op);
void zirium_rewriter_announce_block(MlirRewriterBase rewriter, MlirBlock block);
void zirium_region_link_block(MlirRegion region, MlirBlock block,
                              MlirBlock before);
void zirium_rewriter_move_block(MlirRewriterBase rewriter, MlirBlock block,
                                MlirRegion region, MlirBlock before);
void zirium_rewriter_inline_block(MlirRewriterBase rewriter, MlirBlock source,
                                  MlirBlock block, MlirOperation before,
                                  ZiriumValues arguments);

// --- An op's custom syntax. A parser step that fails has reported why
// (op_syntax.cpp)

// Operands, successors and regions need the parser or the printer of an op.
ZIRIUM_HANDLE(ZiriumParser);   // AsmParser
ZIRIUM_HANDLE(ZiriumParsedOp); // OperationState
ZIRIUM_HANDLE(ZiriumPrinter);  // AsmPrinter

/// A name such as `%0#1`, before it is resolved.
typedef struct {
  const char *place;
  MlirStringRef name;
  unsigned number;
} ZiriumOperand;
ZIRIUM_LIST(ZiriumOperand, ZiriumOperands);

typedef struct {
  ZiriumOperand name;
  MlirType ty;
  MlirLocation location;
} ZiriumArgument;
ZIRIUM_LIST(ZiriumArgument, ZiriumArguments);

MlirStringRef zirium_parser_window(ZiriumParser parser, size_t limit);
size_t zirium_parser_offset(ZiriumParser parser);
size_t zirium_parser_result_count(ZiriumParser parser);
void zirium_parser_error_at(ZiriumParser parser, size_t offset,
                            MlirStringRef message);
bool zirium_parser_token(ZiriumParser parser, MlirStringRef token);
/// The `x` of `4xf32`, which is part of the next token.
bool zirium_parser_cross(ZiriumParser parser);
/// Steps over a number without a sign, or a string.
bool zirium_parser_skip_literal(ZiriumParser parser);
bool zirium_parser_operand(ZiriumParser parser, bool isUse, ZiriumOperand *out);
MlirType zirium_parser_type(ZiriumParser parser);
MlirType zirium_parser_type_apart(ZiriumParser parser, MlirStringRef text);
MlirAttribute zirium_parser_attribute_apart(ZiriumParser parser,
                                            MlirStringRef text);
MlirAttribute zirium_parser_attribute(ZiriumParser parser, MlirType type);
MlirAttribute zirium_parser_symbol_name(ZiriumParser parser);
bool zirium_parser_dictionary(ZiriumParser parser,
                              ZiriumNamedAttributeSink out);
MlirLocation zirium_parser_location(ZiriumParser parser);
MlirBlock zirium_parser_successor(ZiriumParser parser);
bool zirium_parser_region(ZiriumParser parser, MlirRegion region,
                          ZiriumArguments arguments, bool isIsolated);
ZiriumOpName zirium_parsed_op_name(ZiriumParsedOp op);
MlirLocation zirium_parsed_op_location(ZiriumParsedOp op);
MlirRegion zirium_parsed_op_add_region(ZiriumParsedOp state);
bool zirium_parser_finish(ZiriumParser parser, ZiriumParsedOp op,
                          ZiriumOperands operands, ZiriumTypes operandTypes,
                          ZiriumTypes results, ZiriumNamedAttributes attributes,
                          ZiriumBlocks successors);
void zirium_printer_text(ZiriumPrinter printer, MlirStringRef text);
void zirium_printer_operand(ZiriumPrinter printer, MlirValue value);
void zirium_printer_type(ZiriumPrinter printer, MlirType type);
void zirium_printer_attribute(ZiriumPrinter printer, MlirAttribute attribute,
                              bool withType);
/// False, with nothing printed, if the attribute has no alias.
bool zirium_printer_alias(ZiriumPrinter printer, MlirAttribute attribute);
void zirium_printer_symbol_name(ZiriumPrinter printer, MlirStringRef name);
void zirium_printer_dictionary(ZiriumPrinter printer,
                               ZiriumNamedAttributes entries);
void zirium_printer_successor(ZiriumPrinter printer, MlirBlock block);
void zirium_printer_argument(ZiriumPrinter printer, MlirValue argument);
void zirium_printer_share_names(ZiriumPrinter printer, MlirRegion region,
                                MlirBlock source);
void zirium_printer_region(ZiriumPrinter printer, MlirRegion region,
                           bool withArguments, bool withTerminator);

// --- Run-time dialects, and their types and attributes (dialect.cpp)

ZIRIUM_HANDLE(ZiriumDraft);
ZIRIUM_HANDLE(ZiriumElement); // DynamicTypeDefinition or DynamicAttrDefinition

/// A type or an attribute. The other is null.
typedef struct {
  MlirType ty;
  MlirAttribute attribute;
} ZiriumInstance;

// Reads the next `length` bytes. `given` is the type after an attribute, or
// null.
ZIRIUM_CALLBACK(ZiriumParseElement, ZiriumInstance, ZiriumParser, size_t length,
                bool isType, MlirType given);
ZIRIUM_CALLBACK(ZiriumPrintElement, void, ZiriumInstance, ZiriumPrinter);
ZIRIUM_CALLBACK(ZiriumAlias, void, ZiriumInstance, ZiriumByteSink name);
ZIRIUM_CALLBACK(ZiriumMakeConstant, MlirOperation, MlirAttribute, MlirType,
                MlirLocation);
ZIRIUM_CALLBACK(ZiriumAddPatterns, void, MlirRewritePatternSet);

typedef struct {
  ZiriumModel model;
  ZiriumParseElement parse;
  ZiriumPrintElement print;
  ZiriumAlias alias;
  ZiriumMakeConstant materialize;
  ZiriumAddPatterns add_patterns;
} ZiriumDialectHooks;

/// The context does not know a draft until it is registered.
ZiriumDraft zirium_dialect_draft(MlirContext context, MlirStringRef name);
void zirium_dialect_discard(ZiriumDraft draft);
ZiriumElement zirium_dialect_draft_element(ZiriumDraft draft,
                                           MlirStringRef name, bool isType);
void zirium_dialect_register(ZiriumDraft draft, ZiriumDialectHooks hooks);
const void *zirium_dialect_model(MlirContext context, MlirStringRef name);
MlirTypeID zirium_element_id(ZiriumElement definition, bool isType);
/// The type must be registered.
void zirium_element_allow_in_memref(ZiriumElement type);
void zirium_element_allow_in_vector(ZiriumElement type);
/// The attribute must be registered, and its last parameter always a type.
void zirium_element_make_typed(ZiriumElement attribute);
/// Null unless the type has no parameters.
MlirType zirium_sole_type(MlirContext context, MlirTypeID id);
MlirType zirium_element_type(ZiriumElement definition,
                             ZiriumAttributes parameters);
MlirAttribute zirium_element_attribute(ZiriumElement definition,
                                       ZiriumAttributes parameters);
ZiriumAttributes zirium_element_type_parameters(MlirType type);
ZiriumAttributes zirium_element_attribute_parameters(MlirAttribute attribute);
MlirTypeID zirium_base_id(MlirContext context, MlirStringRef name, bool isType);
bool zirium_attribute_holds_opaque(MlirAttribute attribute);
ZiriumAttributes zirium_array_items(MlirAttribute array);
ZiriumInts zirium_dense_i32_items(MlirAttribute array);
bool zirium_types_are_compatible(MlirType left, MlirType right);

// --- Run-time ops (op_model.cpp)

ZIRIUM_HANDLE(ZiriumSymbolTables); // SymbolTableCollection

typedef enum ZiriumTrait {
  ZiriumTraitTerminator,
  ZiriumTraitIsolatedFromAbove,
  ZiriumTraitNoTerminator,
  ZiriumTraitPure,
  ZiriumTraitRecursivelyPure,
  ZiriumTraitCommutative,
  ZiriumTraitSameOperandsAndResultType,
  ZiriumTraitSingleBlock,
  ZiriumTraitConstantLike,
  ZiriumTraitReturnLike,
  ZiriumTraitSymbol,
  ZiriumTraitSymbolTable,
  ZiriumTraitGraphRegion,
  ZiriumTraitZeroResults,
  ZiriumTraitVariadicResults,
  ZiriumTraitRecursiveMemoryEffects,
  ZiriumTraitAutomaticAllocationScope,
  ZiriumTraitAffineScope,
  ZiriumTraitElementwise,
  ZiriumTraitInvolution,
  ZiriumTraitIdempotent,
  ZiriumTraitSameShape,
  ZiriumTraitSameElementType,
  ZiriumTraitSameVariadicOperandSize,
  ZiriumTraitSameVariadicResultSize,
} ZiriumTrait;

ZIRIUM_LIST(ZiriumTrait, ZiriumTraits);

/// One of the two is null.
typedef struct {
  MlirAttribute attribute;
  MlirValue value;
} ZiriumFolded;
ZIRIUM_SINK(ZiriumFolded, ZiriumFoldeds, ZiriumFoldedSink);

/// The types of an op's operands, and then of its results.
typedef struct {
  size_t operands, results;
  MlirType all[12];
} ZiriumPlainTypes;

ZIRIUM_CALLBACK(ZiriumFold, void, MlirOperation, ZiriumAttributes constants,
                ZiriumFoldedSink);
ZIRIUM_CALLBACK(ZiriumParseOp, bool, ZiriumParser, ZiriumParsedOp);
ZIRIUM_CALLBACK(ZiriumPrintOp, bool, MlirOperation, ZiriumPrinter,
                MlirStringRef defaultDialect);
ZIRIUM_CALLBACK(ZiriumAddDefaults, void, ZiriumNamedAttributeSink);
ZIRIUM_CALLBACK(ZiriumNotice, void);
ZIRIUM_CALLBACK(ZiriumAcceptProperties, bool, MlirAttribute,
                ZiriumByteSink message);

typedef struct {
  ZiriumModel model;
  ZiriumOpTest verify, verify_regions;
  ZiriumFold fold;
  ZiriumParseOp parse;
  ZiriumPrintOp print;
  ZiriumAddDefaults add_defaults;
  ZiriumNotice no_properties_follow;
  ZiriumAcceptProperties accept_properties;
} ZiriumOpHooks;

void zirium_op_model_register(MlirContext context, MlirStringRef dialect,
                              MlirStringRef name, ZiriumStrings attributes,
                              ZiriumTraits traits, bool readsProperties,
                              ZiriumOpHooks hooks);
const void *zirium_op_model(ZiriumOpName name);
/// False if the types do not fit, or the op has regions or successors.
bool zirium_op_plain_types(MlirOperation op, ZiriumPlainTypes *types);
void zirium_op_emit_error(MlirOperation op, MlirStringRef message);
void zirium_parser_emit_error(ZiriumParser parser, MlirStringRef message);
/// True also if upstream has no verifier for the trait that we can call.
bool zirium_op_verify_trait(MlirOperation op, ZiriumTrait trait);
MlirOperation zirium_symbol_tables_find(ZiriumSymbolTables tables,
                                        MlirOperation from,
                                        MlirAttribute symbol);
void zirium_op_branching_regions(MlirOperation root, ZiriumRegionSink found);
void zirium_op_find(MlirOperation root, ZiriumOpNames names,
                    ZiriumOpSink found);

// --- Op interfaces (interfaces.cpp)

ZIRIUM_HANDLE(ZiriumTransformState);
ZIRIUM_HANDLE(ZiriumTransformResults);

typedef enum ZiriumInterface {
  ZiriumInterfaceMemoryEffects,
  ZiriumInterfaceConditionallySpeculatable,
  ZiriumInterfaceTransformOp,
  ZiriumInterfacePatternDescriptor,
  ZiriumInterfaceSymbol,
  ZiriumInterfaceSymbolUser,
  ZiriumInterfaceCall,
  ZiriumInterfaceCallable,
  ZiriumInterfaceFunction,
  ZiriumInterfaceBranch,
  ZiriumInterfaceRegionBranch,
  ZiriumInterfaceRegionTerminator,
  ZiriumInterfaceLoop,
  ZiriumInterfaceIntRange,
  ZiriumInterfaceAllocation,
  ZiriumInterfaceMemoryAccess,
  ZiriumInterfaceDestinationStyle,
  ZiriumInterfaceBufferizable,
} ZiriumInterface;

typedef enum ZiriumEffectKind {
  ZiriumEffectKindAllocate,
  ZiriumEffectKindFree,
  ZiriumEffectKindRead,
  ZiriumEffectKindWrite,
} ZiriumEffectKind;

typedef enum ZiriumResource {
  ZiriumResourceDefault,
  ZiriumResourceAutomaticAllocationScope,
  ZiriumResourceTransformMapping,
  ZiriumResourcePayloadIr,
} ZiriumResource;

typedef enum ZiriumSpeculatability {
  ZiriumSpeculatabilityNever,
  ZiriumSpeculatabilityAlways,
  ZiriumSpeculatabilityRecursively,
} ZiriumSpeculatability;

typedef enum ZiriumOutcome {
  ZiriumOutcomeDefinite,
  ZiriumOutcomeSilenceable,
  ZiriumOutcomeSuccess,
} ZiriumOutcome;

typedef enum ZiriumHandleKind {
  ZiriumHandleKindNone,
  ZiriumHandleKindOps,
  ZiriumHandleKindValues,
  ZiriumHandleKindParams,
} ZiriumHandleKind;

/// At most one of `operand`, `value` and `symbol` is not null.
typedef struct {
  ZiriumEffectKind kind;
  ZiriumResource resource;
  bool on_full_region;
  int32_t stage;
  MlirOpOperand operand;
  MlirValue value;
  MlirAttribute symbol, parameters;
} ZiriumEffect;
ZIRIUM_SINK(ZiriumEffect, ZiriumEffects, ZiriumEffectSink);

ZIRIUM_CALLBACK(ZiriumListEffects, void, MlirOperation, ZiriumEffectSink);
ZIRIUM_CALLBACK(ZiriumSpeculate, ZiriumSpeculatability, MlirOperation);
ZIRIUM_CALLBACK(ZiriumApplyTransform, ZiriumOutcome, MlirOperation,
                MlirRewriterBase, ZiriumTransformResults, ZiriumTransformState);
ZIRIUM_CALLBACK(ZiriumPopulate, void, MlirOperation, MlirRewritePatternSet,
                ZiriumTransformState nullable);
ZIRIUM_CALLBACK(ZiriumOnContext, void, MlirContext);

/// What an op that is not ours keeps for its interfaces, or null.
const void *zirium_op_name_kept(ZiriumOpName name);
void zirium_op_name_keep(ZiriumOpName name, ZiriumModel kept);

// An interface's callbacks serve all ops, so only the first that are given
// count.
void zirium_attach_memory_effects(ZiriumOpName name, ZiriumListEffects query);
void zirium_attach_speculatability(ZiriumOpName name, ZiriumSpeculate query);
ZiriumSpeculatability zirium_op_speculatability(MlirOperation op);
void zirium_attach_transform_op(ZiriumOpName name, ZiriumApplyTransform apply,
                                ZiriumOpTest allowsRepeated);
void zirium_attach_pattern_descriptor(ZiriumOpName name,
                                      ZiriumPopulate populate);
MlirTypeID zirium_interface_id(ZiriumInterface which);
void zirium_on_transform_dialect(MlirContext context, ZiriumOnContext run);
ZiriumHandleKind zirium_transform_handle_kind(MlirType type);
MlirOperation zirium_transform_payload_root(ZiriumTransformState state);
void zirium_transform_ops(ZiriumTransformState state, MlirValue handle,
                          ZiriumOpSink ops);
void zirium_transform_values(ZiriumTransformState state, MlirValue handle,
                             ZiriumValueSink values);
void zirium_transform_params(ZiriumTransformState state, MlirValue handle,
                             ZiriumAttributeSink params);
void zirium_transform_set_ops(ZiriumTransformResults results, MlirValue result,
                              ZiriumOps ops);
void zirium_transform_set_values(ZiriumTransformResults results,
                                 MlirValue result, ZiriumValues values);
void zirium_transform_set_params(ZiriumTransformResults results,
                                 MlirValue result, ZiriumAttributes params);

// --- What passes ask of an op (questions.cpp and the interfaces_*.cpp files)
//
// A target is a region's index. One past the last region is the op itself.

/// Questions that a run of operands, results or entry arguments answers.
typedef enum ZiriumPart {
  ZiriumPartCalleeOperand,
  ZiriumPartCallArguments,
  ZiriumPartCallableBody,
  ZiriumPartSuccessorOperands, // of the successor `index`
  ZiriumPartEntryOperands,     // for the target `index`
  ZiriumPartTargetInputs,      // of the target `index`
  ZiriumPartTerminatorOperands,
  ZiriumPartLoopInduction,
  ZiriumPartLoopInits,
  ZiriumPartLoopCarried,
  ZiriumPartLoadedFrom,
  ZiriumPartStoredTo,
  ZiriumPartStoredValue,
  ZiriumPartDestinations,
} ZiriumPart;

/// Questions that attributes and values answer.
typedef enum ZiriumFact {
  ZiriumFactCalleeName,
  ZiriumFactCallableType,
  ZiriumFactFunctionTypeName,
  ZiriumFactInlinedReturn, // the name of the branch that replaces it
  ZiriumFactLoopLower,
  ZiriumFactLoopUpper,
  ZiriumFactLoopStep,
  ZiriumFactSlot, // the value, and the type that it holds
} ZiriumFact;

/// Questions that numbers answer.
typedef enum ZiriumListing {
  ZiriumListingTargets, // from the target `index`
  ZiriumListingChosenSuccessor,
  ZiriumListingChosenEntry,
  ZiriumListingChosenExit,
  ZiriumListingRuns, // for each region 0, 1, or 2 for any number
  ZiriumListingLoopRegions,
  ZiriumListingAliases, // of the operand `index`: a result, 1 if equivalent,
                        // ...
} ZiriumListing;

typedef enum ZiriumTest {
  ZiriumTestInlinable,
  ZiriumTestInlinableCall, // of the callable `other`
  ZiriumTestTakesBlock,    // into the region `index`
  ZiriumTestTakesBlocks,
  ZiriumTestReads, // the operand `index`
  ZiriumTestWrites,
  ZiriumTestAllocates, // the result `index`
} ZiriumTest;

/// An entry of an array of sizes that changes with a run of operands.
typedef struct {
  MlirIdentifier attribute; // nullable
  size_t index;
} ZiriumSegment;

typedef struct {
  bool known;
  size_t start, count;
  ZiriumSegment segments[2];
} ZiriumSpan;

/// The bits of each bound, low word first. A width of 0 says nothing.
typedef struct {
  uint32_t width;
  uint64_t umin[2], umax[2], smin[2], smax[2];
} ZiriumRange;
ZIRIUM_SINK(ZiriumRange, ZiriumRanges, ZiriumRangeSink);

ZIRIUM_CALLBACK(ZiriumAskPart, ZiriumSpan, MlirOperation, ZiriumPart, size_t);
ZIRIUM_CALLBACK(ZiriumAskFact, void, MlirOperation, ZiriumFact,
                ZiriumFoldedSink);
ZIRIUM_CALLBACK(ZiriumAskListing, void, MlirOperation, ZiriumListing, size_t,
                ZiriumAttributes constants, ZiriumWordSink);
ZIRIUM_CALLBACK(ZiriumAskTest, bool, MlirOperation, ZiriumTest, size_t,
                MlirOperation other);
ZIRIUM_CALLBACK(ZiriumAskRanges, void, MlirOperation, ZiriumRanges,
                ZiriumRangeSink);
ZIRIUM_CALLBACK(ZiriumVerifySymbolUses, bool, MlirOperation,
                ZiriumSymbolTables);
ZIRIUM_CALLBACK(ZiriumMakeInitial, MlirOperation, MlirOperation, MlirType);
ZIRIUM_CALLBACK(ZiriumMakeCast, MlirOperation, MlirStringRef dialect, MlirValue,
                MlirType, MlirLocation);
ZIRIUM_CALLBACK(ZiriumBufferize, bool, MlirOperation, MlirRewriterBase,
                ZiriumValues buffers, ZiriumValueSink);

typedef struct {
  ZiriumAskPart part;
  ZiriumAskFact fact;
  ZiriumAskListing listing;
  ZiriumAskTest test;
  ZiriumAskRanges ranges;
  ZiriumVerifySymbolUses verify_symbol_uses;
  ZiriumMakeInitial make_initial;
  ZiriumMakeCast make_cast;
  ZiriumBufferize bufferize;
} ZiriumAnswers;

/// Call it once, before the others. The answers serve all ops, and are kept.
void zirium_set_answers(ZiriumAnswers answers);
/// Does nothing for the interfaces before `SymbolUser`.
void zirium_attach_interface(ZiriumOpName name, ZiriumInterface which);
/// Runs upstream's verifier of the interface, if it has one.
bool zirium_verify_interface(MlirOperation op, ZiriumInterface which);
/// False if the op's dialect has an inliner interface of its own.
bool zirium_attach_inliner(ZiriumOpName name);
/// Null unless the op is callable.
MlirType zirium_op_callable_type(MlirOperation op);

// --- Names when printing (naming.cpp)

// Names the op's results, or else the entry arguments of a region, in order.
ZIRIUM_CALLBACK(ZiriumNameValues, void, MlirOperation, MlirRegion nullable,
                ZiriumAttributeSink strings);

void zirium_attach_names(ZiriumOpName name, ZiriumNameValues query);
/// False if too many dialects are defaults already.
bool zirium_attach_default_dialect(ZiriumOpName name, MlirStringRef dialect);

// --- Transform sequences (sequence.cpp)

/// `idle` is a sequence that does nothing.
ZiriumOutcome zirium_sequence_apply(MlirOperation payload,
                                    MlirOperation sequence, MlirOperation idle,
                                    bool expensiveChecks, bool singleTopLevel);

// --- IRDL (irdl.cpp)

bool zirium_irdl_to_cpp(ZiriumOps dialects, ZiriumByteSink code);

// --- Rewrite patterns (patterns.cpp)

ZIRIUM_CALLBACK(ZiriumRewrite, bool, MlirOperation, MlirRewriterBase);

/// An empty root matches any op, also while the pattern is at work on another.
void zirium_patterns_add(MlirRewritePatternSet set, MlirStringRef root,
                         unsigned benefit, MlirIdentifier name,
                         ZiriumRewrite rewrite);

// --- Dialect conversion (conversion.cpp)

ZIRIUM_HANDLE(ZiriumConverter); // TypeConverter
ZIRIUM_LIST(ZiriumValues, ZiriumValueLists);

typedef enum ZiriumFolding {
  ZiriumFoldingNever,
  ZiriumFoldingBeforePatterns,
  ZiriumFoldingAfterPatterns,
} ZiriumFolding;

typedef enum ZiriumLegality {
  ZiriumLegalityNoOpinion,
  ZiriumLegalityLegal,
  ZiriumLegalityIllegal,
} ZiriumLegality;

ZIRIUM_CALLBACK(ZiriumConvertType, bool, MlirType, ZiriumTypeSink);
ZIRIUM_CALLBACK(ZiriumConvertValue, bool, MlirValue, ZiriumTypeSink);
ZIRIUM_CALLBACK(ZiriumMaterialize, void, MlirRewriterBase, ZiriumTypes,
                ZiriumValues inputs, MlirLocation, MlirType original,
                ZiriumValueSink outputs);
// `counts` says how many of `operands` stand for each original one.
ZIRIUM_CALLBACK(ZiriumConvertOp, bool, MlirOperation, MlirRewriterBase,
                ZiriumValues operands, ZiriumSizes counts);
ZIRIUM_CALLBACK(ZiriumJudge, ZiriumLegality, MlirOperation);
// The op is null when the pattern's attempt ends.
ZIRIUM_CALLBACK(ZiriumObserve, void, const void *pattern, MlirStringRef name,
                MlirOperation, bool succeeded);

typedef struct {
  bool full, rollback, build_materializations;
  ZiriumFolding folding;
  ZiriumOpNames recursive_ops;
  ZiriumJudge legality;
  ZiriumOpTest is_recursively_legal;
  ZiriumObserve observe;
  ZiriumErased erased;
} ZiriumDriver;

/// Given a context, it is LLVM's converter, which takes what `convert`
/// declines.
ZiriumConverter zirium_converter_create(MlirContext llvm,
                                        ZiriumConvertType convert,
                                        ZiriumMaterialize source,
                                        ZiriumMaterialize target);
void zirium_converter_see_values(ZiriumConverter converter,
                                 ZiriumConvertValue convert);
bool zirium_converter_convert_value(ZiriumConverter converter, MlirValue value,
                                    ZiriumTypeSink converted);
void zirium_converter_destroy(ZiriumConverter converter);
bool zirium_converter_convert(ZiriumConverter converter, MlirType type,
                              ZiriumTypeSink converted);
void zirium_patterns_add_conversion(MlirRewritePatternSet set,
                                    ZiriumConverter converter,
                                    MlirStringRef root, unsigned benefit,
                                    MlirIdentifier name,
                                    ZiriumConvertOp rewrite);
bool zirium_conversion_apply(MlirFrozenRewritePatternSet set, ZiriumOps ops,
                             ZiriumDriver driver);
bool zirium_conversion_legalize(MlirRewriterBase rewriter, MlirOperation op);
void zirium_conversion_remap(MlirRewriterBase rewriter, MlirValue value,
                             ZiriumValueSink current);
void zirium_conversion_replace(MlirRewriterBase rewriter, MlirOperation op,
                               ZiriumValueLists values);
/// Gives the block that replaces `block`. `counts` says how many of `types`
/// stand for each argument.
MlirBlock zirium_conversion_retype_block(MlirRewriterBase rewriter,
                                         ZiriumConverter converter,
                                         MlirBlock block, ZiriumTypes types,
                                         ZiriumSizes counts);

// --- Lowering to LLVM (llvm.cpp). The converter must be LLVM's.

/// False if the dialect, which must be loaded, has no such patterns.
bool zirium_patterns_add_llvm(MlirRewritePatternSet set,
                              ZiriumConverter converter, MlirStringRef dialect);
void zirium_patterns_add_scf_to_cf(MlirRewritePatternSet set);
void zirium_patterns_add_affine_to_scf(MlirRewritePatternSet set);
/// By the rules that came with the patterns.
ZiriumLegality zirium_llvm_legality(ZiriumConverter converter,
                                    MlirOperation op);

// --- Upstream's structural conversions (structural.cpp)

void zirium_patterns_add_func(MlirRewritePatternSet set,
                              ZiriumConverter converter);
void zirium_patterns_add_cf(MlirRewritePatternSet set,
                            ZiriumConverter converter);
void zirium_patterns_add_scf(MlirRewritePatternSet set,
                             ZiriumConverter converter);

// --- Dataflow (dataflow.cpp)

ZIRIUM_HANDLE(ZiriumSolver); // DataFlowSolver

// A fact is a number that Rust gives a meaning, and 0 is none.
ZIRIUM_CALLBACK(ZiriumUnknownFact, uint64_t, MlirValue);
// `atConfluence` is false for a fact that a transfer function gave.
ZIRIUM_CALLBACK(ZiriumMergeFacts, uint64_t, MlirValue, uint64_t held,
                uint64_t incoming, bool atConfluence);
ZIRIUM_CALLBACK(ZiriumTransferFacts, bool, MlirOperation, ZiriumWords given,
                ZiriumWordSink derived);

typedef struct {
  ZiriumUnknownFact unknown;
  ZiriumMergeFacts merge;
  ZiriumTransferFacts transfer;
} ZiriumLattice;

/// It starts with dead code analysis and constant propagation.
ZiriumSolver zirium_solver_create(bool interprocedural);
void zirium_solver_destroy(ZiriumSolver solver);
void zirium_solver_load_lattice(ZiriumSolver solver, bool backward,
                                ZiriumLattice lattice);
void zirium_solver_load_ranges(ZiriumSolver solver);
void zirium_solver_load_liveness(ZiriumSolver solver);
bool zirium_solver_run(ZiriumSolver solver, MlirOperation top);
uint64_t zirium_solver_fact(ZiriumSolver solver, MlirValue value);
MlirAttribute zirium_solver_constant(ZiriumSolver solver, MlirValue value);
bool zirium_solver_is_live(ZiriumSolver solver, MlirValue value);
/// The signed bounds, then the unsigned ones, each of as many words.
void zirium_solver_range(ZiriumSolver solver, MlirValue value,
                         ZiriumWordSink bounds);

// --- Other analyses, and utilities (utilities.cpp)

ZIRIUM_CALLBACK(ZiriumOnLiveValues, void, MlirBlock, ZiriumValues in,
                ZiriumValues out);
// The caller and the callee may be null.
ZIRIUM_CALLBACK(ZiriumOnCall, void, MlirOperation call, MlirOperation caller,
                MlirOperation callee);
ZIRIUM_CALLBACK(ZiriumOnComponent, void, ZiriumOps callables, bool hasCycle);

typedef struct {
  bool backward, inclusive, block_arguments, uses_from_above;
} ZiriumSliceOptions;

void zirium_live_values(MlirOperation root, ZiriumOnLiveValues visit);
void zirium_call_graph(MlirOperation root, ZiriumOnCall onCall,
                       ZiriumOnComponent onComponent);
/// One of `op` and `value` is null.
bool zirium_slice(MlirOperation op, MlirValue value, ZiriumSliceOptions options,
                  ZiriumOpTest filter, ZiriumOpSink found);
bool zirium_sort_topologically(ZiriumOps ops, ZiriumOpSink sorted);
/// These two take an `scf.for` or an `affine.for`. A factor of 0 is in full.
bool zirium_loop_trip_count(MlirOperation loop, uint64_t *count);
bool zirium_loop_unroll(MlirOperation loop, uint64_t factor);
bool zirium_op_is_call(MlirOperation op);
/// Null unless the callee has a region, which may be empty.
MlirRegion zirium_call_body(MlirOperation call);
bool zirium_op_may_have_many_blocks(MlirOperation op);
/// Leaves the call in place, without uses.
bool zirium_call_inline(MlirOperation call, MlirRegion body);

// --- Passes (passes.cpp)

ZIRIUM_LIST(MlirPassManager, ZiriumPassManagers);
ZIRIUM_CALLBACK(ZiriumShouldDump, bool, MlirStringRef pass, bool after);

typedef struct {
  bool verify, timing, print, print_module_scope, print_only_on_change,
      print_only_on_failure, print_generic, print_debug_info;
} ZiriumRunOptions;

MlirOpPassManager zirium_passes_nest(MlirOpPassManager manager,
                                     MlirStringRef anchor);
bool zirium_passes_parse(MlirOpPassManager manager, MlirStringRef text,
                         ZiriumByteSink error);
/// Writes nothing unless the flag is that of one pass, for one kind of op.
void zirium_pass_anchor(MlirStringRef flag, ZiriumByteSink anchor);
void zirium_passes_add_callback(MlirOpPassManager manager, MlirStringRef name,
                                MlirStringRef anchor, ZiriumOpTest run);
/// Leaves instrumentation that refers to this frame: run a manager only once.
bool zirium_passes_run(ZiriumPassManagers roots, MlirOperation op,
                       ZiriumRunOptions options, ZiriumShouldDump question,
                       ZiriumByteSink dumps, ZiriumByteSink timing);

// --- Plugins (plugins.cpp)

/// The last three mean something only if the two versions agree.
typedef struct {
  uint32_t api_version, our_api_version;
  const char *name, *version;
  void *enlist;
} ZiriumPluginInfo;

void zirium_registry_names(MlirDialectRegistry registry,
                           ZiriumStringSink names);
/// Loads the dialect, since a registry does not show its identities.
MlirTypeID zirium_dialect_identity(MlirContext context, MlirStringRef name);
bool zirium_pass_is_registered(MlirStringRef flag);
/// Calls a plugin's entry point.
ZiriumPluginInfo zirium_plugin_info(void *entry, bool forDialects);
/// The registry is null for a pass plugin.
void zirium_plugin_enlist(void *enlist, MlirDialectRegistry registry);

// --- Code generation (execution.cpp)

bool zirium_load_library(MlirStringRef path, ZiriumByteSink error);
MlirExecutionEngine zirium_jit_create(MlirOperation module, uint32_t optLevel,
                                      ZiriumStrings libraries,
                                      ZiriumByteSink error);
void *zirium_jit_lookup(MlirExecutionEngine engine, MlirStringRef symbol,
                        ZiriumByteSink error);
/// Level 0 gives the translation as it is.
bool zirium_export(MlirOperation module, uint32_t optLevel, bool object,
                   ZiriumByteSink output, ZiriumByteSink error);

// --- The thread pool (threads.cpp)

ZIRIUM_HANDLE(ZiriumTask);
ZIRIUM_HANDLE(ZiriumTaskGroup);
ZIRIUM_CALLBACK(ZiriumEnqueue, void, ZiriumTask, ZiriumTaskGroup);
ZIRIUM_CALLBACK(ZiriumFinish, void, ZiriumTaskGroup);

MlirLlvmThreadPool zirium_pool_create(ZiriumEnqueue enqueue,
                                      ZiriumFinish finish, unsigned size);
void zirium_task_run(ZiriumTask task);

// --- Actions, and the parts of types and attributes (watch.cpp)

ZIRIUM_HANDLE(ZiriumStep);
// `pass` is empty unless the action is a pass.
typedef void (*ZiriumOnAction)(MlirStringRef tag, MlirStringRef pass,
                               MlirOperation, ZiriumStep);

/// The handler may be null, and has no state, so it may be replaced while it
/// runs. Says whether there was one.
bool zirium_handle_actions(MlirContext context, ZiriumOnAction handler);
void zirium_step_run(ZiriumStep step);
void zirium_type_parts(MlirType type, ZiriumAttributeSink attributes,
                       ZiriumTypeSink types);
void zirium_attribute_parts(MlirAttribute attribute,
                            ZiriumAttributeSink attributes,
                            ZiriumTypeSink types);

// --- Crashes (crash.cpp)

/// An address in the code, and where its function starts.
typedef struct {
  uintptr_t address, function;
} ZiriumFrame;

/// The innermost frames, innermost first.
typedef struct {
  /// While this is set frames are left out, up to the one that a signal
  /// interrupted.
  bool in_handler;
  size_t count;
  ZiriumFrame frames[48];
} ZiriumTrace;

/// False if `zirium_land` was called with what this wrote to `place`. Rust
/// cannot call a function that returns twice.
bool zirium_attempt(void **place, void (*work)(void *), void *data);
void zirium_land(void *place);
/// Fills an empty trace, without allocating.
void zirium_backtrace(ZiriumTrace *trace);
void zirium_demangle(MlirStringRef symbol, ZiriumByteSink name);

#ifdef __cplusplus
}
#endif
