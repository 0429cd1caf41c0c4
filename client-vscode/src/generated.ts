/** make schemas writes this file from the models in server/zelda/lsp/requests. */

export interface Protocol {
  commands: {
    detectRuntime: {
      params: CommandParams;
      result: DoctorJson;
    };
    run: {
      params: RunParams;
      result: StartedRunJson;
    };
    getRun: {
      params: RunIdParams;
      result: RunJson;
    };
    showRun: {
      params: RunIdParams;
      result: null;
    };
    cancelRun: {
      params: RunIdParams;
      result: RunJson;
    };
    draft: {
      params: DraftParams;
      result: DraftedJson;
    };
  };
  requests: {
    projects: {
      params: Params;
      result: ProjectNode[];
    };
    backend: {
      params: ProjectParams;
      result: BackendStatus;
    };
    runs: {
      params: RowsParams;
      result: Row[];
    };
    standings: {
      params: StandingsParams;
      result: RunStandings;
    };
    changes: {
      params: ResultParams;
      result: FileSides[] | null;
    };
    document: {
      params: DocumentParams;
      result: string;
    };
    report: {
      params: ResultParams;
      result: string;
    };
    program: {
      params: Params;
      /**
       * @minItems 1
       */
      result: [string, ...string[]];
    };
    init: {
      params: ProjectParams;
      result: InitialisedFile[];
    };
    commits: {
      params: ProjectParams;
      result: CommitChoice[];
    };
    new: {
      params: NewSuiteParams;
      result: CreatedSuite;
    };
    fromHistory: {
      params: FromHistoryParams;
      result: SuitesFromHistory;
    };
    apply: {
      params: ApplyParams;
      result: AppliedChanges;
    };
    resume: {
      params: ResumeParams;
      result: null;
    };
    rescore: {
      params: ResultParams;
      result: null;
    };
    demo: {
      params: Params;
      result: StartedDemo;
    };
    check: {
      params: ProjectParams;
      result: CheckedFiles;
    };
    audit: {
      params: ProjectParams;
      result: Answer;
    };
    verify: {
      params: VerifyParams;
      result: Answer;
    };
  };
  error: ErrorJson;
}
/**
 * A public command takes a project, and ignores the keys of the other commands.
 */
export interface CommandParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
}
/**
 * `zelda doctor` prints what this machine offers the project.
 */
export interface DoctorJson {
  /**
   * The container engine that can be used.
   */
  runtime: "docker" | "podman" | null;
  /**
   * That engine's version.
   */
  runtimeVersion: string | null;
  /**
   * The path of the devcontainer CLI.
   */
  devcontainerCli: string | null;
  /**
   * The path of agentbox.
   */
  agentbox: string | null;
  /**
   * Whether the engine is OrbStack's.
   */
  orbstack: boolean;
  /**
   * Whether Zelda itself runs in a container.
   */
  insideContainer: boolean;
  /**
   * The version of the agent that the project would get.
   */
  agentVersion: string;
  /**
   * Where the key comes from.
   */
  keySource: string | null;
  /**
   * The backend that the project would get.
   */
  backend: "container" | "local";
  /**
   * Where the suites would run.
   */
  suites: SuiteBackendJson[];
  /**
   * What would keep a run from working.
   */
  problems: ErrorJson[];
}
/**
 * This says where a suite would run.
 */
export interface SuiteBackendJson {
  /**
   * The suite's name.
   */
  suite: string;
  /**
   * The backend that it would get.
   */
  backend: "container" | "local";
}
/**
 * An error has a cause and a remedy.
 */
export interface ErrorJson {
  /**
   * One of the codes in docs/reference/errors.md.
   */
  code: string;
  /**
   * What happened.
   */
  message: string;
  /**
   * What to do about it.
   */
  userMessage: string;
}
/**
 * These parameters say what to run.
 */
