#include "lists/phases.h"

#include "base/text.h"

#define HAN_NUMBER "[一二三四五六七八九十零]+"
#define ORDINAL "\\d+(?:\\.\\d+)*[A-Za-z]?|[IVX]{1,4}|[A-H]|(?i:zero|one|two|three|four|five|six|seven|eight|nine|ten)"
#define START "^[^\\p{L}\\d]*(?:\\d+(?:\\.\\d+)*\\.? +)?"
#define HEADING_START "^#+[^\\p{L}\\d]*"
#define NUMBER_END "(?![A-Za-z\\d])"
#define WORD "(?:\\p{L}\\p{M}*)+"
#define LABEL_END "(?= ?[:：]| [-–—])"

/* "Phase 2", "阶段二", "第二阶段", "2ª etapa" */
#define KNOWN_LABEL(number_start)                                                                                      \
	"(?|(?i:" PHASE_WORDS ")(?: ?#?(?=\\d)| )" number_start ORDINAL ")" NUMBER_END "|"                             \
	"(?:" PHASE_WORDS ")" number_start HAN_NUMBER ")|"                                                             \
	"第? ?" number_start "\\d+|" HAN_NUMBER ") ?(?:(?i:" PHASE_WORDS ")(?![a-z])|步|段階)|" number_start           \
	"\\d+)[ªº.] ?(?i:" PHASE_WORDS ")\\b)"

static const char KNOWN_PHASE[] = START "(" KNOWN_LABEL("(?:") ")";
static const char KNOWN_NUMBER[] = START KNOWN_LABEL("(");
static const char DIGITS[] = "\\d+(?:\\.\\d+)*";

/* From the surest to the least sure. */
typedef enum {
	SERIES_KNOWN,
	SERIES_OTHER,
	SERIES_BARE,
} SeriesKind;

/* How else headings are numbered. The first pattern finds a heading's label, and the second the number in that. */
static const struct {
	SeriesKind kind;
	bool in_source; /* the number may have been read as a bullet, and so be no part of the content */
	const char *label, *number;
} NUMBERINGS[] = {
	{ SERIES_OTHER, false, START "(" WORD " ?#?\\d+(?:\\.\\d+)*)" NUMBER_END, DIGITS }, /* Vaihe 2 */
	{ SERIES_OTHER, true, HEADING_START "(\\d+\\. " WORD ")" LABEL_END, DIGITS },       /* 2. fázis: */
	{ SERIES_OTHER, false, START "(" WORD " (?i:" PHASE_WORDS "))" LABEL_END, WORD },   /* Deuxième étape : */
	{ SERIES_BARE, true, HEADING_START "(\\d+(?:\\.\\d+)*[A-Z]?)(?:[.):]? |[、．])", ".+" },
	{ SERIES_BARE, true, HEADING_START "([IVX]{1,4}(?=[.)] )|" HAN_NUMBER "(?=、))", ".+" },
};

/* Things that plans number, and that are not work. */
static const char NOT_A_PHASE[] =
        "(?i)^(?:op[tcç]\\w+|alternativ\\w*|approach|ex[ae]mpl\\w|ejemplo|ris[kcq]\\w*|deci[sz]\\w+|question|q|"
        "sc[eé]nario|cen[aá]rio|case|test|figure|table|appendix|v|version|requirement|fr|nfr|ac|mockup|python|"
        "http|chapter|section|layer|level|tier|pattern|flow|principle|goal|note|round)[ #]*\\d";
static const char STEPS_HEADING[] =
        "(?i)\\b(?:implementa\\w+|impl[ée]mentation|steps|tasks|changes|phases|work items|"
        "etapas|[ée]tapes|fases|passos|pasos|tarefas|tareas|schritte|umsetzung|шаги|этапы)\\b|"
        "实施|步骤|実装|手順|구현";
static const char OWN_STEPS[] = "(?i)^\\W*(?:tasks|steps|work|tarefas|tareas)\\W*$";
static const char LATER_STEPS[] = "(?i)next|future|pr[oó]xim";
static const char VERIFYING_SECTION[] = VERIFYING_HEADING;
static const char TESTING_SECTION[] = "(?i)^\\W*(?:\\w+ )?(?:tests|testing|testes|pruebas)\\b|测试|テスト";
static const char CLOSING_SECTION[] = VERIFYING_HEADING "|\\btest|checklist|acceptance";

