import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { fromFragment, toFragment } from "../src/link.js";

const project = (text, path = "a.sctx") => ({ main: path, files: [{ path, text }] });
const link = (value) => `#v1.${deflateSync(JSON.stringify(value)).toString("base64url")}`;

test("a fragment gives its project back", async () => {
  const wanted = project('scchart A "é🕯\\" { }\n'.repeat(500));
  const fragment = await toFragment(wanted);
  assert.match(fragment, /^#v1\.[\w-]{1,300}$/);
  assert.deepEqual(await fromFragment(fragment), wanted);
});

test("a fragment that is cut short anywhere is damaged", async () => {
  const fragment = await toFragment(project("scchart A { }"));
  for (let end = 2; end < fragment.length; end++) await assert.rejects(fromFragment(fragment.slice(0, end)), /damaged/);
});

test("other bad fragments tell their cause", async () => {
  const file = { path: "a.sctx", text: "" };
  for (const [fragment, cause] of [
    ["#v1.%%%", /damaged/],
    ["#v2.abc", /later version/],
    [`#v1.${"A".repeat(1e6)}`, /at most 4 MiB/],
    [link(project(" ".repeat(5 << 20))), /at most 4 MiB/],
    [link(null), /no list of files/],
    [link(project(7)), /no list of files/],
    [link(project("", "../a.sctx")), /relative path/],
    [link(project("", "a.exe")), /no chart, trace or header/],
    [link(project("", "a.jsonl")), /no chart to run/],
    [link({ main: "b.sctx", files: [file] }), /no chart to run/],
    [link({ main: "a.sctx", files: [file, file] }), /same name/],
  ]) {
    await assert.rejects(fromFragment(fragment), cause);
  }
});

test("no link is made that would not open", async () => {
  await assert.rejects(toFragment(project(" ".repeat(5 << 20))), /at most/);
  await assert.rejects(toFragment(project(randomBytes(800000).toString("base64"))), /at most/);
});
