export { Challenge, type Contender } from "./challenge.ts";
export { copyWritable, Mirror } from "./mirror.ts";
export { reachOf } from "./reach.ts";
export { challengeVerification } from "./verification.ts";