/* The headings of one level that number one word. */
typedef struct {
	Phases found;
	SeriesKind kind;
} PhaseSeries;

static void phase_free(void *data)
{
	ListPhase *phase = data;
	g_free(phase->label);
	g_free(phase->number);
	g_ptr_array_unref(phase->repeats);
	g_free(phase);
}

Phases phases_new(void)
{
	return (Phases){ g_ptr_array_new_with_free_func(phase_free), g_hash_table_new(g_str_hash, g_str_equal) };
}

void phases_clear(Phases *phases)
{
	g_clear_pointer(&phases->by_number, g_hash_table_unref);
	g_clear_pointer(&phases->phases, g_ptr_array_unref);
}

ListPhase *phases_add(Phases *phases, PlanLine *heading, PlanLine *end, const char *label, const char *number)
{
	ListPhase *phase = g_new(ListPhase, 1);
	*phase = (ListPhase){ heading, end, g_strdup(label), g_strdup(number), g_ptr_array_new() };
	g_ptr_array_add(phases->phases, phase);
	g_hash_table_insert(phases->by_number, phase->number, phase);
	return phase;
}

static void series_free(void *data)
{
	PhaseSeries *series = data;
	phases_clear(&series->found);
	g_free(series);
}

static ListPhase *phase_at(const Phases *phases, unsigned index)
{
	return phases->phases->pdata[index];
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

/* As in a table of contents. */
static bool is_only_heading(const ListPhase *phase)
{
	if (phase->repeats->len)
		return false;
	for (const PlanLine *line = phase->heading + 1; line < phase->end; line++)
		if (*line->source.text && !line_is_rule(line))
			return false;
	return true;
}

/* Whether a second "Phase 1" only says more of the first. Steps that are numbered afresh in each section do not. */
static bool is_repeat(const Outline *outline, PlanLine *heading, const ListPhase *earlier)
{
	if (is_only_heading(earlier) || line_matches(outline, heading, VERIFYING_SECTION) ||
	    line_find_section(outline, heading, VERIFYING_SECTION))
		return true;
	size_t boxes = 0, others = 0;
	for (const PlanLine *line = heading + 1, *end = section_end(outline, heading); line < end; line++) {
		boxes += line_has_box(line);
		others += !line_has_box(line) && *line->source.text;
	}
	return boxes > others;
}

static void add_to_series(const Outline *outline, GHashTable *all, SeriesKind kind, const ListPhase *phase)
{
	g_autoptr(GString) word = g_string_new(phase->label);
	g_string_erase(word, g_strrstr(phase->label, phase->number) - phase->label, (gssize)strlen(phase->number));
	g_autofree char *folded = g_utf8_casefold(g_strstrip(word->str), -1);
	g_autofree char *key = g_strdup_printf("%d %d %s", kind, phase->heading->level, folded);
	PhaseSeries *series = g_hash_table_lookup(all, key);
	if (!series) {
		series = g_new(PhaseSeries, 1);
		*series = (PhaseSeries){ phases_new(), kind };
		g_hash_table_insert(all, g_steal_pointer(&key), series);
	}
	ListPhase *earlier = g_hash_table_lookup(series->found.by_number, phase->number);
	if (earlier && is_repeat(outline, phase->heading, earlier))
		g_ptr_array_add(earlier->repeats, phase->heading);
	else
		phases_add(&series->found, phase->heading, section_end(outline, phase->heading), phase->label,
		           phase->number);
}

/* The line as it was before it got a checkbox. */
static char *source_without_box(const PlanLine *line)
{
	const MarkdownLine *source = &line->source;
	if (!source->box)
		return g_strdup(source->text);
	return g_strdup_printf("%.*s%s", (int)(source->mark - 1 - source->text), source->text, source->content);
}

/* The heading's label if it is one such as "Phase 2", else NULL. */
static char *find_known_label(const Outline *outline, const PlanLine *heading)
{
	char *label = outline_find(outline, KNOWN_PHASE, heading->source.content);
	if (label || !heading->source.is_item)
		return label;
	g_autofree char *source = source_without_box(heading); /* "## 1. Phase": the number was read as a bullet */
	return outline_find(outline, KNOWN_PHASE, source);
}

static void add_heading(const Outline *outline, GHashTable *all, PlanLine *heading)
{
	g_autofree char *known = find_known_label(outline, heading);
	g_autofree char *known_number = known ? outline_find(outline, KNOWN_NUMBER, known) : NULL;
	if (known_number) {
		add_to_series(outline, all, SERIES_KNOWN,
		              &(ListPhase){ heading, .label = known, .number = known_number });
		return;
	}
	g_autofree char *source = source_without_box(heading);
	for (size_t i = 0; i < G_N_ELEMENTS(NUMBERINGS) && heading->level != LABEL_LEVEL; i++) {
		const char *text = NUMBERINGS[i].in_source ? source : heading->source.content;
		g_autofree char *label = outline_find(outline, NUMBERINGS[i].label, text);
		if (!label || outline_matches(outline, NOT_A_PHASE, label))
			continue;
		g_autofree char *number = outline_find(outline, NUMBERINGS[i].number, label);
		add_to_series(outline, all, NUMBERINGS[i].kind,
		              &(ListPhase){ heading, .label = label, .number = number });
	}
}

static size_t count_lines(const Phases *phases)
{
	size_t count = 0;
	EACH (const ListPhase, phase, phases->phases)
		count += (size_t)(phase->end - phase->heading);
	return count;
}

/* Several beat one, a known word beats others, and then the series that holds the most of the plan wins. */
static bool is_better(const PhaseSeries *one, const PhaseSeries *other)
{
	bool has_several = one->found.phases->len > 1;
	if (has_several != (other->found.phases->len > 1))
		return has_several;
	if (one->kind != other->kind)
		return one->kind < other->kind;
	size_t lines = count_lines(&one->found), other_lines = count_lines(&other->found);
	if (lines != other_lines)
		return lines > other_lines;
	return phase_at(&one->found, 0)->heading < phase_at(&other->found, 0)->heading;
}

/* Whether the plan has boxes, and all of them are criteria that come after the phases. */
static bool ends_in_criteria(const Outline *outline, const Phases *phases)
{
	const PlanLine *end = phase_at(phases, phases->phases->len - 1)->end;
	bool has_criterion = false;
	for (const PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!line_has_box(line) || line->level)
			continue;
		if (line < end || !line_find_section(outline, line, VERIFYING_SECTION))
			return false;
		has_criterion = true;
	}
	return has_criterion;
}

