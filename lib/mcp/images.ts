import type { CellOutput } from "../source/notebook/notebook.ts";
import { byteSize, count } from "../support/text.ts";
import type { Image, Reply } from "./tool.ts";

/** What models can look at. */
const MIME_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST_IMAGES = 20;
/** Clients drop the connection on a message of 10 MiB, and models take images of 5 MB. */
const MOST_BYTES = 5e6;

/** The reply with the outputs' images attached. */
export function withImages(reply: Reply, outputs: CellOutput[]): Reply {
  const all = outputs.flatMap((output): Image[] => {
    const data = "data" in output ? output.data : {};
    const mimeType = MIME_TYPES.find((mime) => typeof data[mime] === "string");
    return mimeType ? [{ mimeType, data: (data[mimeType] as string).replace(/\s/g, "") }] : [];
  });
  let bytes = 0;
  const images = all.filter(({ data }) => {
    const fits = isBase64(data) && bytes + data.length <= MOST_BYTES;
    if (fits) bytes += data.length;
    return fits;
  }).slice(0, MOST_IMAGES);
  const note = `[${
    count(all.length - images.length, "image")
  } left out: damaged, or past a reply's ${MOST_IMAGES} images and ${
    byteSize(MOST_BYTES)
  }. Save them to files to see them.]`;
  return { ...reply, images, parts: images.length < all.length ? [...reply.parts, note] : reply.parts };
}

function isBase64(data: string): boolean {
  return data.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(data);
}
