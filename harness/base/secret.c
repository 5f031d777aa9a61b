#include "base/secret.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

// Anything shorter is all over ordinary text.
#define SHORTEST_BYTES 6
// The kernel's limit on a variable.
#define LONGEST_BYTES (128 << 10)

#define TELLING_WORD                                                                               \
	"(?:token|secret|passw|passphrase|credential|cookie|webhook|authoriz|connection_?string|"  \
	"(?:api|access|private)key|(?<![a-z])(?:key|pass|pat|auth|jwt|dsn)(?![a-z])|[_.-]pwd)"
// Runtimes echo some of these as they start.
#define OPTION_LISTS "^(?:JAVA_TOOL|_JAVA|JDK_JAVA|NODE)_OPTIONS$"
// --api-token=VALUE, -Ddb.password=VALUE, and what stands before the host in a URL.
#define INNER_PARTS                                                                                \
	"(?|" TELLING_WORD "[\\w.-]{0,64}=[\"']?([^\\s\"';&]+)|://(?:[^\\s/:@]*:)?([^\\s/@]+)@)"

struct secret {
	GString *text;
	size_t shown; // bytes at its start that only tell where it is
};

static void add(GArray *secrets, const char *text, size_t shown)
{
	if (strlen(text + shown) < SHORTEST_BYTES)
		return;
	struct secret secret = { g_string_new(text), shown };
	g_array_append_val(secrets, secret);
}

// The path of a key's file, or of an agent's socket, is no secret.
static void add_whole(GArray *secrets, const char *value)
{
	if (*value == '/' && !access(value, F_OK))
		return;
	g_auto(GStrv) lines = g_strsplit_set(value, "\r\n", -1);
	for (char **line = lines; *line; line++)
		add(secrets, g_strstrip(*line), 0);
}

static int longer_first(const void *left, const void *right)
{
	const struct secret *one = left, *other = right;
	return (int)other->text->len - (int)one->text->len;
}

static GArray *find_secrets(void)
{
	GArray *secrets = g_array_new(FALSE, FALSE, sizeof(struct secret));
	GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_RAW;
	g_autoptr(GRegex) telling = g_regex_new(TELLING_WORD "|" OPTION_LISTS, flags, 0, NULL);
	g_autoptr(GRegex) inner = g_regex_new(INNER_PARTS, flags, 0, NULL);
	for (char **entry = environ; *entry; entry++) {
		const char *equals = strchr(*entry, '=');
		if (!equals)
			continue;
		g_autofree char *name = g_strndup(*entry, equals - *entry);
		add(secrets, *entry, equals + 1 - *entry);
		if (g_regex_match(telling, name, 0, NULL))
			add_whole(secrets, equals + 1);
		g_autoptr(GMatchInfo) match = NULL;
		for (g_regex_match(inner, equals + 1, 0, &match); g_match_info_matches(match);
		     g_match_info_next(match, NULL)) {
			g_autofree char *part = g_match_info_fetch(match, 1);
			add_whole(secrets, part);
		}
	}
	// One that is masked could no longer be found inside another.
	g_array_sort(secrets, longer_first);
	return secrets;
}

static const struct secret *secret_at(guint index)
{
	static GArray *secrets;
	if (!secrets)
		secrets = find_secrets();
	return index < secrets->len ? &g_array_index(secrets, struct secret, index) : NULL;
}

static void mask_bytes(char *data, size_t size, const GString *wanted, size_t shown, size_t width)
{
	for (char *at = data; (at = memmem(at, data + size - at, wanted->str, wanted->len));
	     at += wanted->len)
		for (size_t i = shown; i < wanted->len; i++)
			at[i] = i % width ? '\0' : '*';
}

static void mask(char *data, size_t size)
{
	const struct secret *secret;
	for (guint i = 0; (secret = secret_at(i)); i++)
		mask_bytes(data, size, secret->text, secret->shown, 1);
}

static void mask_wide(char *data, size_t size)
{
	const struct secret *secret;
	for (guint i = 0; (secret = secret_at(i)); i++) {
		glong units;
		g_autofree gunichar2 *text =
			g_utf8_to_utf16(secret->text->str, -1, NULL, &units, NULL);
		if (text)
			mask_bytes(data, size, &(GString){ (char *)text, 2 * units, 0 },
				   2 * secret->shown, 2);
	}
}

char *secret_mask(char *text)
{
	if (text)
		mask(text, strlen(text));
	return text;
}

struct error *secret_mask_file(const char *path)
{
	SCOPED(fd) int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return errno == ENOENT ? NULL : error_errno(FAULT_MEASURE, "cannot open %s", path);
	// Each window reaches into the next by the longest secret.
	enum {
		REACH = 2 * LONGEST_BYTES,
		STEP = 8 * REACH
	};
	g_autofree char *plain = g_malloc(STEP + REACH);
	g_autofree char *masked = g_malloc(STEP + REACH);
	for (off_t at = 0;; at += STEP) {
		ssize_t size = pread(fd, plain, STEP + REACH, at);
		if (size <= 0)
			return size ? error_errno(FAULT_MEASURE, "cannot read %s", path) : NULL;
		memcpy(masked, plain, size);
		mask(masked, size);
		if (memchr(masked, '\0', size))
			mask_wide(masked, size);
		if (memcmp(masked, plain, size) != 0 && pwrite(fd, masked, size, at) != size)
			return error_errno(FAULT_MEASURE, "cannot write %s", path);
	}
}

// Before quoting, which may change how a secret is spelled.
char *secret_command_line(const char *const *argv)
{
	g_auto(GStrv) words = g_strdupv((char **)argv);
	for (char **word = words; *word; word++)
		secret_mask(*word);
	return text_command_line((const char *const *)words);
}

char *secret_quote_log(int fd, off_t from, size_t bytes, unsigned lines)
{
	// More is read than is quoted, so that no secret is cut in two before it is found.
	size_t room = bytes + LONGEST_BYTES;
	g_autofree char *text = g_malloc0(room + 1);
	ssize_t got = pread(fd, text, room, MAX(from, lseek(fd, 0, SEEK_END) - (off_t)room));
	size_t size = MAX(got, 0);
	mask(text, size);
	return text_quote_tail(text + size - MIN(size, bytes), lines);
}
