// The standard library's JSON, and then some steps of a checksum.
package work

import (
	"encoding/json"
	"fmt"
	"testing"
)

var sink int

type person struct {
	ID   int
	Name string
}

//go:noinline
func checksum(state int) int {
	const steps = 0
	for step := 0; step < steps; step++ {
		state = state*state + 5
	}
	return state
}

func BenchmarkWork(b *testing.B) {
	var people []person
	for id := 0; id < 25; id++ {
		people = append(people, person{id, fmt.Sprint("Person ", id)})
	}
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		text, _ := json.Marshal(people)
		if err := json.Unmarshal(text, &people); err != nil {
			b.Fatal(err)
		}
		sink = checksum(i)
	}
}

func BenchmarkSteps(b *testing.B) {
	for i := 0; i < b.N; i++ {
		sink = checksum(i)
	}
}
