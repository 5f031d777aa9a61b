// An edit that changes nothing: a test, which no benchmark runs. The linker would drop a function
// that is wholly unused.
package whole

import (
	"strings"
	"testing"
)

func TestTitle(t *testing.T) {
	if title := strings.ToTitle("user"); title != "USER" {
		t.Errorf("got %q", title)
	}
}
