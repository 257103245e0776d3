// Runs the grammars in the TextMate engine that VS Code uses, loaded by the paths in the extension's manifest.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { extname, join } from "node:path";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const extension = join(import.meta.dirname, "..");
const repository = join(extension, "../..");
const read = (...path) => readFileSync(join(...path), "utf8");
const { languages: all, grammars } = JSON.parse(read(extension, "package.json")).contributes;
// The others are VS Code's own, such as XML.
const languages = all.filter(({ configuration }) => configuration);

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => {
    const { path } = grammars.find((grammar) => grammar.scopeName === scope);
    return textmate.parseRawGrammar(read(extension, path), path);
  },
});

const byExtension = new Map();
for (const { id, extensions } of languages) {
  const grammar = await registry.loadGrammar(grammars.find(({ language }) => language === id).scopeName);
  extensions.forEach((name) => byExtension.set(name, grammar));
}

/** Each token's text and innermost scope, which is "" if it has none. The text must close whatever it opens. */
function tokens(kind, text) {
  const found = [];
  let stack = textmate.INITIAL;
  for (const line of text.split(/\r?\n/)) {
    const result = byExtension.get(kind).tokenizeLine(line, stack);
    for (const { startIndex, endIndex, scopes } of result.tokens) {
      const scope = scopes.length > 1 ? scopes.at(-1).slice(0, -kind.length) : "";
      found.push([line.slice(startIndex, endIndex).trim(), scope]);
    }
    stack = result.ruleStack;
  }
  assert.equal(stack.depth, 1);
  return found.filter(([word]) => word !== "");
}

function expectScopes(kind, text, expected) {
  const found = new Map(tokens(kind, text).reverse());
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((word) => [word, found.get(word)])), expected);
}

// The quoted words between `start` and the end of that item, in a language's lexer.
function reservedWords(language, start) {
  const source = read(repository, "crates/tickchart-syntax/src", language, "lexer.rs");
  const [item] = source.slice(source.indexOf(start)).split("\n\n");
  return item.match(/(?<=")[a-z]+(?=")/g);
}

test("states, regions and transitions", () => {
  const chart = `scchart Guard extends Base {
    region Mind { initial state Idle is Waiting(2)
      immediate if after(0.5) && !gone do n++ abort to Fleeing shallow history } }`;
  expectScopes(".sctx", chart, {
    Guard: "entity.name.type",
    Base: "entity.name.type",
    Mind: "entity.name.namespace",
    initial: "storage.modifier",
    Idle: "entity.name.type.state",
    Waiting: "entity.name.type",
    if: "keyword.control",
    after: "entity.name.function",
    "!": "keyword.operator",
    gone: "variable.other",
    "abort to": "keyword.control.transition",
    Fleeing: "entity.name.type.state",
    shallow: "keyword.control.transition",
  });
});

test("tasks, failure, lists and messages", () => {
  const chart = `extern task walkTo(vec2 route[max 8])
    state Walk runs walkTo(post) fail to Lost
    failed state Lost { entry do send help(self) to medic }`;
  expectScopes(".sctx", chart, {
    task: "storage.type",
    walkTo: "entity.name.function",
    max: "storage.modifier",
    runs: "keyword.other.clause",
    "fail to": "keyword.control.transition",
    Lost: "entity.name.type.state",
    failed: "storage.modifier",
    send: "keyword.control",
    help: "entity.name.function",
    self: "variable.language",
    to: "keyword.control.transition",
  });
});

test("a clause is a keyword only behind the name of a state or a chart", () => {
  const source = read(repository, "crates/tickchart-syntax/src/sctx/grammar/clauses.rs");
  const words = source.match(/(?<=\(")[a-z]+(?=", Operand::)/g);
  assert.ok(words.length > 10);
  for (const word of words) {
    expectScopes(".sctx", `state Eat is Meal(2) ${word} x`, { [word]: "keyword.other.clause" });
  }
  expectScopes(".sctx", "scchart Hunt sequence {}", { sequence: "keyword.other.clause" });
  const names = ["score", "race", "best", "weight", "retry", "task", "failed", "send", "fail", "until"];
  const chart = `state Eat when(f(score) > race) runs best = ask() { int weight }
    state Rest if retry do task = failed + send + fail + until go to Eat`;
  expectScopes(".sctx", chart, Object.fromEntries(names.map((name) => [name, "variable.other"])));
});

test("declarations, annotations and literals", () => {
  expectScopes(".sctx", '#hostcode-c "a\\"b"\n@Param input float state2 = 1.5e-3f + 0x1F + .5 + `if` + p.label', {
    "#hostcode-c": "keyword.control.directive",
    '\\"': "constant.character.escape",
    b: "string.quoted.double",
    "@Param": "storage.type.annotation",
    float: "storage.type",
    state2: "variable.other",
    "1.5e-3f": "constant.numeric",
    "0x1F": "constant.numeric",
    ".5": "constant.numeric",
    if: "string.interpolated.host",
    label: "variable.other.member",
  });
});

test("comments end where the compiler ends them", () => {
  expectScopes(".sctx", '/** state\n"doc */ a /**/ b /* plain */ "// text" c // rest', {
    '"doc': "comment.block.documentation",
    a: "variable.other",
    b: "variable.other",
    plain: "comment.block",
    "// text": "string.quoted.double",
    c: "variable.other",
    "// rest": "comment.line.double-slash",
  });
});

test("behavior scripts, in any letter case", () => {
  const script = `BEHAVIOR Patrol # note
    Sequence
      walk 2.5, "open
      IF danger Then crouch else Stack "Hide"
      set laps to ended`;
  expectScopes(".behavior", script, {
    BEHAVIOR: "storage.type",
    Patrol: "entity.name.type.state",
    "# note": "comment.line",
    Sequence: "keyword.other.section",
    walk: "entity.name.function.action",
    2.5: "constant.numeric",
    IF: "keyword.control",
    danger: "variable.other",
    crouch: "entity.name.function.action",
    Stack: "keyword.control.transition",
    Hide: "string.quoted.double",
    ended: "variable.other",
  });
});

test("every word that the compiler reserves is coloured", () => {
  const reserved = {
    ".sctx": reservedWords("sctx", "fn is_keyword"),
    ".behavior": reservedWords("behavior", "const KEYWORDS"),
  };
  for (const [kind, words] of Object.entries(reserved)) {
    assert.ok(words.length > 10);
    for (const word of words) {
      assert.match(tokens(kind, word)[0][1], /^(keyword|storage|support|constant|variable\.language)/, word);
    }
  }
});

test("the examples leave only punctuation without a scope", () => {
  const examples = readdirSync(join(repository, "examples")).filter((name) => byExtension.has(extname(name)));
  assert.equal(new Set(examples.map(extname)).size, byExtension.size);
  for (const name of examples) {
    const bare = tokens(extname(name), read(repository, "examples", name)).filter(([, scope]) => scope === "");
    bare.forEach(([text]) => assert.match(text, /^[\s(){}[\],;]+$/, name));
  }
});

test("each language's configuration names a comment that its grammar knows", () => {
  for (const { configuration, extensions } of languages) {
    const { lineComment } = JSON.parse(read(extension, configuration)).comments;
    assert.match(tokens(extensions[0], `${lineComment} state`)[0][1], /^comment\.line/);
  }
});
