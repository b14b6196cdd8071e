import type { CliCommand } from "../command.ts";

export const PROVE_COMMANDS: readonly CliCommand[] = [];
