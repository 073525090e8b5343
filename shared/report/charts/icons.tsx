// Every state has a shape as well as a colour.
const STROKES = {
  check: 'M3.5 8.5l3 3 6-7',
  cross: 'M4 4l8 8M12 4l-8 8',
  equal: 'M3.5 6h9M3.5 10h9',
  unsure: 'M5.6 5.8a2.4 2.4 0 1 1 3.6 2.1C8.4 8.4 8 8.8 8 9.7M8 12.5v.1',
  alert: 'M8 2.2l6.3 11.3H1.7ZM8 6.6v3M8 11.5v.1',
  pause: 'M6 4v8M10 4v8',
  play: 'M5.5 3.5v9l7-4.5Z',
  stop: 'M4.5 4.5h7v7h-7Z',
  clock: 'M2.5 8a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0M8 5v3l2 1.5',
  download: 'M8 2.5v8M4.5 7.5 8 11l3.5-3.5M3 13.5h10',
  theme: 'M2.5 8a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0M8 2.5v11M10 3.2v9.6M11.8 4.5v7',
};

export type IconName = keyof typeof STROKES;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={STROKES[name]} />
  </svg>
);
