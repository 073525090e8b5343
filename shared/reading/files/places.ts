// Names for the files that hold metrics. A folder of event files is one place, and any other file is its own.

export const baseNameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const isEventFile = (file: string): boolean => baseNameOf(file).includes('tfevents');

export const placeOf = (file: string): string =>
  isEventFile(file) ? file.slice(0, Math.max(0, file.lastIndexOf('/'))) || '.' : file;

const padded = (path: string): string => path.replace(/\d+/g, (digits) => digits.padStart(20, '0'));

/** Numbers in names count as numbers, so that event files are in the order of their times. */
export const byName = (a: string, b: string): number =>
  Number(padded(a) > padded(b)) - Number(padded(a) < padded(b)) || Number(a > b) - Number(a < b);

/** What tells `place` from the others: its path without the start and the end that all share. */
export function labelOf(place: string, all: readonly string[]): string {
  const paths = all.map((each) => each.split('/'));
  const own = place.split('/');
  const isShared = (index: number): boolean => paths.every((path) => path.at(index) === own.at(index));
  let [start, end] = [0, own.length];
  while (start < end - 1 && isShared(start)) start++;
  while (end > start + 1 && isShared(end - own.length - 1)) end--;
  return own.slice(start, end).join('/');
}

/** 2 if the label is the end of the place's path, with or without an extension, 1 if it is a folder in it, or 0. */
export function fitOfLabel(label: string, place: string): number {
  const path = `/${place}`;
  if (path.endsWith(`/${label}`) || path.replace(/\.\w+$/, '').endsWith(`/${label}`)) return 2;
  return Number(path.includes(`/${label}/`));
}

/** Whether a later file may be a longer copy of an earlier one, as each checkpoint's `trainer_state.json` is. */
export const mayContinue = (place: string, earlier: string): boolean =>
  /\.\w+$/.test(place) && baseNameOf(place) === baseNameOf(earlier);

/** A resumed run logs to a folder with a new version or time in its name, which carries on the earlier one. */
export function continuedPlace(place: string, earlier: ReadonlySet<string>): string {
  if (earlier.has(place)) return place;
  const masked = (path: string): string => path.replace(/[^/]+/g, (part) => (/\d/.test(part) ? '*' : part));
  const [only, another] = [...earlier].filter((each) => masked(each) === masked(place));
  return only !== undefined && another === undefined ? only : place;
}
