// JSON Lines, or an array of objects, as a table. A nested key becomes a column such as `config.lr`.
import { InputError } from '#shared/util/errors';
import { isObject, type JsonText } from './json.ts';
import type { Cell, Column, Table } from './table.ts';

const MOST_LEVELS = 8;

function cellFrom(value: unknown): Cell {
  if (typeof value === 'number') return value;
  if (typeof value === 'string') return value.trim();
  return value === null ? '' : JSON.stringify(value);
}

export function jsonTable({ values, otherLines }: JsonText): Table {
  const columns = new Map<string, Column>();

  function fill(cells: Cell[], object: Record<string, unknown>, prefix: string, level: number): Cell[] {
    for (const [key, value] of Object.entries(object)) {
      const name = prefix + key.trim();
      if (isObject(value)) {
        if (level < MOST_LEVELS) fill(cells, value, `${name}.`, level + 1);
        continue;
      }
      const column = columns.get(name) ?? { name, index: columns.size };
      columns.set(name, column);
      cells[column.index] = cellFrom(value);
    }
    return cells;
  }

  const unit = values.some(({ value }) => Array.isArray(value)) ? 'row' : 'line';
  const elements: unknown[] = values.flatMap(({ value }) => value);
  const rows = elements.map((element, index) => {
    const at = unit === 'row' ? index + 1 : (values[index]?.line ?? 0);
    if (isObject(element)) return { at, cells: fill([], element, '', 1) };
    throw new InputError(
      `Row ${at} is not an object. Write each as {"system": "idea", "seed": 0, "loss": 0.5}.`,
    );
  });
  const skipped = unit === 'line' ? otherLines.map((at) => ({ at, reason: 'not JSON' })) : [];
  return { columns: [...columns.values()], rows, unit, skipped };
}
