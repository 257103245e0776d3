// What the server sends; `src/view.rs` makes it. Only the type checker reads this file.

/**
 * @typedef {{file: number, line: number, column: number, end_line: number, end_column: number}} Location
 * @typedef {boolean | number | string | Value[]} Value
 * @typedef {{name: string, shape: number[], values: string[], isList?: boolean}} Type A list's shape is its capacity.
 *
 * @typedef {object} State
 * @property {string} name
 * @property {number} identity Outlasts edits, also a rename or a move.
 * @property {string} key What commands call it.
 * @property {string} path
 * @property {number | null} region
 * @property {boolean} isReal Whether an instance can rest in it.
 * @property {boolean} isImplied Whether it only stands for a clause or a shape.
 * @property {boolean} canFold
 * @property {boolean} isCollapsed
 * @property {Location} location
 *
 * @typedef {object} Transition
 * @property {number} identity
 * @property {number} source
 * @property {number} target
 * @property {string} title
 * @property {string} trigger
 * @property {string} effects
 * @property {boolean} isImplied Whether it follows from a clause or a shape, and so has no arrow.
 * @property {boolean} isInterruption Whether it leads back to an earlier branch of a reactive fallback.
 * @property {Location} location
 *
 * @typedef {"input" | "parameter" | "output" | "local" | "hidden"} Role
 * @typedef {[number, number] | null} Range
 * @typedef {Named & {identity: number, role: Role, isOutput: boolean, range: Range, doc: string}} Variable
 * @typedef {{name: string, type: Type}} Named
 * @typedef {{name: string, doc: string, parameters: Named[]}} Signal
 * @typedef {{state: number, name: string, succeeded: Signal, failed: Signal}} Task
 *
 * @typedef {object} Chart
 * @property {State[]} states
 * @property {{name: string, parent: number, size: number}[]} regions
 * @property {Transition[]} transitions
 * @property {Variable[]} variables
 * @property {Signal[]} signals
 * @property {Task[]} tasks
 * @property {Named[]} queries
 * @property {{name: string, variable: number}[]} columns The numbers of a row.
 *
 * @typedef {object} Problem
 * @property {boolean} isError
 * @property {string} message
 * @property {string[]} help
 * @property {{location: Location, message: string}[]} labels
 *
 * @typedef {object} ChartDocument
 * @property {{path: string, text: string}[]} files
 * @property {Problem[]} problems
 * @property {number} deltaTime
 * @property {string} svg
 * @property {string | null} pictureFailure
 * @property {Chart | null} chart The last version that compiled.
 *
 * @typedef {object} Part
 * @property {string} text
 * @property {boolean} holds
 * @property {boolean} isEvent
 * @property {boolean} isCulprit
 * @property {string[]} values
 * @property {Location | null} location
 *
 * @typedef {{transition: number, verdict: string, sentence: string, rival: number | null, parts: Part[]}} Explanation
 * @typedef {"start" | "tick" | "control" | "edit"} Cause
 *
 * @typedef {object} Frame
 * @property {number} number
 * @property {Cause} cause
 * @property {number} ticks
 * @property {number} time
 * @property {boolean} isOld Whether it ran under an earlier version of the chart.
 * @property {boolean} isFinished
 * @property {(Value | null)[]} values
 * @property {(string | null)[]} texts
 * @property {Record<string, Value>} answers
 * @property {number[]} active
 * @property {number[]} exited
 * @property {number[]} taken
 * @property {Explanation[]} explanations
 * @property {{state: number, sentence: string}[]} standings Those of branches, and of other states with clauses.
 * @property {number[]} running The states whose tasks wait for an answer.
 * @property {string[]} events
 * @property {string | null} remark
 *
 * @typedef {{cause: Cause, active: number[], numbers: (number | null)[], isOdd: boolean, hasMoved: boolean}} Row
 * @typedef {{epoch: number, first: number, end: number, from: number, rows: Row[]}} History
 * @typedef {[number, number]} InstanceId
 * @typedef {{chart: number | null, instance: InstanceId | null, filter: string}} Choice
 *
 * @typedef {object} Game
 * @property {boolean} isConnected
 * @property {{id: number, name: string, instances: number}[]} charts
 * @property {Choice} choice
 * @property {{counts: number[], listed: [InstanceId, string][], matching: number} | null} crowd
 * @property {boolean} isGone
 * @property {string | null} failure
 *
 * @typedef {{frame: number, tick: number}} Moment
 * @typedef {{property: string, loopStart: Moment | null, end: Moment, isOutdated: boolean}} Counterexample
 *
 * @typedef {object} View
 * @property {number} revision
 * @property {number} chartRevision
 * @property {ChartDocument | null} document Only if it has changed.
 * @property {Frame | null} frame
 * @property {History | null} history
 * @property {boolean} isAtEnd
 * @property {string[]} breakpoints
 * @property {number[]} transitionBreakpoints
 * @property {string | null} stoppedAt
 * @property {number | null} stoppedBy The identity of that state or transition.
 * @property {{name: string, value: Value, isInFrame: boolean}[]} tuned The parameters that the user has set.
 * @property {Counterexample | null} counterexample
 * @property {Game | null} game
 *
 * @typedef {{kind: "state" | "transition", id: number}} Selection
 */

export {};
