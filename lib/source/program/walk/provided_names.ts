import type { Notebook } from "../../notebook/notebook.ts";
import { words } from "../../../support/text.ts";

const BUILTINS = words(
  `abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile
  complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr
  globals hasattr hash help hex id input int isinstance issubclass iter len license list locals map max memoryview min
  next object oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str
  sum super tuple type vars zip Ellipsis NotImplemented

  BaseException BaseExceptionGroup Exception ExceptionGroup GeneratorExit KeyboardInterrupt StopAsyncIteration
  StopIteration SystemExit Warning`,
);

const ERRORS = words(
  `Arithmetic Assertion Attribute BlockingIO BrokenPipe Buffer ChildProcess ConnectionAborted Connection
  ConnectionRefused ConnectionReset EOF Environment FileExists FileNotFound FloatingPoint IO Import Indentation Index
  Interrupted IsADirectory Key Lookup Memory ModuleNotFound Name NotADirectory NotImplemented OS Overflow Permission
  ProcessLookup PythonFinalization Recursion Reference Runtime Syntax System Tab Timeout Type UnboundLocal UnicodeDecode
  UnicodeEncode Unicode UnicodeTranslate Value Windows ZeroDivision`,
);

const WARNINGS = words(
  "Bytes Deprecation Encoding Future Import PendingDeprecation Resource Runtime Syntax Unicode User",
);

const HISTORY = /^(?:In|Out|_{1,3}|_i{1,3}|_i?\d+|_[io]h)$/;
const FROM_IPYTHON = /^(?:display|get_ipython|_dh|_exit_code|__\w+__)$/;

/** Whether IPython keeps earlier cells or their values under this name. */
export function isHistory(name: string): boolean {
  return HISTORY.test(name);
}

export function isBuiltin(name: string): boolean {
  return BUILTINS.has(name) || (name.endsWith("Error") && ERRORS.has(name.slice(0, -5))) ||
    (name.endsWith("Warning") && WARNINGS.has(name.slice(0, -7)));
}

/** Whether Python or IPython binds the name before the first cell, or as cells run. */
export function isProvided(name: string, notebook: Notebook): boolean {
  if (name === "__file__") return notebook.format === "percent" || notebook.format === "script";
  return isBuiltin(name) || isHistory(name) || FROM_IPYTHON.test(name);
}
