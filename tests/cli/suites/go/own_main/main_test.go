package ownmain_test

import (
	"os"
	"testing"
	"time"
)

var pause time.Duration

func TestMain(m *testing.M) {
	pause = 100 * time.Microsecond
	os.Exit(m.Run())
}

func TestThatFails(t *testing.T) {
	t.Fatal("tests are not run")
}

func BenchmarkPlain(b *testing.B) {
	if _, err := os.Stat("main_test.go"); err != nil {
		b.Fatal(err)
	}
	for i := 0; i < b.N; i++ {
		for began := time.Now(); time.Since(began) < pause; {
		}
	}
}
