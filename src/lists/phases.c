#include "lists/phases.h"

#include "base/text.h"
#include "lists/fields.h"

#define ORDINAL "\\d+(?:\\.\\d+)*[A-Za-z]?|[IVX]{1,4}|[A-H]|(?i:zero|one|two|three|four|five|six|seven|eight|nine|ten)"
#define HAN_NUMBER "[一二三四五六七八九十零]+"
#define START "^[^\\p{L}\\d]*(?:\\d+(?:\\.\\d+)*\\.? +)?"
#define NUMBER_END "(?![A-Za-z\\d])"

/* Each finds a heading's label. */
static const char KNOWN_PHASE[] =
        START "((?i:" PHASE_WORDS ")(?: ?#?(?=\\d)| )(?:" ORDINAL ")" NUMBER_END "|(?:" PHASE_WORDS ")" HAN_NUMBER
              "|第? ?(?:\\d+|" HAN_NUMBER ") ?(?:" PHASE_WORDS "|步|段階)|\\d+[ªº.] ?(?i:" PHASE_WORDS ")\\b)";
static const char OTHER_PHASE[] = START "((?:\\p{L}\\p{M}*)+ ?#?\\d+(?:\\.\\d+)*)" NUMBER_END;
static const char BARE_NUMBER[] = "^#+[^\\p{L}\\d]*(\\d+(?:\\.\\d+)*)[.):]? ";

static const char NUMBER_IN_LABEL[] = "(\\d+(?:\\.\\d+)*[A-Za-z]?|" HAN_NUMBER "|(?<= )[A-Za-z]+$)";
/* Things that plans number, and that are not work. */
static const char NOT_A_PHASE[] =
        "(?i)^(?:op[tcç]\\w+|alternativ\\w*|approach|ex[ae]mpl\\w|ejemplo|ris[kcq]\\w*|deci[sz]\\w+|question|q|"
        "sc[eé]nario|cen[aá]rio|case|test|figure|table|appendix|v|version|requirement|fr|nfr|ac|mockup|python|"
        "http|chapter|section|layer|level|tier|pattern|flow|principle|goal|note|round)[ #]*\\d";
static const char STEPS_HEADING[] = "(?i)\\b(?:implementa\\w+|steps|tasks|changes|phases|work "
                                    "items|etapas|fases|passos|pasos)\\b|实施|实现步骤|実装";
static const char VERIFYING_HEADING[] = CRITERIA_HEADING "|verif|valida|checkpoint";

typedef enum {
	SERIES_KNOWN,
	SERIES_OTHER,
	SERIES_BARE,
} SeriesKind;

/* The headings of one level that number one word. */
typedef struct {
	SeriesKind kind;
	int level;
	GPtrArray *phases;
	GHashTable *by_number;
} Series;

static void phase_free(void *data)
{
	Phase *phase = data;
	g_free(phase->label);
	g_free(phase->number);
	g_ptr_array_unref(phase->repeats);
	g_free(phase);
}

static void series_free(void *data)
{
	Series *series = data;
	g_hash_table_unref(series->by_number);
	g_ptr_array_unref(series->phases);
	g_free(series);
}

static char *find_label(const Outline *outline, const PlanLine *heading, bool insist, SeriesKind *kind)
{
	*kind = SERIES_KNOWN;
	char *label = outline_find(outline, KNOWN_PHASE, heading->source.content);
	if (!label && heading->source.is_item) /* "## 1. Phase": the number was read as a bullet */
		label = outline_find(outline, KNOWN_PHASE, heading->source.text);
	if (label || heading->level == LABEL_LEVEL)
		return label;
	*kind = SERIES_OTHER;
	label = outline_find(outline, OTHER_PHASE, heading->source.content);
	if (label && !outline_matches(outline, NOT_A_PHASE, label))
		return label;
	g_free(label);
	*kind = SERIES_BARE;
	if (insist || (heading->section && line_matches(outline, heading->section, STEPS_HEADING)))
		return outline_find(outline, BARE_NUMBER, heading->source.text);
	return NULL;
}

/* Whether a second "Phase 1" only says more of the first. Steps that are numbered afresh in each section do not. */
static bool is_repeat(const Outline *outline, PlanLine *heading)
{
	if (line_matches(outline, heading, VERIFYING_HEADING) || line_find_section(outline, heading, VERIFYING_HEADING))
		return true;
	size_t boxes = 0, others = 0;
	for (const PlanLine *line = heading + 1, *end = section_end(outline, heading); line < end; line++) {
		boxes += line_has_box(line);
		others += !line_has_box(line) && *line->source.text;
	}
	return boxes > others;
}

