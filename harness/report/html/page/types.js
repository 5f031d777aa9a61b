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
 * @typedef {object} ProfileData
 * @property {"profile"} kind
 * @property {string} title
 * @property {Figure[]} figures
 * @property {string} remarks
 * @property {{level: string, findings: {seen: string, remedy: string}[]}} grade
 * @property {?string} counters
 * @property {?string} host
 * @property {?number} sampled_ns_per_op
 * @property {PackedStacks} stacks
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
 * @typedef {object} Change
 * @property {string} operation
 * @property {string} scenario
 * @property {string} verdict
 * @property {boolean} accepted
 * @property {boolean} from_zero
 * @property {?number} change
 * @property {?number} low
 * @property {?number} high
 * @property {?number} threshold
 * @property {?number} base_figure
 * @property {?number} head_figure
 * @property {string} change_text
 * @property {string} bounds_text
 * @property {string} horizon_text
 * @property {string} note
 * @property {{function: string, ns_per_op: number}[]} culprits
 * @property {?number} base_sampled_ns_per_op
 * @property {?number} sampled_ns_per_op
 * @property {?PackedStacks[]} stacks Base's, then head's.
 *
 * @typedef {object} ComparisonData
 * @property {"comparison"} kind
 * @property {string} title
 * @property {string} metric
 * @property {boolean} is_gate
 * @property {?string} stopped Why the gate does not pass.
 * @property {Change[]} cases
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
 * @typedef {{operation: string, scenario: string, values: (?number)[], steps: Step[]}} Series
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
