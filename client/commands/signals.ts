const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Calls back on each request to end this process. Returns a function that stops listening. */
export function onEndSignal(listener: (signal: NodeJS.Signals) => void): () => void {
  // Node undoes what nohup sets up. Output that goes to no terminal shows that a hang-up is meant to pass by.
  const outlivesTerminal = !process.stderr.isTTY;
  const onSignal = (signal: NodeJS.Signals): void => {
    if (signal !== 'SIGHUP' || !outlivesTerminal) listener(signal);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}
