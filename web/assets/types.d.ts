// The parts of aibox's --json output that the console reads. Times are Unix seconds, sizes are bytes.

export interface Session { box: string; root: boolean }

export interface Job {
  id: number; route: string; box: string | null; command: string[]; started: number;
  fields: Record<string, string | string[] | boolean>;
  state: 'running' | 'done' | 'failed' | 'cancelled'; status: number | null; warnings: string[]; dismissed: boolean;
  output?: string; result?: unknown;
  progress?: { step: number | null; steps: number | null; activity: string | null } | null;
}

export interface Service {
  name: string; host_port: number | null; guest_port: number | null; url: string | null; built_in: boolean;
  state: 'up' | 'idle' | 'starting' | 'down' | 'blocked' | 'unknown' | 'off';
  lan: { url: string | null; expires: number | null; permanent: boolean } | null;
}

export interface Usage { provider: string; tokens: number; cap: number | null; hours: number[] }

export interface Status {
  box: string; state: string; accelerator: string | null; share: string | null; network: string;
  cpus: number; memory: number; disk: number;
  tunnel: { state: string; supervisor: string | null };
  sandbox: { enabled: boolean; landlock_abi: number } | null;
  problems: { kind: string; cause: string; fixes: string[] }[];
  restart_needed: string[]; unfinished: string | null;
  guard: { state: string; risky: number | null; urgent: number | null };
  listening: number[] | null; forwards: { host_port: number; guest_port: number }[];
  out_of_memory: { killed: string; fix: string } | null;
  services: Service[]; usage: Usage[]; git: { held: number };
  resources?: { cpu_percent: number; memory_used: number; disk_used: number; disk_total: number } | null;
}

export interface Finding {
  id: string; path: string; change: string; urgent: boolean; reason: string; details: string[]; restorable: boolean; diff: string;
  by: string;
}

export interface Commit { id: string; ref: string; author: string; date: string; message: string; diff: string }

export interface Repository {
  path: string; branch: string | null; commits: Commit[]; staged: string; unstaged: string;
  flagged: string[]; notes: string[]; problems: string[];
}

export interface Snapshot {
  name: string; created: number; origin: string; bytes: number; disk: object | null;
  folders: { host: string; covered: boolean }[];
}

export interface Run {
  id: number; kind: string; harness: string | null; folder: string; started: number; ended: number | null;
  undoes: number | null; state: string; covered: boolean;
  files: { added: number; modified: number; deleted: number; git: boolean; paths: number } | null;
  only: string[] | null;
  left: { paths: number; git: boolean; branches: { name: string }[] } | null;
  branches: { name: string; change: string }[] | null;
  overlaps: { box: string; id: number; what: string }[] | null;
  uncovered: { paths: { path: string }[]; count: number; gone: number } | null;
  journal: string | null;
  elsewhere: { paths: { path: string; changes: number }[]; count: number } | null;
  receipt: {
    risky: { path: string }[] | null; tokens: number | null;
    network: { allowed: { host: string }[]; blocked: { host: string }[] } | null;
    apis?: Calls[] | null; tools?: Calls[] | null; memory?: { killed: string[] } | null;
  } | null;
}
export interface Calls { name: string; sent: number; refused: number }

export interface Step { path: string; type: string; git: string | null; change?: string; reason?: string; risky?: string }
export interface Branch { name: string; git: string; from: string | null; to: string | null; reason: string | null }

export interface Plan {
  folders: { host: string; changes: Step[]; kept: Step[]; branches: Branch[] }[];
  disk?: boolean; restarts?: boolean;
}

export interface Rule {
  rule: string; private: boolean; source: string; expires: number | null; hosts: string[]; warning: string | null; brokered: string[];
}

export interface Policy { network: string; rules: Rule[]; brokered: string[]; presets: string[] }
export interface Blocked { host: string; port: number; reason: string; count: number; last: number; command: string | null }

export interface Connection {
  time: number; host: string; port: number; verdict: string; open: boolean;
  rule: string | null; reason: string | null; sent: number; received: number;
}

export interface PushedCommit { id: string; author: string; subject: string }

// A push that an older aibox held lacks the optional members.
export interface Push {
  id: string; time: number; remote: string; risky: { path: string }[];
  branches: { name: string; old: string | null; forced: boolean; commit_count: number; commits: PushedCommit[]; lost_count?: number; lost?: PushedCommit[] }[];
}

