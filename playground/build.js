// `node build.js FOLDER` writes the site. scripts/release/playground.py runs it, once the module is in `generated`.

import { copyFileSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import { build } from "esbuild";
import { CHART } from "./src/project.js";

const PAGE = "../crates/tickchart-studio/page";
// The diagram and CodeMirror bring style elements of their own.
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'";

const site = resolve(process.argv[2]);
process.chdir(import.meta.dirname);
mkdirSync(site, { recursive: true });
const read = (/** @type {string[]} */ ...parts) => readFileSync(join(...parts), "utf8");

/** @param {string} main */
function example(main) {
  const files = [main, `${parse(main).name}.jsonl`].map((path) => ({ path, text: read("../examples", path) }));
  const title = files[0].text.match(/^(?:\/\/|#|<!--) (.*?\.)(?:\s|$)/m)?.[1];
  if (!title) throw new Error(`examples/${main} does not begin with a comment`);
  return { title, project: { main, files } };
}

const charts = readdirSync("../examples").filter((name) => CHART.test(name));
writeFileSync("generated/examples.json", JSON.stringify(charts.sort().map(example)));

await build({
  entryPoints: ["src/main.js", "src/worker.js", "src/playground.css"],
  absWorkingDir: import.meta.dirname,
  outdir: site,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome124", "firefox128", "safari18"],
});
copyFileSync("generated/tickchart_bg.wasm", join(site, "tickchart.wasm"));
for (const name of readdirSync(PAGE).filter((name) => /\.(css|svg)$/.test(name))) {
  copyFileSync(join(PAGE, name), join(site, name));
}

/** @type {[RegExp, string][]} */
const CHANGES = [
  [/<title>.*/, `<meta http-equiv="Content-Security-Policy" content="${POLICY}">\n<title>Tickchart playground</title>`],
  [/(?=<script )/, '<link rel="stylesheet" href="playground.css">\n'],
  [/(?=<section id="source")/, read("src/pane.html")],
];
let page = read(PAGE, "index.html").replaceAll("\r", "");
for (const [pattern, text] of CHANGES) {
  if (!pattern.test(page)) throw new Error(`the studio's page no longer has ${pattern}`);
  page = page.replace(pattern, () => text);
}
writeFileSync(join(site, "index.html"), page);
