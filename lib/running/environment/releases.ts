// Days, and when the data stack's versions came out.

/** The first day on which the data stack had wheels for Python 3.7. */
export const EARLIEST = "2018-08-31";

/** Each is a minor version and its month. */
const RELEASES: Record<string, string> = {
  matplotlib:
    "2.2=2018-03 3.0=2018-09 3.1=2019-05 3.2=2020-03 3.3=2020-07 3.4=2021-03 3.5=2021-11 3.6=2022-09 3.7=2023-02 3.8=2023-09 3.9=2024-05 3.10=2024-12",
  pandas:
    "0.23=2018-05 0.24=2019-01 0.25=2019-07 1.0=2020-01 1.1=2020-07 1.2=2020-12 1.3=2021-07 1.4=2022-01 1.5=2022-09 2.0=2023-04 2.1=2023-08 2.2=2024-01 2.3=2025-06",
  numpy:
    "1.15=2018-07 1.16=2019-01 1.17=2019-07 1.18=2019-12 1.19=2020-06 1.20=2021-01 1.21=2021-06 1.22=2021-12 1.23=2022-06 1.24=2022-12 1.25=2023-06 1.26=2023-09 2.0=2024-06 2.1=2024-08 2.2=2024-12 2.3=2025-06",
  "scikit-learn":
    "0.19=2017-08 0.20=2018-09 0.21=2019-05 0.22=2019-12 0.23=2020-05 0.24=2020-12 1.0=2021-09 1.1=2022-05 1.2=2022-12 1.3=2023-06 1.4=2024-01 1.5=2024-05 1.6=2024-12 1.7=2025-06",
};

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

export function daysAfter(date: string, days: number): string {
  return new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);
}

export function daysBetween(earlier: string, later: string): number {
  return Math.round((Date.parse(later) - Date.parse(earlier)) / 86_400_000);
}

/** A day shortly before the next minor version, when `version` was still the newest. */
export function dayOfVersion(library: string, version: string): string | undefined {
  const releases = RELEASES[library]?.split(" ").map((pair) => pair.split("=")) ?? [];
  const at = releases.findIndex(([minor]) => `${version}.`.startsWith(`${minor}.`));
  if (at === -1) return undefined;
  return releases[at + 1] ? daysAfter(releases[at + 1][1], -1) : daysAfter(releases[at][1], 120);
}
