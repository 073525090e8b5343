import { sep } from 'node:path';

/** Whether `path` is `outer` or lies in it. Both are normal, and both absolute or both relative. */
export const isWithin = (outer: string, path: string): boolean =>
  path === outer ||
  path.startsWith(`${outer}/`) ||
  path.startsWith(outer.endsWith(sep) ? outer : outer + sep);
