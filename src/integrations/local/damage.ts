import { failure, type Failure } from '../../model/failure.ts';

/** `what` continues a sentence that starts with the file's name and, where it is known, the line. */
export function damaged(file: string, what: string, fix: string, line?: number): Failure {
  return failure('damaged', `${line === undefined ? file : `${file}, line ${line},`} ${what}.`, fix);
}