static void add_heading(const Outline *outline, GHashTable *all, PlanLine *heading, bool insist)
{
	SeriesKind kind = SERIES_KNOWN;
	g_autofree char *label = find_label(outline, heading, insist, &kind);
	g_autofree char *number = label ? outline_find(outline, NUMBER_IN_LABEL, label) : NULL;
	if (!number)
		return;
	g_autoptr(GString) word = g_string_new(label);
	g_string_erase(word, g_strrstr(label, number) - label, (gssize)strlen(number));
	g_autofree char *folded = g_utf8_casefold(g_strstrip(word->str), -1);
	g_autofree char *key = g_strdup_printf("%d %s", heading->level, folded);
	Series *series = g_hash_table_lookup(all, key);
	if (!series) {
		series = g_new(Series, 1);
		*series = (Series){ kind, heading->level, g_ptr_array_new_with_free_func(phase_free),
			            g_hash_table_new(g_str_hash, g_str_equal) };
		g_hash_table_insert(all, g_steal_pointer(&key), series);
	}
	Phase *earlier = g_hash_table_lookup(series->by_number, number);
	if (earlier && is_repeat(outline, heading)) {
		g_ptr_array_add(earlier->repeats, heading);
		return;
	}
	Phase *phase = g_new(Phase, 1);
	*phase = (Phase){ heading, section_end(outline, heading), g_steal_pointer(&label), g_steal_pointer(&number),
		          g_ptr_array_new() };
	g_ptr_array_add(series->phases, phase);
	g_hash_table_insert(series->by_number, phase->number, phase);
}

static size_t count_lines(const Series *series)
{
	size_t count = 0;
	EACH (const Phase, phase, series->phases)
		count += (size_t)(phase->end - phase->heading);
	return count;
}

/* Several beat one, a known word beats others, and then the series that holds the most of the plan wins. */
static bool is_better(const Series *one, const Series *other)
{
	if ((one->phases->len > 1) != (other->phases->len > 1))
		return one->phases->len > 1;
	if (one->kind != other->kind)
		return one->kind < other->kind;
	size_t lines = count_lines(one), other_lines = count_lines(other);
	if (lines != other_lines)
		return lines > other_lines;
	return ((Phase *)one->phases->pdata[0])->heading < ((Phase *)other->phases->pdata[0])->heading;
}

/* The items of the first numbered list under a heading such as "Steps". One with open boxes is a checklist. */
static GPtrArray *find_numbered_items(const Outline *outline)
{
	GPtrArray *items = g_ptr_array_new_with_free_func(phase_free);
	Phase *last = NULL;
	for (PlanLine *line = outline->lines; line < outline->end && !(last && line->level); line++) {
		bool begins = line->source.is_item && !line->source.is_sample && g_ascii_isdigit(*line->source.text) &&
		              *line->source.content && line->section &&
		              line_matches(outline, line->section, STEPS_HEADING);
		if (begins) {
			char *number = g_strdup_printf("%u", items->len + 1);
			last = g_memdup2(&(Phase){ line, line, g_strdup(number), number, g_ptr_array_new() },
			                 sizeof *last);
			g_ptr_array_add(items, last);
		}
		if (last)
			last->end = line + 1;
	}
	bool has_open_box = false;
	for (const PlanLine *line = outline->lines; line < outline->end; line++)
		has_open_box |= line_has_box(line) && line->source.box == BOX_OPEN &&
		                !line_find_section(outline, line, VERIFYING_HEADING);
	if (has_open_box || items->len < 2)
		g_ptr_array_set_size(items, 0);
	return items;
}

Phases phases_find(const Outline *outline, bool insist)
{
	g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, series_free);
	for (PlanLine *line = outline->lines; line < outline->end; line++)
		if (line->level)
			add_heading(outline, all, line, insist);
	const Series *best = NULL;
	g_autoptr(GList) candidates = g_hash_table_get_values(all);
	for (const GList *item = candidates; item; item = item->next) {
		const Series *series = item->data;
		bool counts = series->phases->len > 1 || series->kind == SERIES_KNOWN;
		if (counts && (!best || is_better(series, best)))
			best = series;
	}
	if (!best)
		return (Phases){ find_numbered_items(outline) };
	return (Phases){ g_ptr_array_ref(best->phases), best->kind == SERIES_KNOWN };
}

void phases_clear(Phases *phases)
{
	g_clear_pointer(&phases->phases, g_ptr_array_unref);
}

bool phase_says_done(const Outline *outline, const Phase *phase)
{
	for (const PlanLine *line = phase->heading + 1; line < phase->end && !line->level; line++) {
		g_autofree char *status = line_status(outline, line, NULL);
		if (status)
			return status_meaning(status) != ENTRY_OPEN;
	}
	return heading_says_done(outline, phase->heading);
}

bool phase_has_work_box(const Outline *outline, const Phase *phase)
{
	for (const PlanLine *line = phase->heading + 1; line < phase->end; line++) {
		if (!line_has_box(line))
			continue;
		const PlanLine *verifying = line_find_section(outline, line, VERIFYING_HEADING);
		if (!verifying || verifying <= phase->heading)
			return true;
	}
	return false;
}
