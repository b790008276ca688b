// What Prove last found in each folder. A finding holds until its file changes or the checkout's head moves.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { linkedGitDir } from '../../support/worktree-pointer.ts';
import type { Problem } from '../views/problems.ts';

interface Found {
  folder: string;
  problem: Problem;
  /** The files that it depends on, and how each stood. */
  stamps: [file: string, stamp: string][];
}

const storageKey = 'proofs';
const pollMs = 2000;

export class Proofs implements vscode.Disposable {
  readonly #changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changes.event;
  #found: Found[];
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly storage: vscode.Memento) {
    this.#found = vscode.workspace.isTrusted ? storage.get<Found[]>(storageKey, []) : [];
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
    const looked = this.#found;
    const files = new Set(looked.flatMap(({ stamps }) => stamps.map(([file]) => file)));
    const now = new Map(
      await Promise.all([...files].map(async (file) => [file, await stampOf(file)] as const)),
    );
    const over = looked.filter(({ stamps }) => stamps.some(([file, stamp]) => now.get(file) !== stamp));
    if (over.length > 0) this.#store(this.#found.filter((each) => !over.includes(each)));
    clearTimeout(this.#timer);
    if (this.#found.length > 0) this.#timer = setTimeout(() => void this.#check(), pollMs);
  }

  #store(found: Found[]): void {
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

/** One of these changes with each commit, switch or reset. In a linked worktree, `.git` says where they are. */
async function headFiles(root: string): Promise<string[]> {
  const gitDir = (await linkedGitDir(root)) ?? path.join(root, '.git');
  return ['HEAD', 'logs/HEAD'].map((name) => path.join(gitDir, name));
}
