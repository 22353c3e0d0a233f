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
static const char BARE_NUMBER[] = "^#+[^\\p{L}\\d]*(\\d+(?:\\.\\d+)*[A-Z]?)[.):]? ";

static const char NUMBER_IN_LABEL[] = "(\\d+(?:\\.\\d+)*[A-Za-z]?|" HAN_NUMBER "|(?<= )[A-Za-z]+$)";
/* Things that plans number, and that are not work. */
static const char NOT_A_PHASE[] =
        "(?i)^(?:op[tcç]\\w+|alternativ\\w*|approach|ex[ae]mpl\\w|ejemplo|ris[kcq]\\w*|deci[sz]\\w+|question|q|"
        "sc[eé]nario|cen[aá]rio|case|test|figure|table|appendix|v|version|requirement|fr|nfr|ac|mockup|python|"
        "http|chapter|section|layer|level|tier|pattern|flow|principle|goal|note|round)[ #]*\\d";
static const char STEPS_HEADING[] = "(?i)\\b(?:implementa\\w+|steps|tasks|changes|phases|work "
                                    "items|etapas|fases|passos|pasos)\\b|实施|实现步骤|実装";
static const char OWN_STEPS[] = "(?i)^\\W*(?:tasks|steps|work|tarefas|tareas)\\W*$";
static const char LATER_STEPS[] = "(?i)next|future|pr[oó]xim";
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

/* Whether the section stands under a heading such as "Steps", or has a subheading "Tasks" of its own. */
static bool is_among_steps(const Outline *outline, PlanLine *heading)
{
	if (heading->section && line_matches(outline, heading->section, STEPS_HEADING))
		return true;
	for (const PlanLine *line = heading + 1, *end = section_end(outline, heading); line < end; line++)
		if (line->level && line->section == heading && line_matches(outline, line, OWN_STEPS))
			return true;
	return false;
}

static char *find_label(const Outline *outline, PlanLine *heading, SeriesKind *kind)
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
	return outline_find(outline, BARE_NUMBER, heading->source.text);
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

static void add_heading(const Outline *outline, GHashTable *all, PlanLine *heading)
{
	SeriesKind kind = SERIES_KNOWN;
	g_autofree char *label = find_label(outline, heading, &kind);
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

/* A document numbers its chapters too, so a bare number needs a sign that these are steps. */
static bool is_of_phases(const Outline *outline, const Series *series, bool insist)
{
	if (series->kind == SERIES_KNOWN)
		return true;
	if (series->phases->len < 2)
		return false;
	if (series->kind == SERIES_OTHER || insist)
		return true;
	size_t steps = 0;
	EACH (const Phase, phase, series->phases)
		steps += is_among_steps(outline, phase->heading);
	return 2 * steps > series->phases->len;
}

/* A box outside the phases that begins "Phase 2" or "Phase 2.1" tracks that phase. */
static void add_progress_boxes(const Outline *outline, const Series *series)
{
	unsigned next = 0;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (next < series->phases->len && line == ((Phase *)series->phases->pdata[next])->heading) {
			line = ((Phase *)series->phases->pdata[next++])->end - 1;
			continue;
		}
		g_autofree char *label = line_has_box(line) && !line->level
		                                 ? outline_find(outline, KNOWN_PHASE, line->source.content)
		                                 : NULL;
		g_autofree char *number = label ? outline_find(outline, NUMBER_IN_LABEL, label) : NULL;
		if (!number)
			continue;
		Phase *phase = g_hash_table_lookup(series->by_number, number);
		number[strcspn(number, ".")] = '\0';
		if (!phase)
			phase = g_hash_table_lookup(series->by_number, number);
		if (!phase)
			continue;
		g_ptr_array_add(phase->repeats, line);
		line = section_end(outline, line) - 1;
	}
}

static bool is_numbered_step(const Outline *outline, const PlanLine *line)
{
	const MarkdownLine *source = &line->source;
	if (!source->is_item || source->is_sample || !g_ascii_isdigit(*source->text) || !*source->content ||
	    !line->section)
		return false;
	return line_matches(outline, line->section, STEPS_HEADING) &&
	       !line_matches(outline, line->section, LATER_STEPS);
}

/* The items of the plan's one numbered list under a heading such as "Steps". None if it has two, or an open box. */
static GPtrArray *find_numbered_items(const Outline *outline)
{
	g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(phase_free);
	Phase *last = NULL;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		bool is_step = is_numbered_step(outline, line);
		bool is_open_work = line_has_box(line) && line->source.box == BOX_OPEN &&
		                    !line_find_section(outline, line, VERIFYING_HEADING);
		if (is_open_work || (is_step && last && line->section != last->heading->section))
			return g_ptr_array_new();
		if (is_step) {
			char *number = g_strdup_printf("%u", items->len + 1);
			last = g_memdup2(&(Phase){ line, line, g_strdup(number), number, g_ptr_array_new() },
			                 sizeof *last);
			g_ptr_array_add(items, last);
		}
		if (last && last->end == line && !line->level)
			last->end = line + 1;
	}
	return items->len > 1 ? g_steal_pointer(&items) : g_ptr_array_new();
}

Phases phases_find(const Outline *outline, bool insist)
{
	g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, series_free);
	for (PlanLine *line = outline->lines; line < outline->end; line++)
		if (line->level)
			add_heading(outline, all, line);
	const Series *best = NULL;
	g_autoptr(GList) candidates = g_hash_table_get_values(all);
	for (const GList *item = candidates; item; item = item->next) {
		const Series *series = item->data;
		if (is_of_phases(outline, series, insist) && (!best || is_better(series, best)))
			best = series;
	}
	if (!best)
		return (Phases){ find_numbered_items(outline) };
	add_progress_boxes(outline, best);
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
