import type { StageName } from "../graph.ts";

/** What a call is for. */
export type Role =
  /** It tells what a value holds, or lays it out for showing: `df.head()`, `len(rows)`. */
  | "looks"
  | "computes"
  | "prints"
  | "checks"
  | "draws"
  | "sets plot style"
  | "sets print options"
  /** It changes something that any later code may depend on, such as the working folder. */
  | "sets up"
  /** It makes, moves or removes files and folders. */
  | "alters disk"
  /** It may do anything to all that it is given. This is the role of a call that has no row. */
  | "unknown";

/** How a call's value relates to its receiver and its arguments. */
export type Returns =
  /** It shares nothing with them. */
  | "new"
  | "nothing"
  /** `model.fit(X)` */
  | "self"
  /** `a.reshape(2, 3)` */
  | "view"
  /** `np.asarray(a)` */
  | "view or copy"
  /** One of them, or one of their items: `max(rows)`, `d.get(key)`. */
  | "item"
  /** A new collection of their items: `sorted(rows)`. */
  | "items"
  /** An object that keeps them: `Pipeline(steps)`. */
  | "holder"
  /** A copy of its first argument, which shares that one's items unless it is deep. */
  | "copy"
  | "deep copy"
  /** The function or class that it decorates. */
  | "same";

/** A positional argument by its place, or the object of a method. */
export type Argument = number | "self";

export type FileAccess =
  | "read"
  | "write"
  /** It writes, and keeps what the file held. */
  | "update"
  /** It reads a folder's names, or asks whether a path is there. */
  | "list"
  | "make folder";

/** The global generator of a library. */
export const STREAMS = ["numpy.random", "random", "torch", "tensorflow"] as const;

export type Stream = (typeof STREAMS)[number];

/** A stage that a call is a sign of. `reshape` is a weak sign of `features`. */
export type StageSign = StageName | "reshape";

/** What a call does with the rows of a table. A call with no row here is taken to treat each row on its own. */
export type RowUse =
  /** Its value is about all the rows: a statistic, a list of values, a fitted model. */
  | "summarizes"
  /** It summarizes its rows and their target as a model. */
  | "trains"
  /** It summarizes, unless an `axis` makes it work within each row. */
  | "reduces"
  /** It gives a value for each row, which depends on the other rows in a way that cannot be kept for later. */
  | "needs neighbours"
  /** It needs the neighbours, unless an `axis` makes it work within each row. */
  | "runs along"
  /** It drops rows for what they hold. */
  | "filters"
  /** It picks, repeats or reorders rows by their place or by chance. */
  | "selects"
  | "splits"
  /** It balances the classes, by dropping rows or making some up. */
  | "resamples"
  | "groups"
  | "joins"
  | "concatenates"
  /** It reads its argument as a table of values, and not row by row. */
  | "looks up"
  /** It calls its argument on each value, row or column. */
  | "calls back"
  | "fits and applies"
  /** A fitted object's method. */
  | "applies"
  | "predicts"
  | "learns dummies"
  | "learns categories"
  | "learns codes"
  | "learns bins"
  | "learns scale"
  | "learns date format"
  /** It makes a value for each of so many rows: `np.zeros(len(df))`. */
  | "takes a size"
  /** It gives the same rows without their labels. */
  | "makes array";

/** A language in which a string can name variables. `query` is that of `df.query`. */
export type Language = "query" | "sql" | "formula" | "python";

/** What is known of a function or method of a library. */
export type Fact =
  & PurposeFact
  & ResultFact
  & ArgumentFact
  & DefinitionFact
  & ProcessFact
  & OutsideFact
  & PathFact
  & ChanceFact
  & ValueFact;