export interface RunParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * The suites. Without any, the one that `uri` names, or else all.
   */
  suites?: string[] | null;
  /**
   * How many trials of each suite to run.
   */
  trials?: number | null;
  /**
   * Compare with the set-up at this git ref, with `none`, or with `model:NAME`, `effort:LEVEL`, `version:NUMBER` or `agent:NAME`.
   */
  against?: string | null;
  /**
   * Use this model, whatever the files say.
   */
  model?: string | null;
  /**
   * Use this effort, whatever the files say.
   */
  effort?: "low" | "medium" | "high" | "xhigh" | "max" | null;
  /**
   * Leave out each of these pieces in turn. An empty list means all.
   */
  ablate?: string[] | null;
  /**
   * Trim these pieces or files. An empty list means all.
   */
  trim?: string[] | null;
  /**
   * Show the cost, and ask before more than one evaluation.
   */
  confirm?: boolean;
  /**
   * Use this backend, whatever the files say.
   */
  backend?: "container" | "local" | null;
}
/**
 * `zelda.server.run` answers as soon as the run starts.
 */
export interface StartedRunJson {
  /**
   * The new run's id.
   */
  runId: string;
}
/**
 * These parameters name a run.
 */
export interface RunIdParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * A run's id, a unique start of one, or `latest`.
   */
  runId: string;
}
/**
 * A run is a named group of evaluations, with what they show.
 */
export interface RunJson {
  /**
   * The run's id.
   */
  id: string;
  /**
   * How far it got.
   */
  status: "cancelled" | "pending" | "running" | "error" | "completed";
  /**
   * Why some evaluations were skipped.
   */
  reason: string | null;
  /**
   * When it was made.
   */
  createdAt: string;
  /**
   * The label that `--phase` gave it.
   */
  phase: string | null;
  /**
   * The text that `--summary` gave it.
   */
  summary: string | null;
  /**
   * Whether a script stood in for the model.
   */
  scripted: boolean;
  /**
   * What its evaluations cost, in US dollars.
   */
  costUsd: number;
  /**
   * The sum of its evaluations' durations.
   */
  durationMs: number;
  /**
   * The number of its evaluations' events.
   */
  eventCount: number;
  /**
   * Its evaluations.
   */
  evaluations: EvaluationJson[];
  /**
   * The most evaluations that it could have had, had it not stopped early.
   */
  plannedEvaluationCount: number;
  /**
   * One row for each suite and variant.
   */
  suites: TallyJson[];
  /**
   * One row for each pair of variants that it compares.
   */
  comparisons: ComparisonJson[];
  /**
   * One row for each piece of the set-up.
   */
  coverage: CoverageJson[];
  /**
   * Only a trim has this: its answer.
   */
  trim?: TrimJson | null;
}
/**
 * An evaluation is one trial of one suite with one variant.
 */
export interface EvaluationJson {
  /**
   * The evaluation's id.
   */
  id: string;
  /**
   * When it was made, in ISO 8601. Empty if it has no stored record.
   */
  timestamp: string;
  /**
   * The suite's name.
   */
  suite: string;
  /**
   * What was tested, such as `working-tree`.
   */
  variant: string;
  /**
   * Which trial of this suite and variant it is, from 1.
   */
  trial: number;
  /**
   * How far it got.
   */
  status: "pending" | "in_progress" | "done" | "error" | "cancelled";
  /**
   * Its grade, once it has one.
   */
  outcome: "passed" | "failed" | "ungraded" | null;
  /**
   * The backend that was asked for.
   */
  requestedBackend: "container" | "local" | null;
  /**
   * The backend that it ran on.
   */
  executionBackend: "container" | "local" | null;
  /**
   * Each metric's score, or null where it could not be measured.
   */
  scores: {
    [k: string]: number | null;
  };
  /**
   * What the agent and the judge cost, in US dollars.
   */
  costUsd: number;
  /**
   * Whether a model without a known price answered. `costUsd` then lacks its part.
   */
  costUnknown: boolean;
  /**
   * Whether a script stood in for the model.
   */
  scripted: boolean;
  /**
   * What went wrong, if the status is `error`.
   */
  error: ErrorJson | null;
  /**
   * Sentences that cast doubt on a pass.
   */
  flags: string[];
  /**
   * The set-up's hooks that failed.
   */
  hookFailures: HookFailureJson[];
  /**
   * The suite's own expectations, and then the project's.
   */
  expectations: ExpectationJson[];
  /**
   * The variables whose credentials the agent wrote into its changes. They are blanked there, so `apply` and `rescore` refuse the evaluation.
   */
  secretsInWork: string[];
}
/**
 * A hook could not do its job, and the agent carried on without it.
 */
