// Reads from an agent's error message when a usage or rate limit ends.
const minuteMs = 60_000;
const hourMs = 60 * minuteMs;
const dayMs = 24 * hourMs;

/** No subscription's limit lasts longer than a month, so a later time must be a parsing mistake. */
const maxWaitMs = 35 * dayMs;

/** A time is printed without seconds and read a little later, so a time that has just passed does not mean tomorrow. */
const justPassedMs = 5 * minuteMs;

const leadIn = String.raw`\b(?:resets?|try again|retry|available again|regain access)`;
const months = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const weekdays = 'sun mon tue wed thu fri sat'.split(' ');
const unitsMs: Record<string, number> = { d: dayMs, h: hourMs, m: minuteMs, s: 1000 };

const amount = String.raw`(\d+(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])`;
const delay = new RegExp(
  String.raw`(?:${leadIn}[ -](?:in|after):?|\bwait) ((?:${amount}(?:,| |and)*)+)`,
  'i',
);
const timestamp = new RegExp(
  String.raw`${leadIn}(?: at| on)? (\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`,
  'i',
);
const utcDate = new RegExp(String.raw`${leadIn} on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC`, 'i');
const clockTime = new RegExp(
  [
    String.raw`${leadIn}(?: at| on)? `,
    String.raw`(?:(?<weekday>${weekdays.join('|')})[a-z]*,? )?`,
    String.raw`(?:(?<month>${months.join('|')})[a-z]* (?<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?)?`,
    String.raw`(?:at )?(?<hour>\d\d?)(?=:\d\d| ?[ap]m)(?::(?<minute>[0-5]\d))? ?(?<half>[ap]m)?`,
    String.raw`(?: ?\((?<zone>[\w/+-]+)\)| ?(?<utc>UTC|GMT)(?![\w+-]))?`,
  ].join(''),
  'i',
);

/**
 * Understands `resets 8pm (Europe/Berlin)`, `try again in 20s` and the like. A time with no zone, or an unknown
 * one, is taken to be in `localZone`, which defaults to this machine's.
 */
export function resetTime(message: string, nowMs: number, localZone?: string): string | undefined {
  const text = message.replace(/\s+/g, ' ');
  const atMs = parseExactTime(text) ?? parseDelay(text, nowMs) ?? parseClockTime(text, nowMs, localZone);
  return atMs === undefined ? undefined : toRetryTime(atMs, nowMs);
}

/** Formats a time to retry at. A past time becomes a one-minute wait, or a wrong clock would cause a busy loop. */
export function toRetryTime(atMs: number, nowMs: number): string | undefined {
  if (!(atMs <= nowMs + maxWaitMs)) return undefined;
  return new Date(atMs > nowMs ? atMs : nowMs + minuteMs).toISOString();
}

function parseExactTime(text: string): number | undefined {
  const seconds = /\|(\d{10})\b/.exec(text)?.[1];
  if (seconds) return Number(seconds) * 1000;
  const [, day, time] = utcDate.exec(text) ?? [];
  if (day && time) return Date.parse(`${day}T${time}Z`);
  const written = timestamp.exec(text)?.[1];
  return written === undefined ? undefined : Date.parse(written);
}

function parseDelay(text: string, nowMs: number): number | undefined {
  const words = delay.exec(text)?.[1]?.toLowerCase();
  if (words === undefined) return undefined;
  const parts = [...words.matchAll(new RegExp(amount, 'g'))].map(
    ([, count, unit = '']) => Number(count) * (unit === 'ms' ? 1 : (unitsMs[unit.charAt(0)] ?? 0)),
  );
  return parts.reduce((sum, part) => sum + part, nowMs);
}

/** Finds the next moment at which the local time and date in the zone match the text. */
function parseClockTime(text: string, nowMs: number, localZone: string | undefined): number | undefined {
  const fields = clockTime.exec(text)?.groups;
  if (!fields || Number(fields.hour) > (fields.half ? 12 : 23)) return undefined;
  const isAfternoon = fields.half?.toLowerCase() === 'pm';
  const hour = fields.half ? (Number(fields.hour) % 12) + (isAfternoon ? 12 : 0) : Number(fields.hour);
  const wallClock = wallClockIn(fields.utc ? 'UTC' : fields.zone, localZone);
  const today = Math.floor(wallClock(nowMs) / dayMs) * dayMs;
  for (let day = today - dayMs; day <= today + maxWaitMs; day += dayMs) {
    if (!matchesDay(new Date(day), fields)) continue;
    const localMs = day + hour * hourMs + Number(fields.minute ?? 0) * minuteMs;
    // The second step corrects the first if daylight saving time begins or ends between the two moments.
    const guess = localMs - (wallClock(localMs) - localMs);
    const atMs = localMs - (wallClock(guess) - guess);
    if (atMs > nowMs - justPassedMs) return atMs;
  }
  return undefined;
}

function matchesDay(date: Date, { weekday, month, day, year }: Partial<Record<string, string>>): boolean {
  if (month === undefined)
    return weekday === undefined || weekdays[date.getUTCDay()] === weekday.toLowerCase();
  const isTheYear = year === undefined || date.getUTCFullYear() === Number(year);
  return isTheYear && months[date.getUTCMonth()] === month.toLowerCase() && date.getUTCDate() === Number(day);
}

/** Returns a function that converts a moment to the zone's local time, to the minute, expressed as if it were UTC. */
function wallClockIn(zone: string | undefined, fallback: string | undefined): (atMs: number) => number {
  const formatIn = (timeZone: string | undefined) =>
    new Intl.DateTimeFormat('en-US', { timeZone, hourCycle: 'h23', dateStyle: 'medium', timeStyle: 'short' });
  let format: Intl.DateTimeFormat;
  try {
    format = formatIn(zone ?? fallback);
  } catch {
    format = formatIn(fallback);
  }
  return (atMs) => {
    const parts = Object.fromEntries(format.formatToParts(atMs).map(({ type, value }) => [type, value]));
    const month = months.indexOf(parts.month?.toLowerCase() ?? '');
    return Date.UTC(Number(parts.year), month, Number(parts.day), Number(parts.hour), Number(parts.minute));
  };
}
