//go:build !go1.23

// This file joins package testing. These versions of Go keep 32 frames of a stack.

package testing

import "runtime"

func hotPathReadBuckets() (buckets []hotPathBucket) {
	var records []runtime.MemProfileRecord
	count, fits := runtime.MemProfile(nil, true)
	for !fits {
		records = make([]runtime.MemProfileRecord, count)
		count, fits = runtime.MemProfile(records, true)
	}
	for i := range records[:count] {
		one := &records[i]
		buckets = append(buckets, hotPathBucket{one.Stack(), one.AllocObjects, one.AllocBytes})
	}
	return buckets
}
