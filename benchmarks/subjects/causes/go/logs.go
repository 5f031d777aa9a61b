// Package logs handles lines of a log. bench_causes.py edits it.
package logs

import (
	"hash/crc32"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

type Entry struct {
	Fields [12]*string
}

type Log struct {
	Lines  []string
	spare  Entry
	Latest *Entry
}

var status = regexp.MustCompile(`status=5\d\d`)

func (l *Log) Failures() (count int) {
	for _, line := range l.Lines[:20] {
		if status.MatchString(line) {
			count++
		}
	}
	return count
}

func (l *Log) entry() *Entry {
	return &l.spare
}

func (l *Log) Index() int {
	for i := range l.Lines {
		l.Latest = l.entry()
		l.Latest.Fields[i%12] = &l.Lines[i]
	}
	return len(l.Lines)
}

func (l *Log) Number() int {
	out := make([]byte, 0, 1024)
	for i := range l.Lines {
		out = strconv.AppendInt(out, int64(i), 10)
	}
	return len(out)
}

func checksum(line string) int {
	return int(crc32.ChecksumIEEE([]byte(line)))
}

func (l *Log) Verify() (sum int) {
	for i, line := range l.Lines {
		if i%8 != 0 {
			continue
		}
		sum += checksum(line)
	}
	return sum
}

func (l *Log) Order() int {
	lines := append([]string(nil), l.Lines...)
	sort.Slice(lines, func(a, b int) bool {
		return lines[a] < lines[b]
	})
	return len(lines[0])
}

func method(line string) string {
	return line[:strings.IndexByte(line, ' ')]
}

func (l *Log) Reads() (count int) {
	for _, line := range l.Lines {
		if method(line) == "GET" {
			count++
		}
	}
	return count
}
