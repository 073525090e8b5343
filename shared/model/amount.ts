import * as z from 'zod';

/** A margin or a tolerance: absolute, or in percent of some reference value. */
export const amountSchema = z.strictObject({ value: z.number().nonnegative(), percent: z.boolean() });

export type Amount = z.infer<typeof amountSchema>;

export const absoluteAmount = ({ value, percent }: Amount, reference: number): number =>
  percent ? (value / 100) * Math.abs(reference) : value;

export const formatAmount = ({ value, percent }: Amount): string => `${value}${percent ? '%' : ''}`;
