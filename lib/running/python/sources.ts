import audit_events from "./worker/audit_events.py" with { type: "text" };
import boot from "./worker/boot.py" with { type: "text" };
import channel from "./worker/channel.py" with { type: "text" };
import event_loop from "./worker/event_loop.py" with { type: "text" };
import frontend from "./worker/frontend.py" with { type: "text" };
import ipython_shell from "./worker/ipython_shell.py" with { type: "text" };
import jupyter from "./worker/jupyter.py" with { type: "text" };
import lifetime from "./worker/lifetime.py" with { type: "text" };
import plain_magics from "./worker/plain_magics.py" with { type: "text" };
import plain_shell from "./worker/plain_shell.py" with { type: "text" };
import serve from "./worker/serve.py" with { type: "text" };
import shell from "./worker/shell.py" with { type: "text" };

/** The modules that every worker has, by their name below `worker/`. */
export const CORE_SOURCES: Record<string, string> = {
  audit_events,
  boot,
  channel,
  event_loop,
  frontend,
  ipython_shell,
  jupyter,
  lifetime,
  plain_magics,
  plain_shell,
  serve,
  shell,
};
