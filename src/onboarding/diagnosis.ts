// One line of `doctor`'s report: the name of something that was tried, and how that went.
import { failed, type Result } from '../model/failure.ts';

export interface Diagnosis {
  name: string;
  ok: boolean;
  message: string;
  fix?: string;
}

export type ReportDiagnosis = (name: string, result: Result<string>) => void;

export function toDiagnosis(name: string, result: Result<string>): Diagnosis {
  return failed(result)
    ? { name, ok: false, message: result.cause, fix: result.fix }
    : { name, ok: true, message: result };
}
