#include "support.h"

#include "bench/plan/benchmark_edit.h"
#include "bench/plan/definitions.h"
#include "bench/project/catalog.h"

#include <string.h>

struct sample {
	const char *declaration;
	const char *files[16]; // each path, and then its text
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a file's text is several strings
static const struct sample go = {
	"suite { framework = 'go', package = './...' }",
	{ "sum.go", "package m\nfunc Sum(s string) int { return len(s) }\n", "testdata/a.txt",
	  "alpha", "testdata/b.txt", "beta", "inner/x_test.go", "package x\nvar rows = []int{7}\n",
	  "help_test.go",
	  "package m\nfunc makeInput() string { return strings.Repeat(\"x\", 10) }\n"
	  "func local(s string) int { return Sum(s) + 20 }\n"
	  "type sink struct{}\nfunc (s *sink) Write() { spin(30) }\n",
	  "sum_test.go",
	  "package m\nimport (\n\t\"testing\"\n)\nvar (\n\trows = []string{\n\t\t\"one\",\n\t}\n"
	  "\tother = 40\n)\n// About it.\n"
	  "func BenchmarkTable(b *testing.B) {\n\tfor b.Loop() {\n\t\tSum(rows[0])\n\t}\n}\n"
	  "func BenchmarkMade(b *testing.B) {\n\ts := makeInput()\n\tfor b.Loop() { Sum(s) }\n}\n"
	  "func BenchmarkLocal(b *testing.B) {\n\tfor b.Loop() { local(\"\") }\n}\n"
	  "func BenchmarkSink(b *testing.B) {\n\tw := &sink{}\n\tfor b.Loop() { Sum(w) }\n}\n"
	  "func BenchmarkAlone(b *testing.B) {\n\tfor b.Loop() { time.Sleep(50) }\n}\n"
	  "func BenchmarkFile(b *testing.B) {\n\ts := read(filepath.Join(\"testdata\", "
	  "\"a.txt\"))\n"
	  "\tfor b.Loop() { Sum(s) }\n}\n"
	  "func BenchmarkGlob(b *testing.B) {\n\ts := glob(\"testdata/*.txt\")\n"
	  "\tfor b.Loop() { Sum(s) }\n}\n// The end.\n" },
};

static const struct sample python = {
	"suite { framework = 'pytest-benchmark', run = { 'pytest' } }",
	{ "lib.py",
	  "class Codec:\n    def encode(self, x):\n        return x\n"
	  "def parse(x):\n    return x + 1\n",
	  "tests/conftest.py", "import pytest\n@pytest.fixture\ndef data():\n    return [1] * 10\n",
	  "tests/helpers.py", "SIZE = 20\n", "tests/test_other.py", "WIDTH = 60\n",
	  "tests/test_a.py",
	  "from lib import Codec, parse\nfrom helpers import SIZE\nWIDTH = 30\n"
	  "def test_data(benchmark, data):\n    \"\"\"About it.\"\"\"\n    benchmark(parse, data)\n"
	  "@pytest.mark.parametrize('n', [\n    1,\n])\n"
	  "def test_size(benchmark, n):\n    benchmark(parse, SIZE)\n"
	  "def own():\n    return parse(40)\n"
	  "def test_own(benchmark):\n    benchmark(own)\n"
	  "class TestIt:\n    def setup_method(self):\n        self.n = 50\n"
	  "    def test_one(self, benchmark):\n        benchmark(parse, self.n + WIDTH)\n"
	  "    def test_two(self, benchmark):\n        c = Codec()\n        benchmark(c.encode, "
	  "70)\n# The end.\n" },
};

static const struct sample cpp = {
	"suite { framework = 'google-benchmark', run = { './b' } }",
	{ "lib.h", "inline int encode(int n) { return n + 1; }\n", "b.cc",
	  "#include <benchmark/benchmark.h>\n#define SIZE 10\nnamespace {\n"
	  "int own(int n) { return encode(n) + 20; }\n"
	  "void BM_Lib(benchmark::State &s) { for (auto _ : s) encode(SIZE); }\n"
	  "BENCHMARK(BM_Lib)->Iterations(30);\n"
	  "void BM_Own(benchmark::State &s) { for (auto _ : s) own(1); }\nBENCHMARK(BM_Own);\n}\n"
	  "int hook() { return 10 * 2; }\n"
	  "BENCHMARK_F(Fix, A)(benchmark::State &s) { for (auto _ : s) encode(40); }\n"
	  "BENCHMARK_F(Fix, B)(benchmark::State &s) { for (auto _ : s) encode(50); }\n"
	  "/* The end. */\nBENCHMARK_MAIN();\n" },
};

static const struct sample csharp = {
	"suite { framework = 'benchmarkdotnet', project = 'B/B.csproj' }",
	{ "Lib/Lib.cs",
	  "public static class Lib { public static int Run(int n) { return n + 1; } }",
	  "B/B.csproj", "<ProjectReference Include='../Lib/Lib.csproj' />", "B/Inputs.cs",
	  "static class Inputs { public static readonly int Size = 10; }", "B/Cases.cs",
	  "using BenchmarkDotNet.Attributes;\nnamespace B;\n[MemoryDiagnoser]\npublic class One {\n"
	  "  public int N { get; set; } = 20;\n  [GlobalSetup] public void Setup() { N += 30; }\n"
	  "  [Benchmark] public int Go() => Lib.Run(N);\n"
	  "  [Benchmark] public int Sized() { return Lib.Run(Inputs.Size); }\n  // The end.\n}\n"
	  "public class Two {\n  [GlobalSetup] public void Setup() { Lib.Run(40); }\n"
	  "  [Benchmark] public int Go() => Lib.Run(50);\n}\n" },
};

static const struct sample rust = {
	"suite { framework = 'criterion', package = '.' }",
	{ "src/lib.rs",
	  "pub struct Codec;\nimpl Codec {\n    pub fn encode<'a>(&self, s: &'a str) -> usize { 1 "
	  "}\n}\n"
	  "pub fn parse(s: &str) -> [u8; 2] { [2, 2] }\n",
	  "benches/common/mod.rs", "pub const SIZE: usize = 10;\npub const OTHER: usize = 15;\n",
	  "benches/other.rs", "fn input() -> u8 { 70 }\ncriterion_main!(none);\n", "benches/all.rs",
	  "use criterion::{criterion_group, Criterion};\nuse lib::{parse, Codec};\n"
	  "fn input<'a>(mark: &'a str) -> String { format!(r#\"{\"{}\"#, '}').repeat(20) }\n"
	  "#[inline(never)]\nfn own() -> u8 { parse(\"30\")[0] }\n"
	  "fn parse_all(c: &mut Criterion) {\n    let s = input(\"\");\n"
	  "    c.bench_function(\"parse\", |b| b.iter(|| parse(&s)));\n}\n"
	  "fn encode(c: &mut Criterion) {\n    let mut group = c.benchmark_group(\"encode\");\n"
	  "    group.bench_function(\"40\", |b| b.iter(|| Codec.encode(SIZE)));\n}\n"
	  "fn local(c: &mut Criterion) { c.bench_function(\"local\", |b| b.iter(own)); }\n"
	  "// The end.\ncriterion_group!(all, parse_all, encode, local);\n" },
};
// NOLINTEND(bugprone-suspicious-missing-comma)

// HEAD has `new` for each `old`. Lists the cases that are marked, with "?" for those in doubt.
static char *marked(const struct sample *sample, const char *names, const char *old,
		    const char *new)
{
	SCOPED(sides) struct comparison_side sides[SIDES] = { 0 };
	for (enum side side = BASE; side < SIDES; side++) {
		const char *root = support_folder();
		support_write(root, "scenarios/suite.lua", sample->declaration);
		for (const char *const *file = sample->files; *file; file += 2) {
			g_autoptr(GString) text = g_string_new(file[1]);
			g_string_replace(text, old, side == HEAD ? new : old, 0);
			support_write(root, file[0], text->str);
		}
		sides[side].root = realpath(root, NULL);
		assert_ok(project_open(root, &sides[side].project));
	}
	SCOPED(benchmark_edits) struct benchmark_edits *edits = benchmark_edits_open(sides, false);
	g_auto(GStrv) cases = g_strsplit(names, " ", 0);
	GString *found = g_string_new(NULL);
	for (char **name = cases; *name; name++) {
		g_auto(GStrv) parts = g_strsplit(*name, "/", 2);
		struct bench_case one = { parts[0], parts[1] ?: "default",
					  .program =
						  project_suite(sides[HEAD].project, 0)->program };
		struct match match = { *name, one.operation, one.scenario,
				       .declared = { &one, &one } };
		struct benchmark_edit edit = benchmark_edits_of(edits, &match);
		if (edit.files->len)
			g_string_append_printf(found, "%s%s%s", found->len ? " " : "", *name,
					       edit.may_hold_code ? "?" : "");
	}
	return g_string_free(found, FALSE);
}

// Each row has the old text, the new, and the cases that this marks.
static void check(const struct sample *sample, const char *names, const char *const rows[][3])
{
	for (; **rows; rows++) {
		g_autofree char *found = marked(sample, names, (*rows)[0], (*rows)[1]);
		if (strcmp(found, (*rows)[2]) != 0)
			fail_msg("%s -> %s marks \"%s\"", (*rows)[0], (*rows)[1], found);
	}
}

static void a_go_edit_marks_the_benchmarks_that_use_it(G_GNUC_UNUSED void **state)
{
	check(&go,
	      "BenchmarkTable BenchmarkMade BenchmarkLocal BenchmarkSink BenchmarkAlone "
	      "BenchmarkFile BenchmarkGlob",
	      (const char *const[][3]){
		      { "len(s)", "len(s) + 1", "" },
		      { "About it", "All about it", "" },
		      { "// The end.", "func BenchmarkNew(b *testing.B) {}", "" },
		      { "40", "41", "" },
		      { "{7}", "{8}", "" },
		      { "\"one\",", "\"one\", \"two\",", "BenchmarkTable" },
		      { "10", "11", "BenchmarkMade" },
		      { "20", "21", "BenchmarkLocal?" },
		      { "30", "31", "BenchmarkSink?" },
		      { "50", "51", "BenchmarkAlone?" },
		      { "alpha", "gamma", "BenchmarkFile BenchmarkGlob" },
		      { "beta", "gamma", "BenchmarkGlob" },
		      { 0 },
	      });
}

static void a_python_edit_marks_the_tests_that_use_it(G_GNUC_UNUSED void **state)
{
	check(&python, "test_data test_size test_own TestIt.test_one TestIt.test_two",
	      (const char *const[][3]){
		      { "x + 1", "x + 2", "" },
		      { "About it", "All about it", "" },
		      { "Codec, parse", "Codec, more, parse", "" },
		      { "# The end.", "def test_new(benchmark):\n    pass", "" },
		      { "60", "61", "" },
		      { "10", "11", "test_data" },
		      { "20", "21", "test_size" },
		      { "    1,", "    1, 2,", "test_size" },
		      { "30", "31", "TestIt.test_one" },
		      { "40", "41", "test_own?" },
		      { "50", "51", "TestIt.test_one TestIt.test_two" },
		      { "70", "71", "TestIt.test_two" },
		      { 0 },
	      });
}

static void a_cpp_file_with_edited_code_of_its_own_is_in_doubt(G_GNUC_UNUSED void **state)
{
	check(&cpp, "BM_Lib BM_Own Fix/A Fix/B",
	      (const char *const[][3]){
		      { "n + 1", "n + 2", "" },
		      { "/* The end. */", "void BM_New(benchmark::State &) {}\nBENCHMARK(BM_New);",
			"" },
		      { "SIZE 10", "SIZE 11", "BM_Lib" },
		      { "10", "11", "BM_Lib?" },
		      { "20", "21", "BM_Own?" },
		      { "30", "31", "BM_Lib" },
		      { "40", "41", "Fix/A" },
		      { 0 },
	      });
}

static void a_csharp_edit_marks_only_its_own_class(G_GNUC_UNUSED void **state)
{
	check(&csharp, "One.Go One.Sized Two.Go",
	      (const char *const[][3]){
		      { "n + 1", "n + 2", "" },
		      { "// The end.", "[Benchmark] public void New() {}", "" },
		      { "10", "11", "One.Sized" },
		      { "30", "31", "One.Go One.Sized" },
		      { "40", "41", "Two.Go" },
		      { "50", "51", "Two.Go" },
		      { 0 },
	      });
}

static void a_rust_edit_marks_the_function_that_declares_the_case(G_GNUC_UNUSED void **state)
{
	check(&rust, "parse encode/40 local",
	      (const char *const[][3]){
		      { "[2, 2]", "[2, 3]", "" },
		      { "// The end.", "fn new(c: &mut Criterion) {}", "" },
		      { "Codec};", "Codec, more};", "" },
		      { "15", "16", "" },
		      { "70", "71", "" },
		      { "10", "11", "encode/40" },
		      { "20", "21", "parse" },
		      { "(&s)", "(&s[1..])", "parse" },
		      { "30", "31", "local?" },
		      { "never", "always", "local?" },
		      { 0 },
	      });
}

static void a_source_may_be_cut_off_anywhere(G_GNUC_UNUSED void **state)
{
	const struct sample *samples[] = { &go, &python, &cpp, &csharp, &rust };
	for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
		const char *const *last = samples[i]->files;
		while (last[2])
			last += 2;
		for (size_t length = 20; length < strlen(last[1]); length += 7) {
			g_autofree char *start = g_strndup(last[1], length);
			g_autofree char *text = g_strconcat(start, "\nx", NULL);
			g_autoptr(GPtrArray) found =
				definitions_read(definitions_language(*last), text);
			assert_true(found->len || strstr(start, "import (") ||
				    (samples[i] == &rust && !strstr(start, "fn ")));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_go_edit_marks_the_benchmarks_that_use_it),
		cmocka_unit_test(a_python_edit_marks_the_tests_that_use_it),
		cmocka_unit_test(a_cpp_file_with_edited_code_of_its_own_is_in_doubt),
		cmocka_unit_test(a_csharp_edit_marks_only_its_own_class),
		cmocka_unit_test(a_rust_edit_marks_the_function_that_declares_the_case),
		cmocka_unit_test(a_source_may_be_cut_off_anywhere),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
