/** Reads a file into the parts that the masks of a format 1 reference name. That format told text files apart by their endings. */
import type { Node } from "../../../running/record/node.ts";
import { binary, type Reader, READERS as NEWEST } from "./decode.ts";
import { decodeDelimited } from "./delimited.ts";
import { decodeJson, decodeJsonLines } from "./json.ts";
import { decodePickle } from "./pickle.ts";
import { decodeMarkup, decodeProperties, inEncoding, linesNode } from "./text.ts";

export const READERS: Reader[] = [
  ...NEWEST.filter(([format]) => format !== "pickle" && format !== "text"),
  binary("pickle", /^\x80/, ({ bytes }) => decodePickle(bytes, { readsOldBytes: false })),
  named(/\.(geo)?json$/i, decodeJson),
  named(/\.(jsonl|ndjson|json)$/i, decodeJsonLines),
  named(/^docProps\/core\.xml$/, decodeProperties),
  named(/\.xml$/i, decodeMarkup),
  named(/\.(svg|html?)$/i, (text) => decodeMarkup(text, "\n")),
  named(/\.[ct]sv$/i, decodeDelimited),
  named(/^/, linesNode),
];

function named(name: RegExp, read: (text: string) => Node): Reader {
  return ["text", (file) => {
    const found = name.test(file.name) ? file.text() : undefined;
    return found && inEncoding(found.encoding, read(found.text));
  }];
}
