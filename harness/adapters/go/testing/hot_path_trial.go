// This file joins package testing. Its trials find the benchmarks whose time does not follow b.N.
// They go by CPU time, so that a busy machine gives the same answer.

package testing

import "time"

const hotPathLongTrial = 250 * time.Millisecond

// What a benchmark's function took, without the collection before it.
type hotPathTrial struct {
	cpu, elapsed time.Duration
}

func hotPathCPUTime() time.Duration {
	return time.Duration(hotPathClock(hotPathClockProcess))
}

func (b *B) hotPathTry(n int) (trial hotPathTrial) {
	function := b.benchFunc
	defer func() { b.benchFunc = function }()
	b.benchFunc = func(*B) {
		began, used := time.Now(), hotPathCPUTime()
		function(b)
		trial = hotPathTrial{hotPathCPUTime() - used, time.Since(began)}
	}
	b.usualrunN(n)
	return trial
}

// Code that was not rewritten may read b.N, so only a trial can tell.
func (b *B) hotPathIgnoresN(first hotPathTrial) bool {
	for n := 8; n <= 1<<30; n *= 8 {
		isLonger := func() bool {
			trial := b.hotPathTry(n)
			return trial.cpu > time.Millisecond+4*first.cpu || trial.elapsed > hotPathLongTrial
		}
		if first.elapsed > hotPathLongTrial || isLonger() && isLonger() || b.Failed() {
			return false
		}
	}
	return true
}

// Whether twice the iterations take far over twice as long, again and again. A cache that fills, or
// the first collection, does that only once or twice.
func (b *B) hotPathOutgrowsN(last hotPathTrial) bool {
	const enough, patience = 2 * time.Millisecond, 50 * time.Millisecond
	spent, deadline := last.cpu, hotPathCPUTime()+hotPathLongTrial
	cost := func(n int) time.Duration {
		last = b.hotPathTry(n)
		if spent += last.cpu; b.duration < last.cpu {
			return b.duration
		}
		return last.cpu
	}
	n, isWary := 1, false
	for before, now := enough, time.Duration(0); now < enough || n < 8; before, now = now, cost(n) {
		if spent > patience || hotPathCPUTime() > deadline || last.elapsed > hotPathLongTrial || b.N != n || b.Failed() {
			return false
		}
		// If the growth is exponential, twice as many might never end.
		if isWary = isWary || n >= 8 && now > 16*before; isWary {
			n += n / 4
		} else {
			n *= 2
		}
	}
	var least [4]time.Duration
	grows := func(i int) bool { return 2*least[i] >= 5*least[i+1] }
	for try := 0; try < 4; try++ {
		for i := range least {
			if took := cost(n >> i); try == 0 || took < least[i] {
				least[i] = took
			}
		}
		// Then the shorter runs are too short to time.
		isSteep := least[0] >= 64*least[1] && grows(1)
		if try > 0 && !isSteep && !(least[0] >= 32*least[3] && grows(0) && grows(1) && grows(2)) {
			return false
		}
	}
	return !b.Failed()
}
