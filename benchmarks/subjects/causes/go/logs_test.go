package logs

import (
	"fmt"
	"testing"
)

var kept int

func measure(b *testing.B, work func(*Log) int) {
	log := &Log{}
	for i := 0; i < 100; i++ {
		log.Lines = append(log.Lines, fmt.Sprintf("GET /Items/%d status=%d", i*37%100, 200+i*4))
	}
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		kept += work(log)
	}
}

func BenchmarkCompile(b *testing.B)  { measure(b, (*Log).Failures) }
func BenchmarkAllocate(b *testing.B) { measure(b, (*Log).Index) }
func BenchmarkFormat(b *testing.B)   { measure(b, (*Log).Number) }
func BenchmarkGuard(b *testing.B)    { measure(b, (*Log).Verify) }
func BenchmarkClosure(b *testing.B)  { measure(b, (*Log).Order) }
func BenchmarkRename(b *testing.B)   { measure(b, (*Log).Reads) }
