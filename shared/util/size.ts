const SIZE = /^(\d*\.?\d+)\s*(?:([kmgt])(i?)(b?)|b)$/i;

/** Reads `8GiB`, `8G` (the same) or `8GB` (decimal) as bytes. NaN for anything else, a bare number included. */
export function parseBytes(text: string): number {
  const [, amount, prefix = '', binary, bytes] = SIZE.exec(text.trim()) ?? [];
  const power = prefix ? 1 + 'kmgt'.indexOf(prefix.toLowerCase()) : 0;
  return Number(amount) * (bytes && !binary ? 1000 : 1024) ** power;
}
