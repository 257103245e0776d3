// Bundles the extension and the studio's page into `dist`, with the notices of the packages that go into them.

import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: ["src/extension.js"],
  outfile: "dist/extension.cjs",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});
await build({
  entryPoints: ["webview/main.js", "webview/style.css"],
  outdir: "dist/page",
  bundle: true,
  format: "esm",
  target: "chrome124",
});
const page = "../../crates/tickchart-studio/page";
for (const name of readdirSync(page).filter((name) => /\.(html|css|svg)$/.test(name) && name !== "style.css")) {
  copyFileSync(join(page, name), join("dist/page", name));
}

/** @param {string} folder */
function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|thirdpartynotices)/i.test(file));
  if (!files.length) throw new Error(`${name} has no licence file`);
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${"=".repeat(80)}\n${name} ${version} (${license})`, ...texts].join("\n\n");
}

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const notices = [...new Set(folders)].sort().map(notice);
writeFileSync("dist/NPM-NOTICES.txt", ["extension.cjs holds the npm packages below.", ...notices, ""].join("\n\n"));
