import type { Result } from '../failure.ts';
import type { Scope } from './processes.ts';

export interface Memory {
  /** A memory with the same id replaces the earlier one. */
  id: string;
  text: string;
  context: 'session-summary' | 'debugging';
}

/** An optional memory service outside the project. When it fails, tflo only warns. */
export interface MemoryBank {
  recall(query: string, scope: Scope): Promise<Result<string[]>>;
  retain(memory: Memory, scope: Scope): Promise<Result>;
}
