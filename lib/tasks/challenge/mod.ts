export { Challenge } from "./challenge.ts";
export { Mirror } from "./mirror.ts";
export { reachOf } from "./reach.ts";
export { challenged } from "./verification.ts";
