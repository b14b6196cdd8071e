import { Buffer } from "node:buffer";
import { join } from "node:path";
import type { Reference } from "../../lock/reference/reference.ts";
import { lastVerifyFolder } from "../../lock/reference/pending.ts";
import { sampleOf } from "../../lock/reference/sample.ts";
import { UserError } from "../../support/errors.ts";
import { copyFile, textIfThere } from "../../support/file_system.ts";
import { keepOutOfGit } from "../../support/git.ts";
import { exists, realPath, typedPath } from "../../support/paths.ts";
import { failuresOf } from "../../lock/trial/verification.ts";
import { cardSvg } from "./card.ts";
import { prepareCard } from "./card_png.ts";
import { evidenceText } from "../../support/evidence.ts";
import { reportHtml } from "./html.ts";
import { reportMarkdown } from "./markdown.ts";
import { previewsOf } from "./previews.ts";
import type { Report } from "./report.ts";

export interface ReportFiles {
  card: { svg: string; png: string };
  report_md: string;
  report_json: string;
  report_html: string;
}

const TEXT_FILES = ["report.md", "report.html", "report.json", "card.svg"];
const IMAGE = /^images\/figure_\d+\.\w+\.png$/;

/** A file of that name that nbproof did not write. */
function foreignFileIn(folder: string): string | undefined {
  const isOurs = (name: string) =>
    /Written by nbproof|content="nbproof"|"nbproof": "/.test(
      textIfThere(join(folder, name))?.slice(0, 2000) ?? "",
    );
  return [...TEXT_FILES, "card.png"].find((name) =>
    exists(join(folder, name)) && !isOurs(name.replace("png", "svg"))
  );
}

/** A masked column can reach any value, key, figure or message, so a report of the full data holds none of them. */
function withoutData(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (/^(differences|left_out|within_tolerance|notes|traceback)$/.test(key)) return [];
  if (/^(by_value|images|diff_image|tables|may_be|unread|undecided)$/.test(key)) return undefined;
  const namesAPart = key === "detail" && !!(this.undecided || this.unread || this.may_be);
  const isUnproven = this.verdict === "pipeline_failed" || this.verdict === "inconclusive";
  const tellsOfError = key === "evalue" || namesAPart || (key === "reason" && isUnproven);
  return tellsOfError || (key === "summary" && "role" in this) ? "(hidden by --mask)" : value;
}

/** Where `pipeline` puts its report. */
export function evidenceFolder(out: string): string {
  return join(out, foreignFileIn(join(out, "evidence")) ? "nbproof-evidence" : "evidence");
}

/** Writes the report in every form, and the card. `verifyFolder` holds the pictures of figures that differ. */
export async function writeReport(
  folder: string,
  given: Report,
  reference?: Reference,
  verifyFolder: string | undefined = reference && lastVerifyFolder(reference.folder),
): Promise<ReportFiles> {
  const foreign = foreignFileIn(folder);
  if (foreign) {
    throw new UserError(
      `${typedPath(join(folder, foreign))} is there, and nbproof did not write it.`,
      "Pass --out with another folder.",
    );
  }
  const sample = reference && sampleOf(reference);
  const isPrivate = !!sample?.conditions.sample.mask?.length;
  const json = evidenceText(JSON.stringify(given, isPrivate ? withoutData : undefined, 1));
  const report: Report = JSON.parse(json);
  const images = report.verify.figures.flatMap(({ images }) => Object.values(images ?? {})).filter((name) =>
    IMAGE.test(name) && exists(join(verifyFolder!, name))
  );
  Deno.mkdirSync(folder, { recursive: true });
  if (reference?.privacy) keepOutOfGit(folder, [...TEXT_FILES, "card.png", "images"]);
  for (const name of images) {
    if (realPath(folder) !== realPath(verifyFolder!)) copyFile(join(verifyFolder!, name), join(folder, name));
  }
  const image = (name: string) =>
    images.includes(name) ? Buffer.from(Deno.readFileSync(join(folder, name))).toString("base64") : undefined;
  const svg = cardSvg(report);
  const changed = new Set(failuresOf(report.verify).flatMap(({ name, moved_to }) => moved_to ? [] : name));
  const previews = sample
    ? [
      { text: "These are the results on the sample. The full data stays private." },
      ...await previewsOf(sample, new Set()),
    ]
    : reference && await previewsOf(reference, changed);
  const texts = [reportMarkdown(report), reportHtml(report, image, previews), `${json}\n`, svg];
  const [report_md, report_html, report_json, card] = TEXT_FILES.map((name, at) => {
    Deno.writeTextFileSync(join(folder, name), texts[at]);
    return join(folder, name);
  });
  const png = join(folder, "card.png");
  Deno.writeFileSync(png, (await prepareCard())(svg));
  return { card: { svg: card, png }, report_md, report_json, report_html };
}