/** What a call is for. */
interface PurposeFact {
  role?: Role;
  /** The role holds only if the first argument starts with one of these. Otherwise the call sets up. */
  topics?: string[];
  /** Its name suggests that it draws, whatever else it does. */
  probablyDraws?: boolean;
  /** Its value is no result even when it gets a name, as that of `df.head()`. This counts for attributes too. */
  isGlance?: boolean;
  /** It sums data up, as people do when they look around. */
  summarizes?: boolean;
  /** Its value is its object in another form. */
  converts?: boolean;
  /** Doing it again to its own value changes nothing more. */
  isIdempotent?: boolean;
  /** It applies a fitted model. */
  predicts?: boolean;
  /** It measures how good a model is. */
  scores?: boolean;
  /** What it does with the rows of a table, where that is more than treating each on its own. */
  rows?: RowUse;
  /** It leaves a row as it is unless the row needs it, as `fillna` does. */
  mends?: boolean;
  /** Its first argument names columns: as mere `labels`, or for their `values`. With `none`, no argument does. */
  columns?: "labels" | "values" | "none";
  stage?: StageSign;
  /** It only prepares a session, so that constants after it still open the notebook. */
  preparesSession?: boolean;
}

/** What a call gives. */
interface ResultFact {
  returns?: Returns;
  /** Its value is its argument's `__dict__`. */
  givesAttributes?: boolean;
  /** The library whose methods its value has, if that is another one. `?` is any. */
  gives?: string;
  /** Using its value changes that value, as with an iterator, a random generator or an open file. */
  advances?: boolean;
  /** The keywords with which its value is an iterator. */
  advancesWith?: string[];
  /** Its value has as many items as its object, or as a function's first argument. */
  keepsLength?: boolean;
  /** Its value is sure to be a collection that `+=` changes in place. */
  givesMutable?: boolean;
  /** It is an attribute whose value the copies of its object may have too. */
  isSharedByCopies?: boolean;
  /** Its value is a number, or an array of them. */
  givesNumber?: boolean;
  /** Its value is an array of truth values. */
  givesMask?: boolean;
  /** Its value is the path that its arguments make together. */
  joinsPath?: boolean;
  /** Its value is text that depends on the print options. */
  formats?: boolean;
}

/** What a call does with its object and its arguments. */
interface ArgumentFact {
  /** What it changes in place. The keywords `inplace`, `out` and `copy` count for every call, and need no row. */
  mutates?: Argument;
  /** A positional argument at this place or later may tell it to work in place. */
  inPlaceFrom?: number;
  /** It puts its other arguments, or their items, into what it mutates. */
  stores?: boolean;
  /** Doing it twice gives another result than doing it once. */
  accumulates?: boolean;
  /** It fits its object, and the objects inside that. With `afresh`, nothing is left of an earlier fit. */
  fits?: "afresh" | "further";
  /** The argument that it calls, besides `key`. The project's own functions count wherever they are given. */
  callback?: number;
  /** It is done with the functions that it is given when it returns. */
  isEager?: boolean;
  /** It goes through the iterators that it is given before it returns. */
  consumes?: boolean;
}

/** What a call means for the place where code is defined. */
interface DefinitionFact {
  /** Its value is a class, or something else that an annotation can name. */
  makes?: "class" | "type";
  /** It does nothing but build a part of a definition, and keeps no state. */
  onlyBuilds?: boolean;
  /** What it decorates still runs its own code when it is called. */
  keepsCode?: boolean;
  /** It may save functions and classes or send them to workers: by their names, or else with their code. */
  pickles?: "by name" | "by value";
  unpickles?: boolean;
  /** It looks for the notebook's names in `__main__`. */
  searchesMain?: boolean;
  /** Its value cleans up when nothing refers to it any more, as a temporary folder does. */
  hasFinalizer?: boolean;
}

/** What a call does to the Python that it runs in. */
interface ProcessFact {
  /** Importing this name has an effect. With `false`, a library whose calls have no role is known to have none. */
  importSetsUp?: boolean;
  /**
   * What the set-up that it does means for later imports. With `other modules`, one that is not loaded yet may be found
   * elsewhere or load otherwise. If no row tells, it may have patched any library.
   */
  importsGet?: "the same" | "other modules";
  /** It runs code that may use any global, or with no argument it lists them. */
  globals?: "runs" | "lists";
  /** Its first argument is a string in this language, and it looks the names in that up among its caller's variables. */
  looksUp?: Language;
  /** It may turn later warnings into errors, and its arguments tell. */
  handlesWarnings?: boolean;
  /** Given an argument, it may send what later code prints or logs to a file or an object. */
  capturesOutput?: boolean;
  /** What it does with the event loop, which is always running in Jupyter. */
  eventLoop?: "needs" | "starts task" | "turns";
  /** It may bind globals that the code does not name. */
  bindsNames?: boolean;
  /** It makes a decorator, whose class becomes the attribute that its first argument names. */
  addsAttribute?: boolean;
}

