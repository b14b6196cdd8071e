export { type Sampled, startSampling } from "./lock_sample.ts";
export { trialOnAny } from "./trial_on_sample.ts";
export { maskedValueIn } from "./leaks.ts";
