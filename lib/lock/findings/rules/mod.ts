import { alias } from "./alias.ts";
import { clockRead } from "./clock_read.ts";
import { crossCellMutation } from "./cross_cell_mutation.ts";
import { externalWrite } from "./external_write.ts";
import { functionReadsUndefined } from "./function_reads_undefined.ts";
import { hiddenExecutions } from "./hidden_executions.ts";
import { inputOverwritten } from "./input_overwritten.ts";
import { inspectionOnly } from "./inspection_only.ts";
import { leakage } from "./leakage.ts";
import { maybeStarImport } from "./maybe_star_import.ts";
import { maybeUndefined } from "./maybe_undefined.ts";
import { networkAccess } from "./network_access.ts";
import { neverExecuted } from "./never_executed.ts";
import { noExecutionHistory } from "./no_execution_history.ts";
import { outOfOrderExecution } from "./out_of_order_execution.ts";
import { parseError } from "./parse_error.ts";
import { redefinedAcrossCells } from "./redefined_across_cells.ts";
import { repeatedParameter } from "./repeated_parameter.ts";
import { rerunHazard } from "./rerun_hazard.ts";
import type { Rule } from "./rule.ts";
import { secret } from "./secret.ts";
import { sharedEstimator } from "./shared_estimator.ts";
import { shellAccess } from "./shell_access.ts";
import { staleOutput } from "./stale_output.ts";
import { starImport } from "./star_import.ts";
import { undefinedName } from "./undefined_name.ts";
import { unpinnedDeps } from "./unpinned_deps.ts";
import { unseededRandomness } from "./unseeded_randomness.ts";
import { useBeforeDef } from "./use_before_def.ts";

/** The rules that predict a failed run. */
export const ERROR_RULES: readonly Rule[] = [parseError, undefinedName, useBeforeDef];

export const RULES: readonly Rule[] = [
  ...ERROR_RULES,
  alias,
  clockRead,
  crossCellMutation,
  externalWrite,
  functionReadsUndefined,
  hiddenExecutions,
  inputOverwritten,
  inspectionOnly,
  leakage,
  maybeStarImport,
  maybeUndefined,
  networkAccess,
  neverExecuted,
  noExecutionHistory,
  outOfOrderExecution,
  redefinedAcrossCells,
  repeatedParameter,
  rerunHazard,
  secret,
  sharedEstimator,
  shellAccess,
  staleOutput,
  starImport,
  unpinnedDeps,
  unseededRandomness,
];
