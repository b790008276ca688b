// Formats times and durations, and measures time without counting the machine's sleep.
const twoDigits = (value: number) => String(value).padStart(2, '0');

/** `2026-03-09`, in local time. */
export function localDay(isoTime: string): string {
  const date = new Date(isoTime);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** `14:05`, in local time. */
export function localTime(isoTime: string): string {
  const date = new Date(isoTime);
  return `${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}

/** `2026-03-09-140559` in local time, which sorts in order of time. */
export function fileTimestamp(atMs: number): string {
  const isoTime = new Date(atMs).toISOString();
  return `${localDay(isoTime)}-${localTime(isoTime).replace(':', '')}${twoDigits(new Date(atMs).getSeconds())}`;
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function minutesToMs(minutes: number): number {
  return Math.round(minutes * 60_000);
}

const tickMs = 50;

/** A longer gap between two readings of the clock means that the machine slept, or tflo was suspended. */
const maxGapMs = 1000;

/**
 * Gives the milliseconds that the machine has been awake since this call, as long as it is read several
 * times a second. Timers cannot tell that: on some platforms they run on during sleep, and all fire on waking.
 */
export function awakeClock(now = () => performance.now()): () => number {
  let last = now();
  let awakeMs = 0;
  return () => {
    const gapMs = now() - last;
    last += gapMs;
    awakeMs += gapMs > maxGapMs ? tickMs : gapMs;
    return awakeMs;
  };
}
