import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

const read = (name) => readFileSync(join(process.env.PLAYGROUND, name), "utf8");

test("the archive has the notices of the crates and the npm packages in it", () => {
  assert.match(
    read("THIRD-PARTY-NOTICES.txt"),
    /^elkrs \S+ \(EPL-2.0\)[^]*^wasm-bindgen [^]*# Eclipse Public License/m,
  );
  assert.match(read("NPM-NOTICES.txt"), /^@codemirror\/view \S+ \(MIT\)\n\nMIT License[^]*^style-mod /m);
  assert.doesNotMatch(read("NPM-NOTICES.txt"), /esbuild/);
});
