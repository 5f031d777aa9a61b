// The types take up lines that V8 never sees.
export interface Pace {
  us: number;
  label?: string;
}

export enum Unit {
  Microsecond = 1000,
}

export function work(us: Pace["us"]): number {
  const until = process.hrtime.bigint() + BigInt(us * Unit.Microsecond);
  let turns = 0;
  while (process.hrtime.bigint() < until) turns++;
  return turns;
}

export function prepare(): void {
  const until = performance.now() + 1;
  while (performance.now() < until);
}

export function* rows(): Generator<number> {
  yield work(100);
}
