// Benchmarks of the standard library. A family is one benchmark at three sizes.
package whole

import (
	"bufio"
	"bytes"
	"compress/flate"
	"container/list"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/csv"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"go/parser"
	"go/token"
	"hash/crc32"
	"html"
	"index/suffixarray"
	"io"
	"math/big"
	"math/rand"
	"net/url"
	"path"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"
	"text/template"
	"time"
	"unicode/utf8"
)

type family struct {
	name  string
	sizes [3]int
	setUp func(size int) (body func())
}

type person struct {
	ID    int
	Name  string
	Score float64
}

var sink int

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func text(size int) []byte {
	words := strings.Fields("request user error cache the order of timeout <b> 404 8080 12")
	random := rand.New(rand.NewSource(1))
	var period []byte
	for len(period) < min(size, 65536) {
		period = append(append(period, words[random.Intn(len(words))]...), ' ')
	}
	return bytes.Repeat(period, size/len(period)+1)[:size]
}

func shuffled(size int) []int {
	return rand.New(rand.NewSource(1)).Perm(size)
}

func people(size int) (all []person) {
	for _, id := range shuffled(size) {
		all = append(all, person{id, fmt.Sprint("Person ", id), float64(id) / 4})
	}
	return all
}

func mapOf(keys []int) map[int]int {
	table := map[int]int{}
	for _, key := range keys {
		table[key] = key
	}
	return table
}

// The set-up makes an input of that size, and the body uses it.
func with[T any](input func(int) T, use func(T)) func(int) func() {
	return func(size int) func() {
		made := input(size)
		return func() { use(made) }
	}
}

func repeated(part string) func(int) string {
	return func(size int) string { return strings.Repeat(part, size) }
}

func words(size int) string {
	return string(text(size))
}

// The body takes so many steps.
func each(step func(i int)) func(int) func() {
	return func(size int) func() {
		return func() {
			for i := range size {
				step(i)
			}
		}
	}
}

var (
	byteSizes  = [3]int{64, 4096, 262144}
	largeSizes = [3]int{1024, 262144, 33554432}
	itemSizes  = [3]int{16, 512, 16384}
	rowSizes   = [3]int{1, 32, 1024}
)

