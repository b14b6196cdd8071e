// What an error says about the libraries: one is missing, one has changed, or neither can be the cause.
import { words } from "../../support/text.ts";

export interface Raised {
  ename: string;
  evalue: string;
  traceback?: string[];
}

/** How libraries ask for a module that they need only for some tasks. Without a name, the pattern gives it. */
const ASKS: [message: RegExp, module?: string][] = [
  [/tree builder with the features you requested: (?:xml|lxml)/, "lxml"],
  [/tree builder with the features you requested: (\w+)/],
  [/xarray's (?:currently installed )?IO backends/, "netCDF4"],
  [/Excel xlsx file; not supported/, "openpyxl"],
  [/Unable to find a usable engine/, "pyarrow"],
  [/(?:IProgress|IntProgress|FloatProgress) not found/, "ipywidgets"],
  [/optional dependency '([\w-]+)|`Import (\w+)` failed/],
  [/^Install (\w+) >=|\b(\w+) not found, please install it|requires (\w+)>=[\d.]+ but it is not installed/],
  [/pip install (?:-\S+ )*["']?([a-z][\w-]*)["'`]?\s*(?:$|[`.,)\n])/i],
];

const PYTHON_2_NAMES = words("xrange unicode basestring raw_input unichr execfile");
const PYTHON_2_MODULES = words(
  "urllib2 urlparse cPickle StringIO cStringIO ConfigParser Tkinter Queue httplib",
);

export const PYTHON_2_ADVICE =
  "The notebook is written for Python 2, which nbproof does not run. Port it to Python 3 first: `2to3` does most of that.";

export function isPython2Name(name: string): boolean {
  return PYTHON_2_NAMES.has(name);
}

export function isPython2(error: Raised): boolean {
  const name = /^name '(\w+)' is not defined/.exec(error.evalue)?.[1] ?? "";
  const isSyntax = /Missing parentheses in call to|multiple exception types must be parenthesized/.test(
    error.evalue,
  );
  const isMethod = /^'dict' object has no attribute '(iter(items|keys|values)|has_key)'/.test(error.evalue);
  const isOwnCode = !librariesIn(error).length;
  return isOwnCode &&
    (isSyntax || isMethod || isPython2Name(name) || PYTHON_2_MODULES.has(absentModule(error) ?? ""));
}

/** The dotted name that an import did not find. */
export function absentModule({ evalue }: Pick<Raised, "evalue">): string | undefined {
  return /No module named '([\w.]+)'/.exec(evalue)?.[1];
}

/** The top-level module that is not installed. A part that an installed library lacks is not one. */
export function missingModule({ evalue }: Pick<Raised, "evalue">): string | undefined {
  const absent = absentModule({ evalue });
  if (absent) return absent.includes(".") ? undefined : absent;
  for (const [message, module] of ASKS) {
    const match = message.exec(evalue);
    if (match) return module ?? match.slice(1).find(Boolean)?.replaceAll("-", "_");
  }
}

/** The installed modules that the error passed through, the outermost first. */
export function librariesIn({ traceback = [] }: Raised): string[] {
  return [...traceback.join("\n").matchAll(/(?:site|dist)-packages[\\/](\w+)/g)].map(([, module]) => module);
}

/** Whether other versions of the libraries could mend an error. Only a star import lets them mend a NameError. */
export function mayBeAge(error: Raised, hasStarImports = false): boolean {
  const { ename, evalue } = error;
  if (isPython2(error)) return false;
  if (ename === "NameError") return hasStarImports || librariesIn(error).length > 0;
  const hopeless =
    /^(FileNotFound|IsADirectory|Permission|EOF|StdinNotImplemented|ZeroDivision|Indentation|Tab|Memory|URL|HTTP|Connection\w*)Error$|^(Timeout|SystemExit|KeyboardInterrupt|ExecutableNotFound)$/;
  // A file that a library reports in its own way.
  return !hopeless.test(ename) &&
    !/No such file|non-existent directory|(?<!style.*) not found\.$/.test(evalue);
}

/** Whether an error is of the kinds that a changed library gives. */
export function looksLikeAge(error: Raised, hasStarImports: boolean): boolean {
  const usual =
    /^(Import|ModuleNotFound|Attribute|Type|Value|Key|Index|OS|Name|Invalid\w*|Option|\w*Deprecat\w*)(Error|Warning)$/;
  return (usual.test(error.ename) || librariesIn(error).length > 0) && mayBeAge(error, hasStarImports);
}