static bool are_mostly_among_steps(const Outline *outline, const Phases *phases)
{
	size_t steps = 0;
	EACH (const ListPhase, phase, phases->phases)
		steps += is_among_steps(outline, phase->heading);
	return 2 * steps > phases->phases->len;
}

/* A document numbers its chapters too, so a bare number needs a sign that these are steps. */
static bool is_of_phases(const Outline *outline, const PhaseSeries *series, bool insist)
{
	if (series->kind == SERIES_KNOWN)
		return true;
	if (series->found.phases->len < 2)
		return false;
	if (series->kind == SERIES_OTHER || insist)
		return true;
	return are_mostly_among_steps(outline, &series->found) || ends_in_criteria(outline, &series->found);
}

void phases_add_progress_boxes(const Phases *phases, const Outline *outline, const char *pattern)
{
	unsigned next = 0;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (next < phases->phases->len && line == phase_at(phases, next)->heading) {
			line = phase_at(phases, next++)->end - 1;
			continue;
		}
		if (!line_has_box(line) || line->level)
			continue;
		g_autofree char *number = outline_find(outline, pattern, line->source.content);
		if (!number)
			continue;
		ListPhase *phase = g_hash_table_lookup(phases->by_number, number);
		number[strcspn(number, ".")] = '\0';
		if (!phase)
			phase = g_hash_table_lookup(phases->by_number, number);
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

static bool is_open_work(const Outline *outline, const PlanLine *line)
{
	if (!line_has_box(line) || line->source.box != BOX_OPEN)
		return false;
	const PlanLine *closing = line_find_section(outline, line, CLOSING_SECTION);
	return !closing || line_matches(outline, closing, STEPS_HEADING);
}

/* The items of the plan's one numbered list under a heading such as "Steps". None if it has two, or other open work. */
static Phases find_numbered_items(const Outline *outline)
{
	Phases items = phases_new();
	ListPhase *last = NULL;
	bool is_only_work = true;
	for (PlanLine *line = outline->lines; line < outline->end && is_only_work; line++) {
		bool is_step = is_numbered_step(outline, line);
		if (is_open_work(outline, line) || (is_step && last && line->section != last->heading->section))
			is_only_work = false;
		if (is_step) {
			g_autofree char *number = g_strdup_printf("%u", items.phases->len + 1);
			last = phases_add(&items, line, line, number, number);
		}
		if (last && last->end == line && !line->level)
			last->end = line + 1;
	}
	if (is_only_work && items.phases->len > 1)
		return items;
	phases_clear(&items);
	return phases_new();
}

/* Things of an unknown name in one chapter, such as screens, give way to a list of steps in another. */
static bool gives_way(const Outline *outline, const PhaseSeries *series, const Phases *items)
{
	PlanLine *chapter = phase_at(&series->found, 0)->heading->section;
	if (series->kind != SERIES_OTHER || !chapter || items->phases->len == 0)
		return false;
	const PlanLine *first_item = phase_at(items, 0)->heading;
	bool is_in_chapter = first_item > chapter && first_item < section_end(outline, chapter);
	return !is_in_chapter && !are_mostly_among_steps(outline, &series->found);
}

Phases phases_find(const Outline *outline, bool insist)
{
	g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, series_free);
	for (PlanLine *line = outline->lines; line < outline->end; line++)
		if (line->level)
			add_heading(outline, all, line);
	PhaseSeries *best = NULL;
	g_autoptr(GList) candidates = g_hash_table_get_values(all);
	for (const GList *item = candidates; item; item = item->next) {
		PhaseSeries *series = item->data;
		if (is_of_phases(outline, series, insist) && (!best || is_better(series, best)))
			best = series;
	}
	Phases items = find_numbered_items(outline);
	if (!best || gives_way(outline, best, &items))
		return items;
	phases_clear(&items);
	Phases found = best->found;
	best->found = (Phases){ 0 };
	found.is_certain = best->kind == SERIES_KNOWN;
	phases_add_progress_boxes(&found, outline, KNOWN_NUMBER);
	return found;
}

