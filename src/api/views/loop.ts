// The CLI and the editor describe a loop's tickets in the same words as its run log.
export { costInLoop, waitingFor } from '../../loop/report.ts';
