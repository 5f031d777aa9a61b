// The data that the C files in harness/report/html put in a page. What was not measured is null.

/**
 * @typedef {object} PackedStacks As store/profile_json.h lays it out.
 * @property {string[]} texts
 * @property {string} functions
 * @property {string} frames
 * @property {string} nodes
 * @property {string} threads
 * @property {string} tallies
 *
 * @typedef {{root: ?string, files: Record<string, Record<number, string>>}} Sources
 * @typedef {{label: string, value: string, note: string}} Figure
 *
 * @typedef {object} Timeline As store/timeline_file.h lays it out.
 * @property {string} heading
 * @property {number[]} seconds
 * @property {{name: string, limit: ?number, values: (?number)[]}[]} series
 *
 * @typedef {{cells: string[], name: ?string, module: string, inlined: boolean, file: ?string, line: number}} Site
 *
 * @typedef {object} Instruction As in assembly.json.
 * @property {string} address
 * @property {string} text
 * @property {number} [weight]
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [inlined]
 * @property {string} [target]
 * @property {string} [callee]
 * @property {boolean} [after_gap]
 *
 * @typedef {{name: string, compiled_as?: string, weight: number, instructions: Instruction[]}} Code
 * @typedef {{weight: number, functions: Code[]}} Assembly
 *
 * @typedef {object} ProfileData
 * @property {"profile"} kind
 * @property {string} title
 * @property {Figure[]} figures
 * @property {string} remarks
 * @property {{level: string, findings: {seen: string, remedy: string}[]}} grade
 * @property {?string} counters
 * @property {?string} host
 * @property {string} unit
 * @property {?number} per_op What the whole profile stands for in an iteration.
 * @property {PackedStacks} stacks
 * @property {?PackedStacks} interpreted The same, as the author of an interpreted program sees it.
 * @property {number} loop_thread Or 0.
 * @property {string[]} breakdowns
 * @property {?string} missing_lines
 * @property {{heading: string, columns: Grid["columns"], rows: Site[]}[]} sites
 * @property {?Assembly} assembly
 * @property {Sources} sources
 * @property {?Timeline} timeline
 *
 * @typedef {object} Grid
 * @property {string} heading
 * @property {{heading: string, is_figure: boolean}[]} columns
 * @property {{name: string, cells: string[]}[]} rows
 *
 * @typedef {object} Sheet The terminal's report.
 * @property {string} preface
 * @property {Grid[]} grids
 * @property {{cases: string[], text: string}[]} notes
 * @property {string} closing
 *
 * @typedef {{function: string, gain: number, unit: string} & CulpritPlace} Culprit
 *
 * @typedef {object} CulpritPlace
 * @property {?string} file
 * @property {?number} line
 * @property {?boolean} in_diff
 * @property {?string} wait
 * @property {?string} type
 * @property {string[]} through
 * @property {?string} definition_file
 * @property {?number} definition_line
 *
 * @typedef {object} PairedLine
 * @property {string} function
 * @property {string} file
 * @property {?number} base_line
 * @property {?number} head_line
 * @property {?string} base_text
 * @property {?string} head_text
 * @property {number} base_cost
 * @property {number} head_cost
 *
 * @typedef {object} Outcome Of one metric.
 * @property {string} metric
 * @property {string} title
 * @property {string} verdict
 * @property {string} word The verdict, for people.
 * @property {?number} base
 * @property {?number} head
 * @property {?number} change
 * @property {?number} low
 * @property {?number} high
 * @property {boolean} from_zero
 * @property {?number} threshold
 * @property {string} change_text
 * @property {string} bounds_text
 *
 * @typedef {object} Change
 * @property {string} operation
 * @property {string} scenario
 * @property {Outcome[]} outcomes The worst for the gate first.
 * @property {string} verdict_text
 * @property {string} summary
 * @property {string} note
 * @property {?string} method
 * @property {?string} method_text
 * @property {string} horizon_text
 * @property {number} exit_code
 * @property {boolean} accepted
 * @property {boolean} benchmark_changed
 * @property {boolean} layout_only
 * @property {Culprit[]} culprits
 * @property {PairedLine[]} listing
 * @property {string} unit Of the stacks.
 * @property {(?number)[]} sampled What each side's stacks stand for in an iteration.
 * @property {?PackedStacks[]} stacks Base's, then head's.
 *
 * @typedef {object} ComparisonData
 * @property {"comparison"} kind
 * @property {string} title
 * @property {string} metric
 * @property {boolean} is_gate
 * @property {?string} stopped Why the gate does not pass.
 * @property {boolean} is_complete
 * @property {string[]} warnings Sentences of the sheet's closing that must not be missed.
 * @property {Change[]} cases The worst first.
 * @property {Sheet} sheet
 * @property {(?string)[]} hosts
 *
 * @typedef {object} Measurement
 * @property {string} operation
 * @property {string} scenario
 * @property {Record<string, number | string | boolean>} params
 * @property {?number} ns_per_op
 * @property {?number} ns_per_op_low
 * @property {?number} ns_per_op_high
 * @property {?string} failure
 *
 * @typedef {object} ResultData
 * @property {"result"} kind
 * @property {string} title
 * @property {Measurement[]} cases
 * @property {Sheet} sheet
 * @property {?string} host
 *
 * @typedef {{file: string, commit: ?string, date: ?string}} Entry
 * @typedef {{previous: Entry, before: number, after: number, change: ?number, reason: ?string}} Rise
 * @typedef {Entry & Rise} Step
 * @typedef {{operation: string, scenario: string, values: (?number)[], steps: Step[], unconfirmed: ?Step}} Series
 *
 * @typedef {object} HistoryData
 * @property {"history"} kind
 * @property {string} title
 * @property {string} metric
 * @property {number} threshold
 * @property {"git" | "date" | "name"} order
 * @property {Entry[]} results
 * @property {{file: string, reason: string}[]} skipped
 * @property {Series[]} cases
 *
 * @typedef {ProfileData | ComparisonData | ResultData | HistoryData} PageData
 */
export {};
