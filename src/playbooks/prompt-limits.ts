import { maxMemoryLength } from '../model/text-limits.ts';

/** The most characters that each section of a prompt may hold. */
export const promptLimits = {
  description: 60_000,
  comments: 20_000,
  ticket: 90_000,
  artifacts: 90_000,
  findings: 16_000,
  counterexample: 8000,
  objection: 10_000,
  feedback: 50_000,
  part: 10_000,
  earlierAnswer: 24_000,
  notes: 10_000,
  handoff: 12_000,
  memory: maxMemoryLength,
  reply: 4000,
};

export const maxDiffLength = 60_000;