export interface HookFailureJson {
  /**
   * The event, with what set it off, as in `PreToolUse:Bash`.
   */
  hook: string;
  /**
   * Its exit code and last line, or that it ran out of time.
   */
  cause: string;
  /**
   * How often it failed in this way.
   */
  times: number;
}
export interface ExpectationJson {
  /**
   * The expectation's name.
   */
  name: string;
  /**
   * Whether the agent followed it.
   */
  result: "followed" | "broken" | "not_applicable" | "unknown";
  /**
   * The command or line that shows it. It may be empty.
   */
  evidence: string;
}
/**
 * A tally says how one suite fared with one variant.
 */
export interface TallyJson {
  /**
   * The suite's name.
   */
  suite: string;
  /**
   * What was tested.
   */
  variant: string;
  /**
   * The trials that passed.
   */
  passed: number;
  /**
   * The trials that passed or failed.
   */
  n: number;
  /**
   * The pass rate's 95% interval, in shares of 1.
   */
  interval: [number, number] | null;
  /**
   * The chance that k trials all pass, for k from 1 to 3.
   */
  passPowK: {
    [k: string]: number | null;
  };
  /**
   * The trials that could not be graded.
   */
  ungraded: number;
  /**
   * The trials that ended in an error.
   */
  errors: number;
  /**
   * The passes that a flag casts doubt on.
   */
  flagged: number;
  /**
   * What all the trials cost, in US dollars.
   */
  costUsd: number;
  /**
   * The sum of the trials' durations.
   */
  durationMs: number;
  /**
   * The criteria that failed, the most frequent first.
   */
  failingCriteria: FailingCriterionJson[];
}
/**
 * The judge failed this criterion at least once.
 */
export interface FailingCriterionJson {
  /**
   * The criterion's text.
   */
  criterion: string;
  /**
   * In how many trials it failed.
   */
  failed: number;
}
/**
 * A comparison holds a variant against its baseline, on the suites that both ran.
 */
export interface ComparisonJson {
  /**
   * What was tested.
   */
  variant: string;
  /**
   * What it was held against.
   */
  baseline: string;
  /**
   * The variant's trials that passed.
   */
  passed: number;
  /**
   * The variant's trials that passed or failed.
   */
  n: number;
  /**
   * The baseline's trials that passed.
   */
  baselinePassed: number;
  /**
   * The baseline's trials that passed or failed.
   */
  baselineN: number;
  /**
   * The trials of both sides that ended in an error.
   */
  errors: number;
  /**
   * The trials of both sides that could not be graded.
   */
  ungraded: number;
  /**
   * Of those errors, the baseline's.
   */
  baselineErrors: number;
  /**
   * Of those ungraded trials, the baseline's.
   */
  baselineUngraded: number;
  /**
   * The variant's passes that a flag casts doubt on.
   */
  flagged: number;
  /**
   * The baseline's passes that a flag casts doubt on.
   */
  baselineFlagged: number;
  /**
   * The variant's pass rate minus the baseline's, as a share of 1.
   */
  difference: number | null;
  /**
   * The difference's 95% interval.
   */
  interval: [number, number] | null;
  /**
   * The p-value of the difference.
   */
  p: number;
  /**
   * The level that the p-value must reach for a verdict.
   */
  alpha: number;
  /**
   * The verdict on the variant's pass rate.
   */
  verdict: "better" | "worse" | "inconclusive";
  /**
   * The verdict on each measure.
   */
  measures: MeasureJson[];
  /**
   * What to do, given all verdicts. In an ablation it is about the piece.
   */
  advice: "keep" | "revert" | "remove" | "trade-off" | "no-difference" | "undecided" | "untested";
  /**
   * Whether the run ended before its planned size.
   */
  stoppedEarly: boolean;
  /**
   * Only in an ablation: the piece that the variant lacks.
   */
  piece?: string | null;
  /**
   * Only in an ablation: what the piece does, such as `helps`.
   */
  effect?: string | null;
  /**
   * Only in an ablation: the piece's tokens, if they are known.
   */
  tokens?: number | null;
  /**
   * The change in the agent's cost for a trial, in US dollars.
   */
  costUsd: ChangeJson | null;
  /**
   * The change in a trial's number of turns.
   */
  turns: ChangeJson | null;
  /**
   * The change for each criterion.
   */
  criteria: CriterionChangeJson[];
  /**
   * The suites whose pass rates differ between the sides.
   */
  movedSuites: string[];
  /**
   * Each piece that is `added`, `removed` or `changed`. Null if unknown.
   */
  pieces: {
    [k: string]: string;
  } | null;
  /**
   * Other differences that could explain the result.
   */
  warnings: string[];
}
/**
 * A measure is something that the variant and its baseline are compared on.
 */
