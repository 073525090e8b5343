import { isLater, isNumber, isSame, type Sample } from '../series/sample.ts';
import { asKey, type Finder, isExtracted, singleQuoted } from './finding.ts';

export const unreadLine: Finder = (use, catalog) => {
  const { entry, sample, wanted } = use;
  const { last, lows, highs } = entry.series;
  if (sample.line === undefined || isExtracted(use, catalog)) return undefined;
  const known = [sample, last, lows.best, highs.best].flatMap((each) =>
    each && isNumber(each) ? [each] : [],
  );
  const isKnown = ({ value, resolution = 0 }: Sample<number>): boolean =>
    known.some((each) =>
      [1, 100, 0.01].some((by) => isSame(each, { value: value * by, resolution: resolution * by })),
    );
  // `best val loss: 1` is taken for `val loss`, though `val loss 2` is printed too.
  const isStandIn = entry.name !== wanted && catalog.printed?.others.some(({ name }) => name === wanted);
  const mention = catalog.printed?.mentionsOf(wanted).find(({ sample: each, isFinal, isListed }) => {
    // Two results side by side, of which the study has named one.
    if (isListed && !isFinal && entry.series.count === 1) return false;
    const isAfter = each.origin === last.origin ? isLater(each, last) : isFinal;
    return (isAfter || isStandIn) && !isKnown(each);
  });
  if (!mention) return undefined;
  const cause = `Another line gives "${wanted}" as ${mention.sample.value}, ${mention.isListed ? 'under a longer name' : 'in a form that was not read'}.`;
  const fix = `To read that line, set "extract: { ${asKey(wanted)}: ${singleQuoted(mention.pattern)} }".`;
  return { kind: 'unread_line', cause, read: sample, other: mention.sample, fix };
};
