/** The user's choices on how values are compared. A tolerance that is absent has its default. */
export interface Strictness {
  rtol?: number;
  atol?: number;
  ignoreRowOrder?: boolean;
  ignoreColumnOrder?: boolean;
  ignoreIndex?: boolean;
  /** On by default. */
  checkDtype?: boolean;
  /** A figure, displayed value or printed line that the pipeline lacks is a difference, and so is a result that only it prints. */
  strict?: boolean;
  /** Compare the data and not its container, a model's results and not its insides, what a figure plots and not its pixels. */
  byValue?: boolean;
}
