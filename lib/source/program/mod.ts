export { type AnalysisOptions, buildGraph } from "./build_graph.ts";
export * from "./graph.ts";
export {
  importedNames,
  isPlotHandle,
  leadingImports,
  literalNames,
  loopTemporaries,
  suggestedArtifacts,
} from "./names.ts";
export { isProvided } from "./walk/provided_names.ts";
export { stringLiterals } from "./string_literals.ts";
export { splitIPython } from "./syntax/ipython.ts";
export { loadParser, type ParseCell } from "./syntax/parse_cell.ts";
export { SyntaxNode } from "./syntax_node.ts";
export { type Effects, effectsOf } from "./effects/effects.ts";
export type { Activity } from "./effects/ledger.ts";
export { type Subject, subjects } from "./effects/subjects.ts";
export { inSource } from "./parameters.ts";
export {
  chooseResults,
  hasResultTag,
  matchesOutput,
  mayMatchOutput,
  type NotebookResult,
  type SeenOutput,
  unmatchedKeep,
} from "./results.ts";
export { type FileUse, fileUses } from "./file_uses.ts";
export type { Fact, FileAccess, Role } from "./library/fact.ts";
export { factOf, isKnownLibrary, libraryOf, valueFactOf } from "./library/lookup.ts";
export { type Slice, SLICE_LEVELS, sliceFor, type SliceLevel, type SliceRequest } from "./slice.ts";
export { withNeeds } from "./needs.ts";
export {
  commute,
  effectsOfStatement,
  knownTouches,
  mayChangeLater,
  type StatementEffects,
} from "./statement_effects.ts";
