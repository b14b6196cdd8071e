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
import { shellCommands } from "./shell_commands.ts";
import type { SyntaxNode } from "./syntax_node.ts";

const [HTTP, DATABASE, MAIL, BUCKET, REMOTE] = [
  "a web service",
  "a database server",
  "a mail server",
  "a cloud service",
  "another machine",
];

const HTTP_CLIENT =
  "^(?:requests|httpx|aiohttp|urllib3)\\.(?:[\\w.]*(?:[sS]ession|Client|Manager)\\(\\)\\.)?";
const SENDS_METHOD = new RegExp(
  `${HTTP_CLIENT}(?:request|stream)$|^http\\.client\\.HTTPS?Connection\\(\\)\\.(?:put)?request$`,
);
const WRITING_METHOD = /^(?:POST|PUT|PATCH|DELETE)$/i;
const SQL_DRIVERS =
  /^(?:psycopg2?|pg8000|asyncpg|pymysql|MySQLdb|mysql\.connector|mariadb|pymssql|pyodbc|cx_Oracle|oracledb|snowflake\.connector|redshift_connector|databricks\.sql|trino|google\.cloud\.bigquery)\./;
const SERVER_URL = /^(?!sqlite|duckdb)[a-z][\w+]*:\/\//;
const SQL_WRITE =
  /(?:^|;|\)\s)\s*(?:--.*\s*)*(?:insert\s+into|update\s+\S+\s+set|delete\s+from|merge\s+into|replace\s+into|create(?!\s+temp)|drop|alter|truncate)\s/i;
const BUCKET_URL = /^(?:s3a?|gc?s|az|abfss?|wasbs?):\/\//;

/** Calls that are a write whatever their arguments, by dotted name. */
const CALLS: [string, RegExp][] = [
  [HTTP, new RegExp(`${HTTP_CLIENT}(?:post|put|patch|delete)$`)],
  [MAIL, /^(?:smtplib\.\w+\(\)\.send(?:mail|_message)|(?:yagmail|sendgrid)\..*\.send)$/],
  [
    DATABASE,
    /^(?:pymongo|motor)\..*\.(?:(?:insert|update|delete|replace)_(?:one|many)|bulk_write|find_one_and_\w+|drop\w*)$/,
  ],
  [DATABASE, /^redis\..*\.(?:[hm]?set\w*|[lr]push|[szx]add|incr\w*|decr\w*|delete|publish|flush\w+)$/],
  [
    DATABASE,
    /^pandas_gbq\.to_gbq$|\.to_gbq$|^snowflake\..*write_pandas$|\.write\b.*\.jdbc$|^psycopg.*\.copy_from$/,
  ],
  [
    BUCKET,
    /^boto3\..*\.(?:(?:put|upload|delete|update|send|copy)_\w+|create_(?:bucket|table)|publish|Object\(\)\.(?:put|delete))$/,
  ],
  [BUCKET, /^(?:google\.cloud|azure)\..*\.(?:upload_\w+|delete\w*|load_table_\w+|insert_rows\w*)$/],
  [
    BUCKET,
    /^(?:s3fs|gcsfs)\..*\.(?:put\w*|rm|upload)$|^awswrangler\.\w+\.(?:to_\w+|upload|delete_\w+)$|\.push_to_hub$/,
  ],
  [REMOTE, /^ftplib\..*\.(?:stor\w+|delete|rename|mkd|rmd)$|^paramiko\..*\.put(?:fo)?$/],
];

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
    place: CALLS.find(([, pattern]) => pattern.test(site.name))?.[0] ?? byArguments(graph, site),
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
  const method = calledName(node);
  const argument = (at: number, keyword: string) =>
    keywordArgument(node, keyword) ?? positionalArguments(node)[at];
  if (SENDS_METHOD.test(name)) {
    return WRITING_METHOD.test(textOf(resolved, argument(0, "method"))) ? HTTP : undefined;
  }
  if (name === "urllib.request.urlopen") {
    const requests = [
      node,
      ...callsBehind(resolved, argument(0, "url")).filter((made) => calledName(made) === "Request"),
    ];
    return requests.some((request) => sendsData(graph, request)) ? HTTP : undefined;
  }
  if (/^(?:to_sql|write_database)$/.test(method)) {
    const connection = argument(1, "con") ?? keywordArgument(node, "connection");
    return isServer(graph, connection) ? DATABASE : undefined;
  }
  if (/^(?:execute\w*|exec_driver_sql|query)$/.test(method)) {
    const writes = argumentTexts(resolved, node).some((text) => SQL_WRITE.test(text));
    return writes && isServer(graph, node.children[0]) ? DATABASE : undefined;
  }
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
    SQL_DRIVERS.test(dottedName(resolved, connection)) ||
    callsBehind(resolved, connection).some((made) =>
      /^create_(?:async_)?engine$/.test(calledName(made)) &&
      SERVER_URL.test(argumentTexts(resolved, made)[0] ?? "")
    );
}
