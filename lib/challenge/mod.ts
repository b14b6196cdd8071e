export { Challenge, type Contender } from "./challenge.ts";
export { Mirror } from "./mirror.ts";
export { reachOf } from "./reach.ts";
export { challengeVerification } from "./verification.ts";
