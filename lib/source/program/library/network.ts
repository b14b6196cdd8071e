import type { Row } from "./fact.ts";

/** Places that a notebook may write to, as a message names them. */
export const [HTTP, DATABASE, MAIL, BUCKET, REMOTE] = [
  "a web service",
  "a database server",
  "a mail server",
  "a cloud service",
  "another machine",
];

const HTTP_LIBRARIES = "requests httpx aiohttp urllib3";
const HTTP_CLIENTS =
  `requests.Session requests.session requests.sessions httpx.Client httpx.AsyncClient aiohttp.ClientSession
  urllib3.PoolManager urllib3.ProxyManager`;
const VERBS = "get head post put patch delete request stream";
const READERS = "read* scan_* load* open* genfromtxt imread from_* get_file download* parse";

/** Calls that use the network. These rows give no role, so to a slice such calls are of unknown effect. */
export const NETWORK: Row[] = [
  { on: HTTP_CLIENTS, names: "headers.get cookies.get json().get", network: undefined },
  { in: HTTP_LIBRARIES, on: HTTP_CLIENTS, names: VERBS, network: "always" },
  {
    in: "urllib.request http.client ftplib socket",
    names: "urlopen urlretrieve HTTP*Connection FTP* create_connection",
    network: "always",
  },
  { in: "sklearn.datasets", names: "fetch_*", network: "always" },
  { in: "seaborn datasets statsmodels", names: "load_dataset get_rdataset", network: "always" },
  {
    in: "yfinance nltk wget gdown kagglehub huggingface_hub",
    names: "download *_download Ticker Tickers",
    network: "always",
  },
  { in: "pandas_datareader", names: "DataReader get_*", network: "always" },
  {
    in: "torch.hub pooch boto3 google.cloud",
    names: "load retrieve client resource Client",
    network: "always",
  },
  { in: "pandas", names: "read_gbq", network: "always" },
  { in: "*", on: "*", names: READERS, network: "with a URL" },

  { in: HTTP_LIBRARIES, on: HTTP_CLIENTS, names: "post put patch delete", sendsTo: HTTP },
  { in: HTTP_LIBRARIES, names: "request stream", sendsIf: "method" },
  { on: `${HTTP_CLIENTS} http.client`, names: "request putrequest stream", sendsIf: "method" },
  { in: "urllib.request", names: "urlopen", sendsIf: "data" },
  { on: "smtplib yagmail sendgrid", names: "send sendmail send_message", sendsTo: MAIL },

  {
    on: "pymongo motor",
    names: "*_many insert_one update_one delete_one replace_one bulk_write find_one_and_* drop*",
    sendsTo: DATABASE,
  },
  {
    on: "redis",
    names: "set* hset* mset* hmset lpush rpush sadd zadd xadd incr* decr* delete publish flush*",
    sendsTo: DATABASE,
  },
  { in: "pandas_gbq snowflake", names: "to_gbq write_pandas", sendsTo: DATABASE },
  { on: "*", names: "to_gbq", sendsTo: DATABASE },
  { on: "psycopg psycopg2", names: "copy_from", sendsTo: DATABASE },
  { on: "*", names: "to_sql write_database", sendsIf: "connection" },
  { on: "*", names: "execute* exec_driver_sql query", sendsIf: "query" },
  {
    on:
      `psycopg psycopg2 pg8000 asyncpg pymysql MySQLdb mysql.connector mariadb pymssql pyodbc cx_Oracle oracledb
      snowflake.connector redshift_connector databricks.sql trino google.cloud.bigquery`,
    names: "*",
    isOnServer: true,
  },

  {
    on: "boto3",
    names: "put put_* upload_* delete delete_* update_* send_* copy_* create_bucket create_table publish",
    sendsTo: BUCKET,
  },
  { on: "google.cloud azure", names: "upload_* delete* load_table_* insert_rows*", sendsTo: BUCKET },
  { on: "s3fs gcsfs", names: "put* rm upload", sendsTo: BUCKET },
  { in: "awswrangler", names: "to_* upload delete_*", sendsTo: BUCKET },
  { on: "*", names: "push_to_hub", sendsTo: BUCKET },
  { on: "ftplib paramiko", names: "stor* delete rename mkd rmd put putfo", sendsTo: REMOTE },
];
