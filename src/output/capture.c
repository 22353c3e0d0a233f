#include "output/capture.h"

#include "output/secrets.h"

enum {
	CUT_LINE_MAX_BYTES = 64,
	PIECE_BYTES = 64 * 1024,
};

struct Capture {
	size_t max_bytes;
	GPtrArray *secrets;
	bool begins_secret[UCHAR_MAX + 1];
	GString *undecided; /* the last bytes, which may be the start of a secret */
	GString *kept;      /* masked: the head, and straight after it the tail */
	uint64_t dropped;   /* between those two */
};

Capture *capture_new(size_t max_bytes, char *const *env)
{
	Capture *capture = g_new(Capture, 1);
	*capture = (Capture){
		.max_bytes = max_bytes,
		.secrets = secrets_in(env),
		.undecided = g_string_new(NULL),
		.kept = g_string_new(NULL),
	};
	EACH (char, secret, capture->secrets)
		capture->begins_secret[(guchar)*secret] = true;
	return capture;
}

static size_t secret_length_at(const Capture *capture, const char *at)
{
	EACH (char, secret, capture->secrets) {
		if (g_str_has_prefix(at, secret))
			return strlen(secret);
	}
	return 0;
}

/* Appends the undecided bytes before `end`, masked, and returns how many it took: more, if a secret crosses `end`. */
static size_t append_masked(const Capture *capture, GString *out, size_t end)
{
	const char *text = capture->undecided->str;
	size_t copied = 0, at = capture->secrets->len ? 0 : end;
	while (at < end) {
		size_t length = capture->begins_secret[(guchar)text[at]] ? secret_length_at(capture, text + at) : 0;
		if (length > 0) {
			g_string_append(g_string_append_len(out, text + copied, (gssize)(at - copied)), SECRET_MASK);
			copied = at + length;
		}
		at += MAX(length, 1);
	}
	g_string_append_len(out, text + copied, (gssize)(at - copied));
	return at;
}

static void add_piece(Capture *capture, const char *bytes, size_t size)
{
	GString *undecided = g_string_append_len(capture->undecided, bytes, (gssize)size), *kept = capture->kept;
	size_t held_back = capture->secrets->len ? strlen(capture->secrets->pdata[0]) - 1 : 0;
	size_t taken = append_masked(capture, kept, undecided->len - MIN(undecided->len, held_back));
	g_string_erase(undecided, 0, (gssize)taken);

	/* Dropping in large steps keeps the cost of moving the tail in proportion to the output. */
	size_t half = capture->max_bytes / 2;
	if (kept->len > capture->max_bytes && kept->len - capture->max_bytes > half) {
		size_t excess = kept->len - capture->max_bytes;
		g_string_erase(kept, (gssize)half, (gssize)excess);
		capture->dropped += excess;
	}
}

void capture_add(Capture *capture, const char *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += PIECE_BYTES)
		add_piece(capture, bytes + at, MIN(size - at, PIECE_BYTES));
}

GString *capture_text(const Capture *capture)
{
	GString *text = g_string_new_len(capture->kept->str, (gssize)capture->kept->len);
	append_masked(capture, text, capture->undecided->len);
	if (capture->dropped == 0 && text->len <= capture->max_bytes)
		return text;
	if (capture->max_bytes < CUT_LINE_MAX_BYTES)
		return g_string_truncate(text, capture->max_bytes / 2);

	size_t each_end = (capture->max_bytes - CUT_LINE_MAX_BYTES) / 2, cut = text->len - 2 * each_end;
	g_autofree char *line = g_strdup_printf("\n" CAPTURE_CUT_BEFORE "%" G_GUINT64_FORMAT CAPTURE_CUT_AFTER "\n",
	                                        (guint64)(capture->dropped + cut));
	return g_string_insert(g_string_erase(text, (gssize)each_end, (gssize)cut), (gssize)each_end, line);
}

void capture_free(Capture *capture)
{
	if (!capture)
		return;
	g_ptr_array_unref(capture->secrets);
	g_string_free(capture->undecided, true);
	g_string_free(capture->kept, true);
	g_free(capture);
}
