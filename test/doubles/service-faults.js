// The faults that any service can have, by the names that `faultAt` takes on the Trello and GitHub doubles.
// `drop` applies the request and then drops the connection. The others apply nothing.
export const serviceFaults = ['429', '500', 'html', 'hang', 'drop'];

/**
 * Builds a double's `faultAt`. `plan(name, skipped, callback)` must let `skipped` requests through, make the
 * next one fail, and pass it to the callback.
 */
export function faultAtWith(plan) {
  /**
   * Makes the `number`th request from now fail, counting from 1. The result's `met` then names that request.
   */
  return (number, name, onMet) => {
    if (!serviceFaults.includes(name)) throw new Error(`There is no fault "${name}"`);
    const fault = { met: undefined };
    plan(name, number - 1, ({ method, path }) => {
      fault.met = `${method} ${path}`;
      onMet?.();
    });
    return fault;
  };
}