export interface MeasureJson {
  /**
   * `passRate`, `time`, `cost` or `expect:<name>`.
   */
  measure: string;
  /**
   * For a rate the difference, as a share of 1. For `time` and `cost` the variant divided by the baseline, in tokens where a price is unknown. Null if it could not be measured.
   */
  estimate: number | null;
  /**
   * The estimate's 95% interval, widened where it would contradict the verdict.
   */
  interval: [number, number] | null;
  /**
   * The verdict on the variant against its baseline.
   */
  verdict: "better" | "worse" | "same" | "inconclusive";
}
/**
 * A change says how far a mean moved from the baseline to the variant.
 */
export interface ChangeJson {
  /**
   * The variant's mean minus the baseline's.
   */
  difference: number;
  /**
   * The difference's 95% interval.
   */
  interval: [number, number] | null;
}
/**
 * This says how far one criterion's pass rate moved.
 */
export interface CriterionChangeJson {
  /**
   * The criterion's text.
   */
  criterion: string;
  /**
   * The variant's rate minus the baseline's, as a share of 1.
   */
  difference: number;
  /**
   * The difference's 95% interval.
   */
  interval: [number, number] | null;
}
/**
 * Coverage says how far a run exercised one piece of the set-up.
 */
export interface CoverageJson {
  /**
   * The piece's id.
   */
  piece: string;
  /**
   * What it is, such as `section` or `skill`.
   */
  kind: string;
  /**
   * An estimate of what it adds to every session, or 0 if unknown.
   */
  tokens: number;
  /**
   * The evaluations whose set-up had it.
   */
  evaluations: number;
  /**
   * The evaluations that loaded it.
   */
  loaded: number;
  /**
   * The evaluations that called it. Null for sections and rules.
   */
  used: number | null;
  /**
   * Whether it was never called or, if it cannot be, never loaded.
   */
  untouched: boolean;
  /**
   * The judge's opinion, if it gave one.
   */
  judge: JudgeOpinionJson | null;
}
/**
 * The judge gave its opinion on whether the agent followed a piece.
 */
export interface JudgeOpinionJson {
  /**
   * The evaluations in which the piece was judged.
   */
  evaluations: number;
  /**
   * Those in which the agent followed it.
   */
  followed: number;
  /**
   * Those in which the agent went against it.
   */
  broken: number;
  /**
   * Those in which the agent should have used it and did not.
   */
  missed: number;
}
/**
 * This says which pieces the set-up can do without.
 */
