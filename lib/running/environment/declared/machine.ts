// The indexes that this machine's pip and uv are set to use. uv reads none of pip's settings.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse as parseToml } from "smol-toml";
import { entriesOf, textIfThere } from "../../../support/file_system.ts";
import { exists, homeDir, IS_WINDOWS, statOf } from "../../../support/paths.ts";
import { isMainIndex, urlOf } from "../indexes.ts";
import { located } from "./pip.ts";
import { addressOf } from "./places.ts";
import { fromUvSettings } from "./uv.ts";

const PIP_KEYS = ["index-url", "extra-index-url", "find-links", "no-index"];

const env = (name: string) => Deno.env.get(name) || undefined;

function configFolder(): string {
  return env(IS_WINDOWS ? "APPDATA" : "XDG_CONFIG_HOME") ?? join(homeDir() ?? "", ".config");
}

/** A project's `own` places, and then this machine's. `python` is the user's, whose environment may have a `pip.conf`. */
export function withMachineIndexes(
  own: string[],
  { usesPip, python }: { usesPip: boolean; python?: string },
): string[] {
  const isEmpty = (place: string) => {
    const path = place.startsWith("--find-links file:") && fileURLToPath(urlOf(place));
    return path && !statOf(path)?.isFile && !entriesOf(path).length;
  };
  const all = [...own, ...[...usesPip ? ofPip(python) : [], ...ofUv()].filter((place) => !isEmpty(place))];
  return all.filter((place) => !isMainIndex(place) || place === all.find(isMainIndex));
}

/** In pip's order, in which a later file wins. */
function pipFiles(python?: string): string[] {
  const [home, name, chosen] = [homeDir() ?? "", IS_WINDOWS ? "pip.ini" : "pip.conf", env("PIP_CONFIG_FILE")];
  if (chosen === "/dev/null" || chosen === "nul") return [];
  const system = IS_WINDOWS
    ? [join(env("PROGRAMDATA") ?? "", "pip")]
    : [...(env("XDG_CONFIG_DIRS") ?? "/etc/xdg").split(":").map((folder) => join(folder, "pip")), "/etc"];
  const users = [
    join(home, IS_WINDOWS ? "pip" : ".pip"),
    join(configFolder(), "pip"),
    join(home, "Library/Application Support/pip"),
  ];
  const folders = [
    ...system,
    ...chosen && exists(chosen) ? [] : users,
    ...python ? [dirname(dirname(python))] : [],
  ];
  return [...folders.map((folder) => join(folder, name)), ...chosen ? [chosen] : []];
}

function ofPip(python?: string): string[] {
  const sections = pipFiles(python).flatMap((path) =>
    (textIfThere(path) ?? "").replace(/^\s*[#;].*/gm, "").split(/^(?=\[)/m)
  );
  const settings = new Map<string, string>();
  for (const title of ["[global]", "[install]"]) {
    const text = sections.filter((section) => section.startsWith(title)).join("\n");
    for (const [, key, value] of text.matchAll(/^([\w-]+)[ \t]*[=:](.*(?:\s*\n[ \t]+\S.*)*)/gm)) {
      settings.set(key.toLowerCase().replaceAll("_", "-"), value);
    }
  }
  return PIP_KEYS.flatMap((key) => {
    const value = env(`PIP_${key.toUpperCase().replaceAll("-", "_")}`) ?? settings.get(key) ?? "";
    if (key === "no-index") return /^\s*(1|y|yes|true|on)\s*$/i.test(value) ? ["--no-index"] : [];
    return value.match(/\S+/g)?.map((place) => `--${key} ${located(place, Deno.cwd())}`) ?? [];
  });
}

function ofUv(): string[] {
  const variables = {
    "--index-url": env("UV_DEFAULT_INDEX") ?? env("UV_INDEX_URL"),
    "--extra-index-url": [env("UV_INDEX"), env("UV_EXTRA_INDEX_URL")].join(" "),
  };
  const given = Object.entries(variables).flatMap(([option, value = ""]) =>
    [...value.matchAll(/(?:([\w-]+)=)?(\S+)/g)].map(([, name, url]) =>
      `${option} ${addressOf({ name, url }, Deno.cwd())}`
    )
  );
  const file = env("UV_CONFIG_FILE") ?? join(configFolder(), "uv", "uv.toml");
  try {
    return [...given, ...fromUvSettings(parseToml(textIfThere(file) ?? ""), dirname(file)).indexes];
  } catch {
    // uv itself reports a broken file.
    return given;
  }
}
