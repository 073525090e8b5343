// What may be wrong with one name in a file. The agent finds it, but only the study knows whether that name matters.
// It travels as the reason of a `damaged` event, which then starts with the name in quotes.

const PHRASES = {
  blank: 'is blank from',
  kept: 'has the same value as in the shipped',
  begun: 'starts with the same values as in the shipped',
};

export interface Caveat {
  name: string;
  kind: keyof typeof PHRASES;
  /** The place in the file for `blank`, and else the file. */
  where: string;
}

export const reasonOf = ({ name, kind, where }: Caveat): string =>
  `${JSON.stringify(name)} ${PHRASES[kind]} ${where}${kind === 'blank' ? ' on, which is how some programs write NaN' : ''}`;

/** Undefined for a reason that concerns the whole file. */
export function caveatIn(reason: string): Omit<Caveat, 'where'> | undefined {
  const [, name, rest = ''] = /^("(?:[^"\\]|\\.)*") (.*)/.exec(reason) ?? [];
  const kind = (Object.keys(PHRASES) as Caveat['kind'][]).find((each) => rest.startsWith(PHRASES[each]));
  return name && kind ? { name: JSON.parse(name), kind } : undefined;
}
