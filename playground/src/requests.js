// What the module is asked and what it answers; `crates/tickchart-playground` is the other side. Only the type checker
// reads this file.

/**
 * @typedef {{path: string, text: string}} ProjectFile
 * @typedef {{main: string, files: ProjectFile[]}} Project `main` is the path of the chart that runs.
 * @typedef {{title: string, project: Project}} Sample
 *
 * @typedef {[number, number]} Position A line from 0, and a column in UTF-16.
 * @typedef {[Position, Position]} Range
 * @typedef {{path: string, edits: {range: Range, text: string}[]}[]} Change
 *
 * @typedef {{range: Range, kind: string}} Colour
 * @typedef {{range: Range, isError: boolean, message: string, remarks: string[]}} Diagnostic
 * @typedef {{title: string, cures: string, change: Change}} Fix `cures` is the message of a diagnostic.
 * @typedef {{range: Range, code: string, doc: string}} Hover
 * @typedef {{label: string, kind: string, detail: string, doc: string, text: string, snippet: string | null}} Item
 *
 * @typedef {object} Finding
 * @property {"holds" | "fails" | "undecided"} verdict
 * @property {string} text The counterexample as a trace, or the reason why it is undecided.
 * @property {number} states
 * @property {string[]} conditions
 * @property {string[]} warnings
 *
 * @typedef {{ask: "text", path: string, question: {for: string}}
 *   | {ask: "compile" | "properties", main: string}
 *   | {ask: "post", main: string, path: string}
 *   | {ask: "prove", main: string, number: number}
 *   | {ask: "starters" | "decode" | "main"}} Request
 *
 * @typedef {{request: Request, body: string | Blob, texts: [string, string | undefined][]}} Job
 *   `texts` are the files that have changed or gone since the last job.
 * @typedef {{module: WebAssembly.Module} | Job} ToWorker
 * @typedef {{answer: unknown} | {refusal: string} | {trap: string} | {states: number}} FromWorker
 */

export {};