var families = []family{
	{"bytes_index", largeSizes, with(text, func(t []byte) { sink = bytes.Index(t, []byte("missing")) })},
	{"bytes_clone", [3]int{64, 16384, 4194304}, with(text, func(t []byte) { sink = cap(bytes.Clone(t)) })},
	{"utf8_valid", largeSizes, with(text, func(t []byte) { utf8.Valid(t) })},
	{"crc32", largeSizes, with(text, func(t []byte) { sink = int(crc32.ChecksumIEEE(t)) })},
	{"sha256", byteSizes, with(text, func(t []byte) { sink = int(sha256.Sum256(t)[0]) })},
	{"base64", byteSizes, with(text, func(t []byte) { sink = len(base64.StdEncoding.EncodeToString(t)) })},
	{"suffixarray", [3]int{64, 2048, 65536}, with(text, func(t []byte) { suffixarray.New(t) })},
	{"strings_fields", byteSizes, with(words, func(s string) { sink = len(strings.Fields(s)) })},
	{"strings_replace", byteSizes, with(words, func(s string) { sink = len(strings.ReplaceAll(s, "user", "u")) })},
	{"strings_upper", byteSizes, with(words, func(s string) { sink = len(strings.ToUpper(s)) })},
	{"strings_count", byteSizes, with(words, func(s string) { sink = strings.Count(s, "error") })},
	{"html_escape", byteSizes, with(words, func(s string) { sink = len(html.EscapeString(s)) })},
	{"strconv_quote", byteSizes, with(words, func(s string) { sink = len(strconv.Quote(s)) })},
	{"bufio_scan", byteSizes, with(words, func(s string) {
		scanner := bufio.NewScanner(strings.NewReader(s))
		for scanner.Split(bufio.ScanWords); scanner.Scan(); {
			sink++
		}
	})},
	{"path_clean", rowSizes, with(repeated("/usr/./lib/../share"), func(s string) { sink = len(path.Clean(s)) })},
	{"url_query", rowSizes, with(repeated("name=a%20b&page=2&"), func(s string) { must(url.ParseQuery(s)) })},
	{"csv_read", rowSizes, with(repeated("17,\"Person, A\",4.25\n"), func(s string) {
		must(csv.NewReader(strings.NewReader(s)).ReadAll())
	})},
	{"go_parse", rowSizes, with(repeated("func f(a, b int) int { return a*b + 1 }\n"), func(s string) {
		must(parser.ParseFile(token.NewFileSet(), "", "package p\n"+s, parser.SkipObjectResolution))
	})},
	{"fmt_sprintf", rowSizes, each(func(i int) { sink = len(fmt.Sprintf("%d: %s %.2f", i, "item", 1.5)) })},
	{"parse_float", rowSizes, each(func(int) { must(strconv.ParseFloat("12345.678e-3", 64)) })},
	{"time_format", rowSizes, each(func(i int) { sink = len(time.Unix(int64(i)<<16, 0).UTC().Format(time.RFC1123)) })},
	{"time_parse", rowSizes, each(func(int) { must(time.Parse(time.DateTime, "2024-03-09 17:45:12")) })},
	{"map_insert", itemSizes, with(shuffled, func(keys []int) { sink = len(mapOf(keys)) })},
	{"list_push", itemSizes, with(shuffled, func(numbers []int) {
		queue := list.New()
		for _, number := range numbers {
			queue.PushBack(number)
		}
	})},
	{"binary_write", rowSizes, each(func(i int) {
		check(binary.Write(io.Discard, binary.BigEndian, struct{ A, B int32 }{int32(i), 2}))
	})},
	{"json_marshal", rowSizes, with(people, func(all []person) { must(json.Marshal(all)) })},
	{"xml_marshal", rowSizes, with(people, func(all []person) { must(xml.Marshal(all)) })},
	{"gob_encode", rowSizes, with(people, func(all []person) { check(gob.NewEncoder(io.Discard).Encode(all)) })},
	{"sort_slice", [3]int{16, 512, 8192}, with(people, func(all []person) {
		all = slices.Clone(all)
		sort.Slice(all, func(i, j int) bool { return all[i].Name < all[j].Name })
	})},
	{"slices_sort", itemSizes, func(size int) func() {
		numbers, work := shuffled(size), make([]int, size)
		return func() { copy(work, numbers); slices.Sort(work) }
	}},
	{"binary_search", [3]int{64, 16384, 2097152}, func(size int) func() {
		numbers, random := make([]int, size), rand.New(rand.NewSource(1))
		for i := range numbers {
			numbers[i] = i
		}
		return func() { sink, _ = slices.BinarySearch(numbers, random.Intn(size)) }
	}},
	{"map_find", [3]int{64, 16384, 524288}, func(size int) func() {
		table, random := mapOf(shuffled(size)), rand.New(rand.NewSource(1))
		return func() { sink = table[random.Intn(size)] }
	}},
	{"hex_encode", byteSizes, func(size int) func() {
		input, output := text(size), make([]byte, 2*size)
		return func() { hex.Encode(output, input) }
	}},
	{"aes_gcm", byteSizes, func(size int) func() {
		sealer := must(cipher.NewGCM(must(aes.NewCipher(text(16)))))
		input, nonce, output := text(size), text(12), make([]byte, 0, size+16)
		return func() { sealer.Seal(output, nonce, input, nil) }
	}},
	{"big_multiply", [3]int{64, 1024, 32768}, func(size int) func() {
		factor, product := new(big.Int).SetBytes(text(size)), new(big.Int)
		return func() { product.Mul(factor, factor) }
	}},
	{"regexp_find", [3]int{64, 2048, 65536}, func(size int) func() {
		input, pattern := text(size), regexp.MustCompile(`(error|timeout) \d+`)
		return func() { sink = len(pattern.FindAllIndex(input, -1)) }
	}},
	{"json_unmarshal", rowSizes, func(size int) func() {
		input := must(json.Marshal(people(size)))
		return func() { check(json.Unmarshal(input, new([]person))) }
	}},
	{"template", rowSizes, func(size int) func() {
		all, page := people(size), must(template.New("").Parse("{{range .}}{{.ID}}: {{.Name}}\n{{end}}"))
		return func() { check(page.Execute(io.Discard, all)) }
	}},
	{"flate_write", [3]int{256, 4096, 65536}, func(size int) func() {
		input, writer := text(size), must(flate.NewWriter(nil, flate.DefaultCompression))
		return func() { writer.Reset(io.Discard); must(writer.Write(input)); check(writer.Close()) }
	}},
	{"flate_read", [3]int{256, 4096, 65536}, func(size int) func() {
		var packed bytes.Buffer
		writer := must(flate.NewWriter(&packed, flate.DefaultCompression))
		must(writer.Write(text(size)))
		check(writer.Close())
		return func() { must(io.Copy(io.Discard, flate.NewReader(bytes.NewReader(packed.Bytes())))) }
	}},
}

func BenchmarkLibrary(b *testing.B) {
	for _, one := range families {
		for _, size := range one.sizes {
			b.Run(fmt.Sprint(one.name, "/", size), func(b *testing.B) {
				body := one.setUp(size)
				for b.Loop() {
					body()
				}
			})
		}
	}
}
