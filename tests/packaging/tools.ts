import { which } from "../../lib/support/which.ts";

/** Test options that skip a test where a program is missing, but never in CI, which installs it. */
export function needing(program: string) {
  return { ignore: !which(program) && !Deno.env.get("CI") };
}
