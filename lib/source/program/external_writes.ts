import {
  argumentTexts,
  calledName,
  callsBehind,
  dottedName,
  keywordArgument,
  positionalArguments,
  textOf,
  valueOf,
} from "./expressions.ts";
import { fileUse, isWrite } from "./file_uses.ts";
import type { Call, Graph, ShellCommand } from "./graph.ts";
import { factOf, valueFactOf } from "./library/lookup.ts";
import { BUCKET, DATABASE, HTTP, MAIL, REMOTE } from "./library/network.ts";
import { shellCommands } from "./shell_commands.ts";
import type { SyntaxNode } from "./syntax_node.ts";

const WRITING_METHOD = /^(?:POST|PUT|PATCH|DELETE)$/i;
const SERVER_URL = /^(?!sqlite|duckdb)[a-z][\w+]*:\/\//;
const SQL_WRITE =
  /(?:^|;|\)\s)\s*(?:--.*\s*)*(?:insert\s+into|update\s+\S+\s+set|delete\s+from|merge\s+into|replace\s+into|create(?!\s+temp)|drop|alter|truncate)\s/i;
const BUCKET_URL = /^(?:s3a?|gc?s|az|abfss?|wasbs?):\/\//;

const COMMANDS: [string, RegExp][] = [
  [
    HTTP,
    /^curl\b(?!.*\s(?:-G|--get)\b).*\s(?:(?:-X|--request)[ =]*["']?(?:POST|PUT|PATCH|DELETE)|-[dFT]\s|--(?:data|form|json|upload-file))/,
  ],
  [HTTP, /^wget\b.*\s--post-/],
  [
    BUCKET,
    /^(?:aws s3|gsutil|gcloud storage)\b.*\s(?:(?:cp|mv|sync|rsync)\s.*\s["']?(?:s3|gs):\/\/\S+(?:\s+-.*)?$|rm\s)/,
  ],
  [DATABASE, /^(?:psql|mysql)\b.*\b(?:insert into|update \S+ set|delete from|drop|truncate|create table)\b/i],
  [MAIL, /^(?:sendmail|mailx?)\s/],
  [REMOTE, /^git push\b|^(?:scp|rsync)\s.*\s[\w@.-]{2,}:\S*$/],
];

export interface ExternalWrite {
  site: Call | ShellCommand;
  /** As a message names it: `a web service`. */
  place: string;
}

/** The writes that cannot be undone. Those to local files and SQLite can be, so they do not count. */
export function externalWrites(graph: Graph): ExternalWrite[] {
  const calls = graph.calls.map((site) => ({
    site,
    place: factOf(site.name).sendsTo ?? byArguments(graph, site),
  }));
  const commands = shellCommands(graph).map((site) => ({
    site,
    place: COMMANDS.find(([, pattern]) => pattern.test(site.command))?.[0],
  }));
  return [...calls, ...commands].flatMap(({ site, place }) => place ? { site, place } : []);
}

function byArguments(graph: Graph, call: Call): string | undefined {
  const { resolved } = graph;
  const { name, node } = call;
  const argument = (at: number, keyword: string) =>
    keywordArgument(node, keyword) ?? positionalArguments(node)[at];
  if (factOf(name).sendsIf === "method") {
    return WRITING_METHOD.test(textOf(resolved, argument(0, "method"))) ? HTTP : undefined;
  }
  if (factOf(name).sendsIf === "data") {
    const requests = [
      node,
      ...callsBehind(resolved, argument(0, "url")).filter((made) => calledName(made) === "Request"),
    ];
    return requests.some((request) => sendsData(graph, request)) ? HTTP : undefined;
  }
  if (factOf(name).sendsIf === "connection") {
    const connection = argument(1, "con") ?? keywordArgument(node, "connection");
    return isServer(graph, connection) ? DATABASE : undefined;
  }
  if (factOf(name).sendsIf === "query") {
    const writes = argumentTexts(resolved, node).some((text) => SQL_WRITE.test(text));
    return writes && isServer(graph, node.children[0]) ? DATABASE : undefined;
  }
  // Spark reads and writes through methods of one name.
  if (calledName(node) === "jdbc" && name.includes(".write")) return DATABASE;
  const file = fileUse(resolved, call);
  return file && isWrite(file.access) && BUCKET_URL.test(file.path) ? BUCKET : undefined;
}

function sendsData({ resolved }: Graph, request: SyntaxNode): boolean {
  const method = keywordArgument(request, "method");
  const data = keywordArgument(request, "data") ?? positionalArguments(request)[1];
  return method
    ? WRITING_METHOD.test(textOf(resolved, method))
    : !!data && valueOf(resolved, data).type !== "none";
}

/** Whether a connection is known to lead to a server. One whose address only a run can tell is left to the run. */
function isServer({ resolved }: Graph, connection: SyntaxNode | undefined): boolean {
  if (!connection) return false;
  return SERVER_URL.test(textOf(resolved, connection)) ||
    !!valueFactOf(dottedName(resolved, connection)).isOnServer ||
    callsBehind(resolved, connection).some((made) =>
      /^create_(?:async_)?engine$/.test(calledName(made)) &&
      SERVER_URL.test(argumentTexts(resolved, made)[0] ?? "")
    );
}
