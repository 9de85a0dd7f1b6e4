import { type Cursor, corrupt } from "./cursor.js";
import type { Hdf5File } from "./file.js";

export const MESSAGE = {
  dataspace: 0x01,
  linkInfo: 0x02,
  datatype: 0x03,
  fillValue: 0x05,
  link: 0x06,
  externalFiles: 0x07,
  layout: 0x08,
  filters: 0x0b,
  attribute: 0x0c,
  continuation: 0x10,
  symbolTable: 0x11,
  attributeInfo: 0x15,
  cacheImage: 0x18,
};

const SHARED = 0x02;

interface Message {
  type: number;
  shared: boolean;
  body: Cursor;
}

/** The messages that describe one group, dataset or named type. */
export class ObjectHeader {
  readonly #messages: Message[] = [];

  constructor(
    readonly file: Hdf5File,
    readonly address: number,
  ) {
    const { block, flags } = firstBlock(file, address);
    const blocks = [block];
    const seen = new Set<number>();
    for (const block of blocks) {
      for (const message of messagesIn(block, flags)) {
        if (message.type !== MESSAGE.continuation) {
          this.#messages.push(message);
          continue;
        }
        const [next, length] = [message.body.address(), message.body.length()];
        if (seen.has(next)) throw corrupt("an object's header contains a loop");
        seen.add(next);
        blocks.push(
          flags === undefined ? file.read(next, length) : file.checked(next, length - 4, "OCHK"),
        );
      }
    }
  }

  has(type: number): boolean {
    return this.#messages.some((message) => message.type === type);
  }

  all(type: number): Cursor[] {
    return this.#messages
      .filter((message) => message.type === type)
      .map((message) => this.#bodyOf(message));
  }

  first(type: number): Cursor | undefined {
    const message = this.#messages.find((message) => message.type === type);
    return message && this.#bodyOf(message);
  }

  #bodyOf({ type, shared, body }: Message): Cursor {
    return shared ? sharedMessage(this.file, body, type) : body.copy();
  }

  /** A message that must be in this header itself. Refusing a shared one prevents loops. */
  own(type: number): Cursor {
    const message = this.#messages.find((message) => message.type === type && !message.shared);
    if (!message) throw corrupt(`the object at address ${this.address} is incomplete`);
    return message.body.copy();
  }
}

/** Follows a pointer to a message of another object, such as a named type. */
export function sharedMessage(file: Hdf5File, pointer: Cursor, type: number): Cursor {
  const body = pointer.copy();
  const [version, place] = [body.uint(1), body.uint(1)];
  if (version === 3 && place === 1) throw sharedTableUnsupported();
  body.skip(version === 1 ? 6 + file.widths.length : 0);
  return new ObjectHeader(file, body.address()).own(type);
}

export function sharedTableUnsupported(): Error {
  return new Error("HDF5's shared message tables are not supported; h5repack can remove them");
}

/** Only version 2 has flags. */
function firstBlock(file: Hdf5File, address: number): { block: Cursor; flags?: number } {
  const start = file.read(address, 16);
  if (start.bytes[start.at] === 1) return { block: file.read(address + 16, start.skip(8).uint(4)) };
  if (!start.takes("OHDR")) throw corrupt(`there is no object at address ${address}`);
  const flags = start.skip(1).uint(1);
  const sizeAt = 6 + (flags & 0x20 ? 16 : 0) + (flags & 0x10 ? 4 : 0);
  const width = 1 << (flags & 3);
  const size = file.read(address + sizeAt, width).uint(width);
  return { block: file.checked(address, sizeAt + width + size, "").skip(sizeAt + width), flags };
}

function messagesIn(block: Cursor, flags: number | undefined): Message[] {
  const typeWidth = flags === undefined ? 2 : 1;
  const padding = flags === undefined ? 3 : flags & 0x04 ? 2 : 0;
  const messages: Message[] = [];
  while (block.remaining >= typeWidth + 3 + padding) {
    const type = block.uint(typeWidth);
    const size = block.uint(2);
    const shared = (block.uint(1) & SHARED) !== 0;
    const body = block.skip(padding).part(size);
    if (type !== 0) messages.push({ type, shared, body });
  }
  return messages;
}