export interface Item {
  id: string; box: string; place: string; kind: 'host' | 'api' | 'tool' | 'push'; title: string; time: number; expires: number | null; push?: Push;
}

export interface Agent {
  kind: 'box' | 'workspace' | 'task'; name: string; id: string | null; box: string; project: string; harness: string | null;
  state: string; since: number | null; branch: string | null; tokens: number | null; folder: string | null; title: string | null;
  tokens_shared?: boolean;
}

export interface Risk { path: string; kind: string }

// A task of an older aibox lacks the optional members.
export interface Task {
  id: string; state: string; box: string; repository: string; from: string; base: string; branch: string;
  harness: string; model: string | null; title: string;
  clean: boolean; history?: boolean; dirty?: boolean; locked?: boolean; check?: string | null; group?: string | null; follow_ups?: number;
  on?: string | null; batch?: string | null;
  limits: { seconds: number; tokens: number | null; turns: number | null };
  host: {
    created: number; started: number | null; ended: number | null; fetched: number | null; taken_over?: number;
    node?: string | null; waits_for?: string | null;
    fetched_in: 'branch' | 'elsewhere' | 'gone' | 'unknown' | null;
    error: string | null; tokens: number | null; network: { blocked: { host: string; port: number }[] } | null;
    work: 'none' | 'bundle' | 'disk' | 'refused'; head: string | null; commits: number; files: number; added?: number; removed?: number; risky: Risk[];
  };
  guest: { status: number | null; answer: string | null; error: string | null; check?: { status: number; output: string | null } | null };
}

export interface Workspace {
  name: string; id: string; state: string; box: string; project: string; repository: string; branch: string; from: string; base: string;
  harness: string | null; locked: boolean; created: number; fetched: number | null;
}

export interface ChangedFile {
  path: string; added: number | null; removed: number | null; risky: string | null;
  change: 'added' | 'deleted' | 'modified' | null; patch: string | null;
}

export interface Diff {
  base: string; head: string; added: number; removed: number; risky: Risk[]; cut: boolean;
  commit_count: number; commits: { id: string; subject: string }[]; files: ChangedFile[];
}

export interface Update { target: string; installed: string | null; available: string | null; state: string; detail: string | null }
export interface SetupStep { step: string; state: string; title: string }
export interface SetupAnswers {
  answers: Record<'share' | 'memory' | 'cpus' | 'disk' | 'harnesses' | 'network', string>; harnesses: { name: string; agent: boolean }[];
}

export interface Config {
  memory: number; cpus: number; disk: number; 'idle-shutdown'?: string; share: string;
  'guest-only': string[]; harnesses: string[]; packages: string[]; hide: string[];
}

export interface Space {
  folder: string; bytes: number; free: number; other: number; damaged: string[];
  boxes: ({ name: string } & Record<'bytes' | 'disk' | 'snapshots' | 'runs' | 'logins' | 'git' | 'other', number>)[];
  images: { id: string; bytes: number }[]; tasks: { id: string; bytes: number }[];
}

export interface Key { name: string; source: 'none' | 'key' | 'command' | 'damaged' }

export interface Answers {
  status: Status;
  'box/list': { name: string }[];
  logs: Record<string, string[]>;
  review: { risky: Finding[]; own: Finding[]; repositories: Repository[] };
  'service/logs': { text: string };
  'snapshot/list': Snapshot[];
  'snapshot/diff': Plan;
  'snapshot/plan': Plan;
  'undo/list': Run[];
  'undo/plan': Plan & { run: Run };
  'undo/diff': Plan & { run: Run; diff: string | null; problems: string[] };
  'net/list': Policy;
  'net/log': { connections: Connection[]; blocked: Blocked[] };
  'net/check': { allowed: boolean; reason: string; command: string | null };
  'net/suggest': { rule: string; file: string; warning: string | null }[];
  inbox: Item[];
  'inbox/show': Item & { detail: string; detail_truncated: boolean };
  'git/show': Push & { diff: string; diff_truncated: boolean };
  ps: Agent[];
  'tasks/all': Task[];
  'tasks/compare': Task[];
  'tasks/diff': Diff;
  'tasks/show': Task & { prompt: string; progress: string[] };
  'workspace/list': Workspace[];
  'workspace/diff': Diff;
  'setup/status': SetupStep[];
  'setup/answers': SetupAnswers;
  config: Config;
  'hide/list': string[];
  disk: Space;
  'key/list': { providers: Key[] };
}