/** What a call does to files, the network and the clock. */
interface OutsideFact {
  /** The file that it uses. With `mode`, a mode such as `"w"` at that place can change the access. */
  file?: { access: FileAccess; path: Argument; mode?: number };
  /** It gets a data set that no path names. */
  loadsData?: boolean;
  /** Its first argument is a command for a shell or another program. */
  spawns?: boolean;
  /** It uses the network: always, or where it is given an address. */
  network?: "always" | "with a URL";
  /** It writes to this place, where nothing can be put back. */
  sendsTo?: string;
  /** It may do so, and this argument tells. */
  sendsIf?: "method" | "data" | "connection" | "query";
  /** What it tells of the time. */
  clock?: "date" | "timestamp" | "stopwatch" | "date by default" | "parses now";
}

/** What a call does with paths. */
interface PathFact {
  /** It takes a `Path` wherever it takes text, in every version that runs on Python 3.7. */
  takesPathObjects?: boolean;
  /** So many of its first arguments are paths that it moves, copies or removes. */
  altersPaths?: number;
  /** It gives `paths` that start as the one that it is given, or `entries` that hold such paths. */
  lists?: "paths" | "entries";
  /** It gives the items of its first argument. */
  passesItems?: boolean;
  /** Its value is a path that starts as its first argument does. */
  extendsPath?: boolean;
  /** It may depend on the working folder, whatever it is given. */
  usesFolder?: boolean;
}

/** What a call does with random numbers. */
interface ChanceFact {
  seeds?: Stream[];
  /** It draws from this generator unless it is given a seed. An estimator draws when it is fitted. */
  drawsFrom?: Stream;
  /** The same, but only with some arguments or some data. */
  mayDrawFrom?: Stream;
  /** The keywords with which an estimator may draw from numpy's generator after all. */
  drawsWith?: string[];
  /** It draws only if `shuffle` is true, and this is the default. */
  shuffles?: boolean;
  /** It makes a generator, which seeds itself from the system unless it is given a seed. */
  makesGenerator?: boolean;
  /** The keyword for a seed of its own. With `none`, nothing can seed it. */
  takesSeed?: "random_state" | "seed" | "none";
}

/** What the values that have a method are like. These stand in rows for all their methods. */
interface ValueFact {
  /** They are arrays or frames, which copy the numbers that they are given. */
  isData?: boolean;
  /** They are Python's own, and call nothing that lies inside them. */
  isBuiltinType?: boolean;
  /** They behave as scikit-learn's estimators do. */
  isEstimator?: boolean;
  /** They fit the very estimators that they were given, and no clones. */
  fitsItsSteps?: boolean;
  /** They keep the very data that they were fitted on. */
  keepsItsData?: boolean;
  /** They are connections to a database server. */
  isOnServer?: boolean;
  /** Importing their library loads all its submodules. */
  loadsItsSubmodules?: boolean;
  /** In a `with`, they may let the run go on after an error. */
  swallowsErrors?: boolean;
  /** They tell of the process, which a call of unknown effect may have changed. */
  tellsOfProcess?: boolean;
  /** Where one stands for a path, it is open already, or lies in a folder of the system's. */
  isNoPath?: boolean;
  /** Looking up a key adds it. */
  addsMissingKeys?: boolean;
}

/**
 * A fact about some functions (`in`), methods (`on`) or both. Each text is a list of words.
 *
 * - `in` lists modules, each with its submodules. `builtins` is Python's own, and `*` is any.
 * - `on` lists the modules whose values have the method. `?` is a value of unknown origin, and `*` is any value.
 * - In `names`, `*` stands for any part of a name, and `[A-Z]*` for the name of a class.
 */
export type Row = ({ in: string } | { on: string }) & { names: string } & Fact;
