import pixelmatch from "pixelmatch";
import upng from "upng-js";

const THUMBNAIL_SIDE = 16;

interface Decoded {
  width: number;
  height: number;
  depth: number;
}

// The package has no types.
const UPNG: {
  decode(png: ArrayBuffer): Decoded;
  toRGBA8(image: Decoded): ArrayBuffer[];
  encode(frames: ArrayBuffer[], width: number, height: number, colours: number): ArrayBuffer;
} = upng;

export interface Picture extends Decoded {
  /** RGBA, a byte for each channel, for each frame of an animation. */
  frames: Uint8Array[];
}

export function decodePng(png: Uint8Array): Picture {
  const image = UPNG.decode(new Uint8Array(png).buffer);
  const { width, height, depth } = image;
  return { width, height, depth, frames: UPNG.toRGBA8(image).map((frame) => new Uint8Array(frame)) };
}

/** The mean colour of each square of a coarse grid, which figures that look alike have in common. */
export function thumbnailOf({ width, height, frames: [pixels] }: Picture): number[] {
  const sums: number[] = Array(THUMBNAIL_SIDE ** 2 * 3).fill(0);
  const weight = THUMBNAIL_SIDE ** 2 / (width * height);
  for (let at = 0; at < width * height; at++) {
    const [row, column] = [Math.floor(at / width) / height, at % width / width].map((share) =>
      Math.floor(share * THUMBNAIL_SIDE)
    );
    for (let channel = 0; channel < 3; channel++) {
      // Ink is counted, so that the white around a plot weighs nothing.
      sums[(row * THUMBNAIL_SIDE + column) * 3 + channel] += (255 - pixels[at * 4 + channel]) * weight;
    }
  }
  return sums;
}

/** How many pixels differ at all, and a picture of where. The smaller figure is padded with transparency. */
export function pixelDifference(
  reference: Picture,
  candidate: Picture,
): { pixels: number; diff(): Uint8Array } {
  const [width, height] = [
    Math.max(reference.width, candidate.width),
    Math.max(reference.height, candidate.height),
  ];
  const [left, right] = [reference, candidate].map((picture) => {
    const padded = new Uint8Array(width * height * 4);
    for (let row = 0, length = picture.width * 4; row < picture.height; row++) {
      padded.set(picture.frames[0].subarray(row * length, (row + 1) * length), row * width * 4);
    }
    return padded;
  });
  // Counted here, since pixelmatch blends transparency away before it compares.
  const [mine, theirs] = [left, right].map(({ buffer }) => new Uint32Array(buffer));
  const pixels = mine.reduce((sum, pixel, at) => sum + Number(pixel !== theirs[at]), 0);
  const diff = () => {
    const marked = new Uint8Array(left.length);
    pixelmatch(left, right, marked, width, height, { threshold: 0, includeAA: true, alpha: 0.25 });
    return new Uint8Array(UPNG.encode([marked.buffer], width, height, 0));
  };
  return { pixels, diff };
}
