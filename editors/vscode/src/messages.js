// What the extension and the diagram's page tell each other. Only the type checker reads this file.

/**
 * A file is an index into those of the studio's document. Lines and columns count from 1, in characters.
 * @typedef {{file: number, line: number, column: number}} Place
 *
 * @typedef {(
 *   | {kind: "post", path: string, body: string}
 *   | {kind: "saveTrace", name: string, text: string}
 *   | {kind: "undo", command: "undo" | "redo"}
 * )} Question
 *
 * @typedef {(
 *   | {kind: "ready"}
 *   | {kind: "ask", id: string, question: Question}
 *   | {kind: "reveal", place: Place}
 *   | {kind: "chooseTrace"}
 * )} FromPage
 *
 * @typedef {(
 *   | {kind: "answer", id: string, result?: unknown, refusal?: string}
 *   | {kind: "cursor", place: Place}
 *   | {kind: "trace", name: string, text: string}
 *   | {kind: "showRun"}
 *   | {kind: "outage", reason: string}
 * )} ToPage
 */

export {};
