// What a call into a library does to files and to the global random generators.
import { unique } from "../../../support/collections.ts";
import { accessOfMode, isWrite } from "../file_uses.ts";
import { PATH_KEYWORDS } from "../library/files.ts";
import { isKnownValue, valueFactOf } from "../library/lookup.ts";
import { streamDrawnBy, streamMaybeDrawnBy } from "../random_streams.ts";
import type { LibraryCall } from "./call.ts";
import type { Context } from "./context.ts";
import { type Carried, type HeapObject, reach, textOfValues, type Values } from "./heap.ts";
import { subjects } from "./subjects.ts";

/** `made` are the objects that the call has made. */
export function useFiles({ ledger, branches }: Context, call: LibraryCall, made: Values): void {
  const { fact: { file, advances }, given: { keywords, positional, spread } } = call;
  if (!file) {
    // A reader or a writer that the table lacks is still given the file's name.
    for (const { text = "" } of call.arguments) {
      if (!ledger.hasWritten(text) || text === "{}") continue;
      if (call.role === "unknown") ledger.useFile(text, "update", false);
      else ledger.readFiles(text);
    }
    return;
  }
  const byKeyword = PATH_KEYWORDS.map((keyword) => keywords.get(keyword)).find(Boolean);
  const named = file.path === "self" ? call.receiver : positional[file.path] ?? byKeyword ?? spread;
  const mode = keywords.get("mode") ?? positional[file.mode ?? -1];
  const access = mode ? accessOfMode(textOfValues(mode)) : file.access;
  // A connection to a database is mostly for reading, until something is seen to write through it.
  const isConnection = advances && !mode && access === "update";
  // An open file needs nothing here, since `open` has noted its path.
  const texts = unique(named.filter((value) => !value.advances).map(({ text = "{}" }) => text));
  for (const path of texts.map((text) => text.replace(/^(?:\.\/|\w+:\/{3})/, ""))) {
    const activity = isWrite(access) && !isConnection ? "writes file" : "reads data";
    ledger.useFile(path, access, branches.isCertain && texts.length === 1 && !call.hasUnseenKeywords);
    if (access !== "make folder") ledger.act(activity);
    for (const handle of made.filter((value) => value.advances && access !== "list")) {
      carry(handle, {
        state: subjects.file(path),
        action: isWrite(access) ? "changes" : "reads",
        isKnown: true,
        activity,
      });
      // The parts of an archive or a data set can be read in any order.
      if (access === "read" && !isKnownValue(handle.name)) handle.advances = false;
    }
  }
}

export function useStreams({ ledger, branches, graph }: Context, call: LibraryCall, made: Values): void {
  const { fact, role, given } = call;
  const node = given.isSpelledOut ? given.node : undefined;
  for (const stream of fact.seeds ?? []) {
    ledger.act("seeds");
    ledger.touch(subjects.stream(stream), branches.isCertain ? "sets" : "changes");
  }
  const hasSeed = node?.children[1].children.some((one) => (one.child("value") ?? one).type === "integer");
  if (fact.makesGenerator && !hasSeed) {
    ledger.touch(subjects.stream("seeds"), "changes", !call.arguments.length);
  }
  const stream = streamMaybeDrawnBy(graph, node, fact);
  if (stream) {
    const isKnown = !!node && !!streamDrawnBy(graph, node, fact);
    const drawn: Carried = { state: subjects.stream(stream), action: "changes", isKnown };
    if (call.onlyKeeps) made.forEach((estimator) => carry(estimator, drawn));
    else ledger.touch(drawn.state, drawn.action, isKnown);
  }
  // An estimator draws when it is fitted, or when it is handed to a function that may fit it.
  if (role === "looks" || role === "prints" || call.onlyKeeps || valueFactOf(call.name).isBuiltinType) return;
  const worksOnReceiver = fact.fits || fact.mutates !== undefined || role === "unknown";
  for (const { carries, advances } of reach(worksOnReceiver ? call.inputs : call.arguments)) {
    if (!advances) carries.forEach(({ state, action, isKnown }) => ledger.touch(state, action, isKnown));
  }
}

function carry(object: HeapObject, carried: Carried): void {
  if (object.carries.every(({ state }) => state !== carried.state)) {
    object.carries = [...object.carries, carried];
  }
}