export interface TrimJson {
  /**
   * One row for each piece.
   */
  pieces: TrimPieceJson[];
  /**
   * The ids of the pieces that are proposed for removal.
   */
  removed: string[];
  /**
   * The sum of their tokens.
   */
  tokensSaved: number;
  /**
   * Whether the last of `comparisons` bore the removal out.
   */
  confirmed: boolean;
}
/**
 * This is a trim's answer on one piece of the set-up.
 */
export interface TrimPieceJson {
  /**
   * The piece's id.
   */
  piece: string;
  /**
   * About how many tokens it adds to a session that loads it.
   */
  tokens: number;
  /**
   * `remove` is only a proposal until the trim is confirmed.
   */
  advice: "keep" | "remove" | "untested";
  /**
   * Why, in a sentence for people.
   */
  reason: string;
}
/**
 * These parameters say what to draft expectations for.
 */
export interface DraftParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * Only this line of `uri`, from 0. Without it, the whole set-up.
   */
  line?: number | null;
}
/**
 * `zelda.server.draft` answers when the project file has the drafts.
 */
export interface DraftedJson {
  /**
   * The expectations that were added.
   */
  names: string[];
}
/**
 * A request that needs nothing takes an empty object.
 */
export interface Params {
  [k: string]: never;
}
/**
 * This is a project in the workspace.
 */
export interface ProjectNode {
  /**
   * The project's folder.
   */
  uri: string;
  /**
   * That folder's name.
   */
  name: string;
  /**
   * Whether it is the demo, whose runs are scripted.
   */
  demo: boolean;
  /**
   * Its suites.
   */
  suites: SuiteNode[];
}
/**
 * This is a suite in the tree of tests.
 */
export interface SuiteNode {
  /**
   * The suite's name.
   */
  name: string;
  /**
   * Its file.
   */
  uri: string;
  /**
   * The line of its prompt, from 0.
   */
  line: number;
  /**
   * Its prompt on one short line.
   */
  summary: string;
  /**
   * Its acceptance criteria.
   */
  criteria: CriterionNode[];
}
/**
 * This is one of a suite's acceptance criteria.
 */
export interface CriterionNode {
  /**
   * The criterion as it is written.
   */
  text: string;
  /**
   * The same on one short line.
   */
  label: string;
  /**
   * Its line in the suite's file, from 0.
   */
  line: number;
}
/**
 * These parameters name a project.
 */
export interface ProjectParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
}
/**
 * The status bar shows where agents would run.
 */
export interface BackendStatus {
  /**
   * A few words for the bar.
   */
  text: string;
  /**
   * The explanation.
   */
  tooltip: string;
  /**
   * Whether it is not what the project asked for.
   */
  warning: boolean;
  /**
   * Whether they would run on a cluster.
   */
  remote: boolean;
}
/**
 * These parameters choose a level of the tree of runs.
 */
export interface RowsParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * The run whose rows are wanted. Without it, the runs themselves.
   */
  id?: string | null;
  /**
   * A group of rows within that run.
   */
  part?: string | null;
}
export interface Row {
  id: string;
  kind: "run" | "group" | "evaluation";
  label: string;
  description: string;
  tooltip: string;
  state: string;
  actions: string[];
  progress: string | null;
  revision: number;
}
/**
 * These parameters choose whose states are wanted.
 */
export interface StandingsParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * A run. Without it, each suite's last run.
   */
  id?: string | null;
  /**
   * Find out whether the run had today's set-up.
   */
  check?: boolean;
}
/**
 * This gives a run's suites as the states of tests.
 */
export interface RunStandings {
  /**
   * One state for each suite.
   */
  suites: ItemState[];
  /**
   * Whether the run is over.
   */
  ended: boolean;
  /**
   * The run's result on one line.
   */
  result: string;
  /**
   * Whether the check found that it had another set-up.
   */
  outdated: boolean;
}
export interface ItemState {
  name: string;
  state: "queued" | "started" | "passed" | "failed" | "errored" | "skipped";
  messages: string[];
  durationMs: number | null;
  criteria: ItemState[];
}
/**
 * These parameters name a stored result.
 */
