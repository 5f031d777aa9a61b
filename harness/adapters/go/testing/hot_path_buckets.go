//go:build go1.23

// This file joins package testing. It reads the heap profile as package pprof does, which keeps
// deeper stacks than runtime.MemProfile.

package testing

import (
	"internal/profilerecord"
	_ "unsafe" // for go:linkname
)

//go:linkname hotPathMemProfile runtime.pprof_memProfileInternal
func hotPathMemProfile(records []profilerecord.MemProfileRecord, withFreed bool) (count int, fits bool)

func hotPathReadBuckets() (buckets []hotPathBucket) {
	var records []profilerecord.MemProfileRecord
	count, fits := hotPathMemProfile(nil, true)
	for !fits {
		records = make([]profilerecord.MemProfileRecord, count)
		count, fits = hotPathMemProfile(records, true)
	}
	for _, one := range records[:count] {
		buckets = append(buckets, hotPathBucket{one.Stack, one.AllocObjects, one.AllocBytes})
	}
	return buckets
}
