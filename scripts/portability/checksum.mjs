// checksum.mjs MODULE CHART…: the `main` of checksum.c, for WebAssembly.
import { readFileSync } from "node:fs";

const [module, ...charts] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(module));
const { memory, scratch, play } = /** @type {any} */ (instance.exports);

for (const chart of charts) {
  const name = Buffer.from(`${chart}\0`);
  const source = readFileSync(chart);
  for (let run = 0; run < 4; run++) {
    new Uint8Array(memory.buffer).set(Buffer.concat([name, source]), scratch());
    const sum = play(scratch(), scratch() + name.length, source.length, 1 + (run % 2), run >> 1);
    console.log(chart, run, BigInt.asUintN(64, sum).toString(16));
  }
}
