// The fragment of a shared link: `#v1.`, and then the project as JSON in UTF-8, compressed by zlib, in base64url.
// Links that people have shared must keep opening, so another layout needs another version.

/** @import {Project} from "./requests.js" */
import { checkProject } from "./project.js";

const MOST_CHARACTERS = 1_000_000;
const MOST_BYTES = 4 << 20;
const TOO_LARGE = "a link holds at most 4 MiB of text, in at most a million characters";

/** @param {Project} project */
export async function toFragment(project) {
  const json = new Blob([JSON.stringify(project)]);
  if (json.size > MOST_BYTES) throw new Error(TOO_LARGE);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const fragment = `#v1.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (fragment.length > MOST_CHARACTERS) throw new Error(TOO_LARGE);
  return fragment;
}

/** @param {string} fragment */
export async function fromFragment(fragment) {
  if (fragment.length > MOST_CHARACTERS) throw new Error(TOO_LARGE);
  const [, version, base64 = ""] = fragment.match(/^#v(\d{1,9})\.(.*)$/) ?? [];
  if (version && version !== "1") throw new Error("it was made by a later version of the playground");
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, next) {
      if ((size += chunk.length) > MOST_BYTES) next.error();
      else next.enqueue(chunk);
    },
  });
  let value;
  try {
    const packed = Uint8Array.from(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
    const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    value = await new Response(unpacked.pipeThrough(limit)).json();
  } catch (cause) {
    throw new Error(size > MOST_BYTES ? TOO_LARGE : "it is damaged; perhaps it was cut short when copied", { cause });
  }
  return checkProject(value);
}
