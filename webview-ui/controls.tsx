// The small components that every page uses.
import type { ComponentChildren } from 'preact';

/** Shows one of VS Code's icons. Without a label it is decoration, which screen readers skip. */
export function Icon({ name, label }: { name: string; label?: string }) {
  const classes = `codicon codicon-${name}`;
  return label ? (
    <span class={classes} role="img" aria-label={label} />
  ) : (
    <span class={classes} aria-hidden="true" />
  );
}

/** A button that looks like a link. A real link is not used, because the extension decides what may be opened. */
export function Link(props: { icon?: string; onClick: () => void; children: ComponentChildren }) {
  return (
    <button type="button" class="link" onClick={props.onClick}>
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </button>
  );
}

interface SelectProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  children: ComponentChildren;
}

/** Uses the browser's native `select`, because its list can extend beyond a narrow panel. */
export function Select({ label, value, onChange, children }: SelectProps) {
  return (
    <span class="select">
      <select
        aria-label={label}
        value={value}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      >
        {children}
      </select>
      <Icon name="chevron-down" />
    </span>
  );
}

const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const dateTimeFormat = new Intl.DateTimeFormat(undefined, {
  dateStyle: 'medium',
  timeStyle: 'short',
  hourCycle: 'h23',
});

export function Time({ at, hasDay = false }: { at: string; hasDay?: boolean }) {
  const date = new Date(at);
  return (
    <time class="quiet" dateTime={at} title={date.toLocaleString()}>
      {Number.isNaN(date.getTime()) ? '' : (hasDay ? dateTimeFormat : timeFormat).format(date)}
    </time>
  );
}
