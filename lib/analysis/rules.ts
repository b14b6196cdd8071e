import type { Finding } from "./finding.ts";
import type { Graph } from "./graph.ts";

export const RULES: readonly ((graph: Graph) => Iterable<Finding>)[] = [];
