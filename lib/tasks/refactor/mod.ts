export { agentOf } from "./agents.ts";
export { refactor } from "./refactor.ts";
