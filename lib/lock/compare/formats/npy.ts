import type { Node } from "../../../running/record/node.ts";
import { isNumericStorage } from "../elements.ts";
import { littleEndian } from "./plain.ts";

/** A `.npy` of plain numbers. Throws for any other, which is then compared by its bytes. */
export function decodeNpy(bytes: Uint8Array): Node {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const start = bytes[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = new TextDecoder().decode(bytes.subarray(0, start));
  const [, endian, storage, order, sizes] =
    /'descr': '([<|>])(\w+)', 'fortran_order': (\w+), 'shape': \(([\d, ]*)\)/
      .exec(header) ?? [];
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  const size = shape.reduce((product, length) => product * length, Number(storage.slice(1)));
  if (!isNumericStorage(storage) || start + size !== bytes.length) {
    throw new Error("it is not one plain array");
  }
  const isTransposed = order === "True";
  return {
    kind: "array",
    type: isTransposed ? "transposed ndarray" : "ndarray",
    dtype: storage,
    shape: isTransposed ? shape.reverse() : shape,
    storage,
    data: { bytes: endian === ">" ? littleEndian(bytes.subarray(start), storage) : bytes.subarray(start) },
  };
}
