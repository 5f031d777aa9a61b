// An edit that slows three cases: each runs its body again in so many of every 100 iterations.
package whole

import "fmt"

var planted = []struct {
	name    string
	percent int
}{
	{"strconv_quote/4096", 6},
	{"slices_sort/512", 10},
	{"json_unmarshal/32", 30},
}

func slowed(name string, body func()) func() {
	for _, row := range planted {
		if name != row.name {
			continue
		}
		owed := 0
		return func() {
			for owed += 100 + row.percent; owed >= 100; owed -= 100 {
				body()
			}
		}
	}
	return body
}

func init() {
	for i, usual := range families {
		families[i].setUp = func(size int) func() {
			return slowed(fmt.Sprint(usual.name, "/", size), usual.setUp(size))
		}
	}
}
