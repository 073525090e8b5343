// Leaves out runs that did not finish, because the last value that such a run logged is not its result.
import { count } from '#shared/util/text';
import type { Flags } from './flags.ts';
import { folded, listed, plainName } from './names.ts';
import { isBlank, mayHoldStates, meaningsIn, promisesStates, showsStates } from './state-columns.ts';
import type { State } from './state-words.ts';
import { type Column, groupRows, quoted, type Row, skipRows, type Table, textOf } from './table.ts';

interface StateColumn {
  column: Column;
  meanings: Map<string, State>;
}

export interface Sifting {
  /** The columns that are known to be something else, such as the metric. */
  used: readonly Column[];
  /** In a long table. In a wide one, only the scores can show which of a row's runs diverged. */
  system?: Column;
  /** Whether the row's own score shows that it diverged. */
  hasDiverged(row: Row): boolean;
}

export interface Sifted {
  table: Table;
  /** The rows whose state says that they diverged, whatever their score. */
  diverged: Set<Row>;
  notes: string[];
}

/** Why a column that reads as a state is not believed. */
function doubtAbout({ rows }: Table, { column, meanings }: StateColumn, system?: Column): string | undefined {
  const name = plainName(column.name);
  const states = [...meanings.values()];
  if (name === 'done' && !states.includes('finished'))
    return 'is never true, which Ray Tune also writes for trials that ran to their end';
  if (!/(^|_)(active|pruned)$/.test(name) || !states.includes('unfinished')) return undefined;
  const isFixed = (own: Row[]): boolean => groupRows(own, [column]).length === 1;
  return groupRows(rows, system ? [system] : []).every(isFixed)
    ? 'is the same for all the runs of a system, as a setting is'
    : undefined;
}

function stateColumns(table: Table, { used, system }: Sifting, flags: Flags, notes: string[]): StateColumn[] {
  const insisted = new Set(flags.finished?.map(folded));
  return table.columns.flatMap((column) => {
    if (used.includes(column) || !(mayHoldStates(column) || showsStates(table, column))) return [];
    const texts = table.rows.map((row) => textOf(row, column));
    const values = [...new Set(texts)].filter((text) => !isBlank(text));
    const meanings = meaningsIn(column, values);
    if (meanings.size > 0 || promisesStates(column))
      for (const value of values) if (insisted.has(folded(value))) meanings.set(value, 'finished');

    if (meanings.size === 0) {
      if (promisesStates(column) && values.length > 0) {
        notes.push(
          `The column ${column.name} holds ${listed(values, quoted)}, and no state that pairgrid knows, so it left no row out. If it does say which runs finished, give that value with --finished.`,
        );
      }
      return [];
    }
    const doubt = doubtAbout(table, { column, meanings }, system);
    if (doubt) {
      notes.push(`The column ${column.name} ${doubt}, so it left no row out.`);
      return [];
    }
    // Where only mishaps are written down, a blank is a run without one.
    const blanks = [...meanings.values()].includes('finished') ? texts.filter(isBlank).length : 0;
    if (blanks > 0) notes.push(`Counted ${count(blanks, 'row')} with no ${column.name} as finished.`);
    return [{ column, meanings }];
  });
}

export function withoutUnfinished(whole: Table, sifting: Sifting, flags: Flags): Sifted {
  const notes: string[] = [];
  const columns = stateColumns(whole, sifting, flags, notes);
  const diverged = new Set<Row>();
  const table = skipRows(whole, (row) => {
    const said = columns
      .map(({ column, meanings }) => ({ column, text: textOf(row, column), meanings }))
      .filter(({ text }) => !isBlank(text))
      .map(({ column, text, meanings }) => ({ column, text, state: meanings.get(text) }));
    const has = (wanted: State): boolean => said.some(({ state }) => state === wanted);
    // Leaving out a run that failed by diverging would flatter its system.
    if (has('failed') && sifting.hasDiverged(row)) return undefined;
    if (has('diverged') && sifting.system) diverged.add(row);
    if (has('diverged') && (sifting.system || sifting.hasDiverged(row))) return undefined;
    const cause = said.find(({ state }) => state !== 'finished');
    if (!cause) return undefined;
    const saying = `${cause.column.name} is ${quoted(cause.text)}`;
    return cause.state
      ? `a run that did not finish: ${saying}`
      : `${saying}, which is not known to mean finished; if it does, give it with --finished`;
  });
  return { table, diverged, notes };
}