export interface ResultParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * A run's or an evaluation's id.
   */
  id: string;
}
/**
 * This says on which sides of a diff a changed file exists.
 */
export interface FileSides {
  /**
   * The file, relative to the repository.
   */
  path: string;
  /**
   * Whether it existed before the agent's work.
   */
  before: boolean;
  /**
   * Whether it exists after it.
   */
  after: boolean;
}
/**
 * These parameters choose a read-only document about a result.
 */
export interface DocumentParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * A run's or an evaluation's id.
   */
  id: string;
  /**
   * What the document shows.
   */
  kind: "transcript" | "patch" | "before" | "after" | "comparison";
  /**
   * The changed file, or the id to compare with.
   */
  part?: string | null;
}
/**
 * This file of a new project was written or kept.
 */
export interface InitialisedFile {
  /**
   * The file.
   */
  uri: string;
  /**
   * `Created`, `Replaced`, `Updated` or `Kept`.
   */
  action: string;
}
/**
 * This commit is offered as the source of a suite.
 */
export interface CommitChoice {
  /**
   * The commit's id.
   */
  commit: string;
  /**
   * Its subject.
   */
  label: string;
  /**
   * Its short id, date and size.
   */
  description: string;
}
/**
 * These parameters describe a new suite.
 */
export interface NewSuiteParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * The suite's name. A commit's subject gives one.
   */
  name?: string | null;
  /**
   * The fix to draft it from. Without one, the suite is blank.
   */
  commit?: string | null;
}
/**
 * This suite has been written.
 */
export interface CreatedSuite {
  /**
   * The suite's name.
   */
  name: string;
  /**
   * Its file.
   */
  uri: string;
}
/**
 * These parameters say how many suites from history the project should have.
 */
export interface FromHistoryParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * How many, with those of earlier searches.
   */
  count: number;
}
/**
 * A search of the history has ended, or was cancelled.
 */
export interface SuitesFromHistory {
  /**
   * How many suites there are, in words.
   */
  summary: string;
  /**
   * Each suite and each rejection, as plain text.
   */
  report: string;
  /**
   * The files of the new suites.
   */
  uris: string[];
}
/**
 * These parameters name the evaluation or the trim whose changes to apply.
 */
export interface ApplyParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * A run's or an evaluation's id.
   */
  id: string;
  /**
   * Only say what would change.
   */
  dryRun?: boolean;
  /**
   * Write conflict markers if need be.
   */
  markConflicts?: boolean;
}
/**
 * This describes an evaluation's changes in words.
 */
export interface AppliedChanges {
  /**
   * One line for each changed file.
   */
  files: string[];
  /**
   * What the changes leave out.
   */
  notes: string[];
  /**
   * The URIs of the files that get conflict markers.
   */
  conflicts: string[];
}
/**
 * These parameters name the run to continue.
 */
export interface ResumeParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * A run's or an evaluation's id.
   */
  id: string;
  /**
   * How many trials of each suite to add.
   */
  trials?: number;
}
/**
 * The demo's run has started.
 */
export interface StartedDemo {
  /**
   * The demo project's CLAUDE.md.
   */
  uri: string;
}
/**
 * This says what a check of a folder found.
 */
export interface CheckedFiles {
  /**
   * The numbers of findings, in a sentence.
   */
  summary: string;
  /**
   * The files that have findings.
   */
  uris: string[];
}
/**
 * This is a short answer, with the text behind it.
 */
export interface Answer {
  /**
   * Whether an audit found sessions, or a suite is verified.
   */
  ok: boolean;
  /**
   * The answer in a sentence or two.
   */
  summary: string;
  /**
   * All of it, as plain text.
   */
  text: string;
}
/**
 * These parameters name the suite to verify.
 */
export interface VerifyParams {
  /**
   * Any file or folder of the project.
   */
  uri: string;
  /**
   * The suite's name.
   */
  suite: string;
}
