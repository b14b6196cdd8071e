import { inPackage } from "./worker.ts";
import blame from "./worker/predictor/blame.py" with { type: "text" };
import bundle from "./worker/predictor/bundle.py" with { type: "text" };
import confidence from "./worker/predictor/confidence.py" with { type: "text" };
import proof from "./worker/predictor/proof.py" with { type: "text" };

/** What a recorded run needs to save its predictor. */
export const BUNDLE_SOURCES = inPackage("predictor", { bundle });

/** The worker that proves a saved predictor. */
export const PREDICTOR_SERVICE = {
  module: "predictor.proof",
  sources: { ...BUNDLE_SOURCES, ...inPackage("predictor", { blame, confidence, proof }) },
};