static bool has_box(const ListPhase *phase)
{
	for (const PlanLine *line = phase->heading; line < phase->end; line++)
		if (line_has_box(line))
			return true;
	return false;
}

void phases_warn_of_untaken(const Outline *outline)
{
	g_autoptr(GHashTable) taken_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	int level = 0; /* of the outermost phase that has a task */
	for (const PlanLine *line = outline->lines; line < outline->end; line++) {
		char *label = line->level && line->is_taken ? find_known_label(outline, line) : NULL;
		if (!label)
			continue;
		g_hash_table_add(taken_labels, label);
		level = level ? MIN(level, line->level) : line->level;
	}
	LineSet untaken = { 0 };
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!level || line->level != level || line->is_taken || line == outline->title)
			continue;
		g_autofree char *label = find_known_label(outline, line);
		if (!label || g_hash_table_contains(taken_labels, label))
			continue;
		ListPhase phase = { line, section_end(outline, line) };
		if (!phase_says_done(outline, &phase) && !has_box(&phase))
			line_set_add(&untaken, line->number);
	}
	list_warn(outline->list, &untaken, "numbered sections that hold no task reach the agents only as text");
}

bool phase_says_done(const Outline *outline, const ListPhase *phase)
{
	for (const PlanLine *line = phase->heading + 1; line < phase->end && !line->level; line++) {
		EntryState state = ENTRY_OPEN;
		if (line_read_status(outline, line, &state, NULL))
			return state != ENTRY_OPEN;
	}
	return heading_says_done(outline, phase->heading);
}

static bool stands_under(const Outline *outline, const PlanLine *line, const char *pattern, const ListPhase *phase)
{
	const PlanLine *section = line_find_section(outline, line, pattern);
	return section && section > phase->heading;
}

/* Boxes under "Tests" are criteria where the work has been put in prose before them. */
bool phase_has_work_box(const Outline *outline, const ListPhase *phase)
{
	bool has_prose = false;
	for (const PlanLine *line = phase->heading + 1; line < phase->end; line++) {
		if (line->level || !*line->source.text || stands_under(outline, line, VERIFYING_SECTION, phase))
			continue;
		if (has_prose && stands_under(outline, line, TESTING_SECTION, phase))
			continue;
		if (line_has_box(line))
			return true;
		has_prose = true;
	}
	return false;
}
