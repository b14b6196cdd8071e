// As much of JSR as `deno publish` and `deno install` use, on loopback, to try what would be published.
import { join } from "node:path";
import config from "../deno.json" with { type: "json" };
import { sha256 } from "../lib/support/hash.ts";
import { outputOf } from "./shell.ts";

/** Keeps the one package that it is sent in `folder`. Deno finds it through `JSR_URL`. */
export function serveJsr(folder: string): Deno.HttpServer<Deno.NetAddr> {
  const { name, version, exports } = config;
  const manifest: Record<string, { size: number; checksum: string }> = {};

  async function publish(tarball: Uint8Array) {
    const archive = join(folder, "package.tgz");
    Deno.writeFileSync(archive, tarball);
    await outputOf(["tar", "-xzf", archive, "-C", folder]);
    for (const entry of (await outputOf(["tar", "-tzf", archive])).split("\n")) {
      const bytes = Deno.readFileSync(join(folder, entry));
      manifest[join("/", entry)] = { size: bytes.length, checksum: `sha256-${sha256(bytes)}` };
    }
    return Response.json({ id: "1", status: "success", error: null });
  }

  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const path = new URL(request.url).pathname;
    if (request.method === "POST") return publish(await request.bytes());
    if (path.startsWith("/api/") && !path.includes("/versions/")) return Response.json({});
    if (path === `/${name}/meta.json`) return Response.json({ versions: { [version]: {} } });
    if (path === `/${name}/${version}_meta.json`) return Response.json({ manifest, exports });
    const file = path.slice(`/${name}/${version}`.length);
    return file in manifest
      ? new Response(Deno.readFileSync(join(folder, file)))
      : Response.json({ code: "notFound", message: path }, { status: 404 });
  });
}
