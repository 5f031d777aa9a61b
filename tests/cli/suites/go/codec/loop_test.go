//go:build go1.24

package codec

import "testing"

func BenchmarkLoop(b *testing.B) {
	prepare(20000)
	count := 0
	for b.Loop() {
		work(100)
		count++
	}
	if count != b.N {
		b.Fatalf("%d iterations, and b.N is %d", count, b.N)
	}
}

func BenchmarkRange(b *testing.B) {
	prepare(20000)
	for range b.N {
		work(100)
	}
}
