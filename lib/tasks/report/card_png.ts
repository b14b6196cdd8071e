import { readAsset } from "../../../wasm/assets.ts";

let loading: Promise<(svg: string) => Uint8Array> | undefined;

/** Loads the renderer and its fonts, once. A caller may start this early. */
export function prepareCard(): Promise<(svg: string) => Uint8Array> {
  return loading ??= (async () => {
    const [{ initWasm, Resvg }, wasm, ...fontBuffers] = await Promise.all([
      import("@resvg/resvg-wasm"),
      readAsset("resvg"),
      readAsset("font"),
      readAsset("boldFont"),
    ]);
    await initWasm(wasm);
    return (svg) => {
      const drawing = new Resvg(svg, { font: { fontBuffers, defaultFontFamily: "DejaVu Sans" } });
      const image = drawing.render();
      try {
        return image.asPng();
      } finally {
        image.free();
        drawing.free();
      }
    };
  })();
}
