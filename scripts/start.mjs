// `npm start`: the pairgrid command, which with no arguments runs a reference study.

// npm moves to the package's folder, but paths mean what they did where the command was typed.
process.chdir(process.env.INIT_CWD ?? '.');

const [first] = process.argv.slice(2);
if (first === undefined || (first.startsWith('--') && !['--help', '--version'].includes(first))) {
  process.argv.splice(2, 0, 'run', 'bloch_gauge_pde');
}
await import('../dist/deploy/cli/main.js');
