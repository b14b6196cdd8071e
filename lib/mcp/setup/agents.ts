import { join } from "node:path";
import { exists } from "../../support/paths.ts";
import { which } from "../../support/which.ts";
import type { Change } from "./change.ts";
import { jsonEntryIn, withJsonServer } from "./json_config.ts";
import { type Server, SERVER_NAME } from "./server_entry.ts";
import SKILL from "./SKILL.md" with { type: "text" };
import { withTomlServer } from "./toml_config.ts";

interface Agent {
  name: string;
  programs: string[];
  /** Its folder in the home folder, and the variable that moves it. */
  folder: string;
  variable?: string;
  /** The folder in which it looks for skills, if it does. */
  skills?(folder: string, home: string): string;
  register(server: Server, folder: string, home: string): Pick<Change, "path" | "edit" | "command">;
}

const AGENTS: Agent[] = [
  {
    name: "Claude Code",
    programs: ["claude"],
    folder: ".claude",
    variable: "CLAUDE_CONFIG_DIR",
    skills: (folder) => join(folder, "skills"),
    register: (server, _, home) => ({
      path: join(Deno.env.get("CLAUDE_CONFIG_DIR") || home, ".claude.json"),
      edit: (text) => withJsonServer(text, server),
      command(text) {
        // `claude mcp add` refuses a name that is taken, and an editor's extension brings no `claude`.
        const claude = jsonEntryIn(text) === undefined && which("claude");
        if (claude) {
          return [claude, "mcp", "add", "--scope", "user", SERVER_NAME, "--", server.command, ...server.args];
        }
      },
    }),
  },
  {
    name: "Codex",
    programs: ["codex"],
    folder: ".codex",
    variable: "CODEX_HOME",
    // It still reads its old folder. That one serves a Codex kept apart, and spares it a second copy of the skill.
    skills: (folder, home) =>
      Deno.env.get("CODEX_HOME") || exists(join(folder, "skills", SERVER_NAME))
        ? join(folder, "skills")
        : join(home, ".agents", "skills"),
    register: (server, folder) => ({
      path: join(folder, "config.toml"),
      edit: (text) => withTomlServer(text, server),
    }),
  },
  {
    name: "Cursor",
    programs: ["cursor", "cursor-agent"],
    folder: ".cursor",
    register: (server, folder) => ({
      path: join(folder, "mcp.json"),
      edit: (text) => withJsonServer(text, server),
    }),
  },
];

/** The changes for each agent that has a folder in `home` or a program on the `PATH`. */
export function changesForUser(home: string, server: Server): Change[] {
  return AGENTS.flatMap((agent): Change[] => {
    const folder = agent.variable && Deno.env.get(agent.variable) || join(home, agent.folder);
    if (!exists(folder) && !agent.programs.some(which)) return [];
    const registration: Change = {
      agent: agent.name,
      what: "server",
      ...agent.register(server, folder, home),
    };
    if (!agent.skills) return [registration];
    const path = join(agent.skills(folder, home), SERVER_NAME, "SKILL.md");
    return [registration, { agent: agent.name, what: "skill", path, edit: () => SKILL }];
  });
}

export function changesForProject(folder: string, server: Server): Change[] {
  return [{
    agent: "Project",
    what: "server",
    path: join(folder, ".mcp.json"),
    edit: (text) => withJsonServer(text, server),
  }];
}
