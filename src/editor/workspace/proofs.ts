// Remembers what Prove last found in each folder. A finding is dropped when its file or the checkout's HEAD changes.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { linkedGitDir } from '../../support/worktree-pointer.ts';
import type { Problem } from '../views/problems.ts';

interface StoredFinding {
  folder: string;
  problem: Problem;
  /** The files that the finding depends on, each with its size and modification time. */
  stamps: [file: string, stamp: string][];
}

const storageKey = 'proofs';
const pollMs = 2000;

export class Proofs implements vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  #found: StoredFinding[];
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly storage: vscode.Memento) {
    this.#found = vscode.workspace.isTrusted ? storage.get<StoredFinding[]>(storageKey, []) : [];
    void this.#check();
  }

  problemsIn(folder: string): Problem[] {
    return this.#found.filter((each) => each.folder === folder).map(({ problem }) => problem);
  }

  /** `root` is the top of the checkout. */
  async keep(folder: string, root: string, problems: Problem[]): Promise<void> {
    const stamped = async (file: string): Promise<[string, string]> => [file, await stampOf(file)];
    const head = await Promise.all((await headFiles(root)).map(stamped));
    const found = await Promise.all(
      problems.map(async (problem) => ({ folder, problem, stamps: [...head, await stamped(problem.file)] })),
    );
    this.#store([...this.#found.filter((each) => each.folder !== folder), ...found]);
    await this.#check();
  }

  async #check(): Promise<void> {
    const checked = this.#found;
    const files = new Set(checked.flatMap(({ stamps }) => stamps.map(([file]) => file)));
    const now = new Map(
      await Promise.all([...files].map(async (file) => [file, await stampOf(file)] as const)),
    );
    const outdated = checked.filter(({ stamps }) => stamps.some(([file, stamp]) => now.get(file) !== stamp));
    if (outdated.length > 0) this.#store(this.#found.filter((each) => !outdated.includes(each)));
    clearTimeout(this.#timer);
    if (this.#found.length > 0) this.#timer = setTimeout(() => void this.#check(), pollMs);
  }

  #store(found: StoredFinding[]): void {
    this.#found = found;
    void this.storage.update(storageKey, found);
    this.#changes.fire();
  }

  dispose(): void {
    this.#found = [];
    clearTimeout(this.#timer);
    this.#changes.dispose();
  }
}

function stampOf(file: string): Promise<string> {
  return stat(file).then(
    ({ size, mtimeMs }) => `${size}/${mtimeMs}`,
    () => '',
  );
}

/** One of these files changes with each commit, switch or reset. */
async function headFiles(root: string): Promise<string[]> {
  const gitDir = (await linkedGitDir(root)) ?? path.join(root, '.git');
  return ['HEAD', 'logs/HEAD'].map((name) => path.join(gitDir, name));
}
