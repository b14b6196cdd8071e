export { Challenge } from "./challenge.ts";
export { challenged } from "./verification.ts";
export { badInputs } from "./bad_inputs.ts";
export { VariedCopy } from "./varied_copy.ts";
export type { VariedInputs } from "./varied_inputs.ts";
