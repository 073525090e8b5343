// jstat ships no types. These are the parts in use.
declare module 'jstat' {
  const jStat: {
    normal: {
      cdf(x: number, mean: number, sd: number): number;
      inv(p: number, mean: number, sd: number): number;
    };
    studentt: { inv(p: number, degrees: number): number };
    chisquare: { inv(p: number, degrees: number): number };
  };
  export default jStat;
}
