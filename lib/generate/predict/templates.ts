import command from "../template/predict/command.py" with { type: "text" };
import following from "../template/predict/following.py" with { type: "text" };
import memory from "../template/predict/memory.py" with { type: "text" };
import learned from "../template/predict/learned.py" with { type: "text" };
import rows from "../template/predict/rows.py" with { type: "text" };
import scoring from "../template/predict/scoring.py" with { type: "text" };

/** The fixed Python of a predictor, by its path in the package's code. */
export const PREDICTOR_FILES: Record<string, string> = {
  "commands/predict.py": command,
  "support/learned.py": learned,
  "support/following.py": following,
  "support/memory.py": memory,
  "support/rows.py": rows,
  "support/scoring.py": scoring,
};
