#include "output/shape.h"

enum {
	LARGEST_COUNT = 1000000000,
};

static const char COUNT_LETTERS[COUNT_KINDS] = { 't', 'p', 'f', 's', 'e', 'n' };

int64_t shape_read_number(const char **at)
{
	int64_t number = 0;
	for (; g_ascii_isdigit(**at); (*at)++)
		number = MIN(number * 10 + (**at - '0'), LARGEST_COUNT);
	return number;
}

bool shape_is_wildcard(char character)
{
	return character == '*' || character == '@' || character == '$' || character == '&';
}

/* Matches the shape up to its next wildcard or its end, and moves both pointers if it does. */
static bool match_piece(const char **shape, const char **line, ShapeMatch *match)
{
	const char *want = *shape, *at = *line;
	int64_t counts[COUNT_KINDS] = { 0 };
	for (; *want && !shape_is_wildcard(*want); want++) {
		if (*want == '~') {
			at += strspn(at, " \t");
		} else if (*want == '%' && g_ascii_isalpha(want[1])) {
			if (!g_ascii_isdigit(*at))
				return false;
			const char *letter = memchr(COUNT_LETTERS, *++want, COUNT_KINDS);
			int64_t number = shape_read_number(&at);
			if (letter)
				counts[letter - COUNT_LETTERS] += number;
		} else if (*want != *at++) {
			return false;
		}
	}
	if (!*want && *at)
		return false;
	for (size_t kind = 0; kind < COUNT_KINDS; kind++)
		match->counts[kind] += counts[kind];
	*shape = want;
	*line = at;
	return true;
}

/* Each piece takes the first place that fits, so nothing is tried twice. A wildcard is followed by plain text. */
bool shape_match(const char *shape, const char *line, ShapeMatch *match)
{
	*match = (ShapeMatch){ 0 };
	if (!match_piece(&shape, &line, match))
		return false;
	while (*shape) {
		char wildcard = *shape++;
		const char *start = line, *end = strchr(line, *shape);
		while ((line = end) && !match_piece(&shape, &line, match))
			end = strchr(end + 1, *shape);
		if (!end)
			return false;
		size_t length = (size_t)(end - start);
		if (wildcard == '$' && (length == 0 || memchr(start, ' ', length)))
			return false;
		if (wildcard == '&') {
			match->scope = start;
			match->scope_length = length;
		} else if (wildcard != '*') {
			match->name = start;
			match->name_length = length;
		}
	}
	return true;
}
