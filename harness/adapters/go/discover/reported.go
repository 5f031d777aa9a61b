// Reads what a benchmark gave to ReportMetric.

package main

import (
	"math"
	"strconv"
	"strings"
)

// The runner has its own figures for these.
var isStandard = map[string]bool{"ns/op": true, "MB/s": true, "B/op": true, "allocs/op": true}

// From the end of a result's line, which has a tab before each value and its unit. JSON cannot
// spell a value that is not finite, so that is nil.
func reportedIn(line string) map[string]*float64 {
	reported := map[string]*float64{}
	for _, column := range strings.Split(line, "\t") {
		words := strings.Fields(strings.ToValidUTF8(column, ""))
		if len(words) != 2 || isStandard[words[1]] || strings.Contains(column, "\x00") {
			continue
		}
		if value, err := strconv.ParseFloat(words[0], 64); math.IsNaN(value) || math.IsInf(value, 0) {
			reported[words[1]] = nil
		} else if err == nil {
			reported[words[1]] = &value
		}
	}
	return reported
}
