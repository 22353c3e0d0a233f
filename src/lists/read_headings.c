/* Markdown plans whose tasks are headings: numbered tasks, as Superpowers writes them, or numbered phases. */
#include "base/text.h"
#include "lists/formats.h"
#include "lists/phases.h"

static const char TASK_HEADING[] = "^[^\\p{L}\\d]*(?|(?i:" TASK_WORDS ")[ -]?#?(" NUMBER_PATTERN ")|"
                                   "(?i:" TASK_WORDS ") ([A-Z])(?=[:.)]| [-–—])|"
                                   "((?:US|TODO)-\\d+|T-?\\d{3,4}[A-Za-z]?))(?![A-Za-z\\d])";
static const char WORK_HEADING[] = "(?i)^[^\\p{L}]*(?:(?:open|remaining|current|next) )?(?:tasks?|to-?\\s?dos?|"
                                   "backlog|tarefas|tareas|任务|待办)\\b";
static const char PRELIMINARY_HEADING[] = VERIFYING_HEADING "|pr[eé]-?requi|before|goals?\\b|objetivos?";

/* Reads the lines from `first` to before `end` into the entry, and counts their boxes by kind. */
static void take_lines(Outline *outline, ListEntry *entry, PlanLine *first, const PlanLine *end, size_t *boxes)
{
	for (PlanLine *line = first; line < end; line++) {
		if (line->is_taken)
			continue;
		outline_take_line(outline, entry, line);
		if (line_has_box(line))
			boxes[line->source.box]++;
	}
}

/* The state that a "Status:" line gives, before any subheading. */
static EntryState read_status(const Outline *outline, ListEntry *entry, const PlanLine *heading, const PlanLine *end)
{
	EntryState state = ENTRY_OPEN;
	for (const PlanLine *line = heading + 1; line < end && !line->source.heading_level; line++)
		if (line_read_status(outline, line, &state, entry))
			break;
	return state;
}

/* It is done when all its boxes are ticked or, with no box, when it says so. */
static ListEntry *read_task(Outline *outline, const ListPhase *task, LineSet *contradictions)
{
	PlanLine *heading = task->heading;
	ListEntry *entry = outline_add_entry(outline, heading, task->label);
	size_t boxes[BOX_TICKED + 1] = { [BOX_OPEN] = heading->source.box == BOX_OPEN };
	take_lines(outline, entry, heading + 1, task->end, boxes);
	EACH (PlanLine, repeat, task->repeats)
		take_lines(outline, entry, repeat, section_end(outline, repeat), boxes);
	EntryState status = read_status(outline, entry, heading, task->end);
	bool says_done = status == ENTRY_DONE || heading_says_done(outline, heading);
	if (!boxes[BOX_OPEN] && (boxes[BOX_TICKED] || says_done))
		entry->state = ENTRY_DONE;
	else if (entry->state != ENTRY_DROPPED)
		entry->state = status == ENTRY_DROPPED ? ENTRY_DROPPED : ENTRY_OPEN;
	if (says_done && entry->state == ENTRY_OPEN)
		line_set_add(contradictions, heading->number);
	if (entry->ticks->len == 0) {
		size_t start = outline_offset(outline, heading->source.content);
		entry_add_tick(entry, (Tick){ start, start, "[x] " });
	}
	return entry;
}

static void finish(Outline *outline, const Phases *tasks, const LineSet *contradictions)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
	LineSet numbered_afresh = { 0 };
	EACH (const ListPhase, task, tasks->phases)
		if (!g_hash_table_add(numbers, task->number))
			line_set_add(&numbered_afresh, task->heading->number);
	list_warn(outline->list, &numbered_afresh, "headings whose number was used before are taken as further tasks");
	list_warn(outline->list, contradictions,
	          "tasks that are marked done but have open checkboxes are taken as open");
	phases_warn_of_untaken(outline);
	outline_take_commands(outline);
	outline_finish(outline);
}

static bool is_task_heading(const Outline *outline, const PlanLine *line)
{
	return line->source.heading_level && line_matches(outline, line, TASK_HEADING);
}

bool has_task_headings(const ListFile *file)
{
	const Outline *outline = file->outline;
	size_t count = 0;
	for (const PlanLine *line = outline->lines; line < outline->end; line++)
		count += is_task_heading(outline, line);
	/* A file that is called "Task 7" lists the parts of that task. */
	bool is_only_title = count == 1 && outline->title && is_task_heading(outline, outline->title);
	return count > 0 && !(is_only_title && is_phased(file));
}

bool is_superpowers(const ListFile *file)
{
	return strstr(file->text, "superpowers:") && has_task_headings(file);
}

static Phases find_tasks(const Outline *outline)
{
	Phases tasks = phases_new();
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!is_task_heading(outline, line))
			continue;
		PlanLine *end = line + 1;
		bool has_boxes = false;
		for (; end < outline->end && !is_task_heading(outline, end); end++) {
			if (end->level && end->level <= line->level)
				break;
			has_boxes |= line_has_box(end);
		}
		bool only_groups_others = !has_boxes && end < outline->end && end->level > line->level;
		if (only_groups_others)
			continue;
		g_autofree char *label = outline_find(outline, TASK_HEADING, line->source.content);
		phases_add(&tasks, line, end, label, label);
	}
	phases_add_progress_boxes(&tasks, outline, TASK_HEADING);
	return tasks;
}

bool read_task_headings(G_GNUC_UNUSED TaskList *list, const ListFile *file, G_GNUC_UNUSED GError **error)
{
	Outline *outline = file->outline;
	g_auto(Phases) tasks = find_tasks(outline);
	LineSet contradictions = { 0 };
	EACH (const ListPhase, task, tasks.phases)
		read_task(outline, task, &contradictions);
	finish(outline, &tasks, &contradictions);
	return true;
}

/* Whether checkboxes outside the phases are the work: those that come first, or under a heading that says so. */
static bool has_own_checklist(const Outline *outline, const GPtrArray *phases)
{
	g_autoptr(GHashTable) repeats = g_hash_table_new(NULL, NULL);
	EACH (const ListPhase, phase, phases)
		EACH (PlanLine, repeat, phase->repeats)
			g_hash_table_add(repeats, repeat);
	unsigned next = 0;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (next < phases->len && line == ((ListPhase *)phases->pdata[next])->heading) {
			line = ((ListPhase *)phases->pdata[next++])->end - 1;
			continue;
		}
		if (!line->level && g_hash_table_contains(repeats, line)) {
			line = section_end(outline, line) - 1;
			continue;
		}
		if (!line_has_box(line) || line_find_section(outline, line, PRELIMINARY_HEADING))
			continue;
		if (line_find_section(outline, line, WORK_HEADING) || (next == 0 && line->source.box == BOX_OPEN))
			return true;
	}
	return false;
}

/* The phases are the tasks unless most of them are broken down into checkboxes. */
bool is_phased(const ListFile *file)
{
	const Outline *outline = file->outline;
	g_auto(Phases) found = phases_find(outline, false);
	size_t with_boxes = 0, without = 0;
	EACH (const ListPhase, phase, found.phases) {
		if (phase_has_work_box(outline, phase))
			with_boxes++;
		else if (!phase_says_done(outline, phase))
			without++;
	}
	if (found.phases->len == 0 || (with_boxes && (with_boxes > without || !found.is_certain)))
		return false;
	return !has_own_checklist(outline, found.phases);
}

bool read_phases(TaskList *list, const ListFile *file, G_GNUC_UNUSED GError **error)
{
	Outline *outline = file->outline;
	g_auto(Phases) found = phases_find(outline, false);
	if (found.phases->len == 0) {
		phases_clear(&found);
		found = phases_find(outline, true);
	}
	LineSet contradictions = { 0 };
	size_t stage = 0;
	EACH (const ListPhase, phase, found.phases)
		read_task(outline, phase, &contradictions)->stage = ++stage;
	bool has_boxes = false;
	for (const PlanLine *line = outline->lines; line < outline->end; line++)
		has_boxes |= line_has_box(line);
	if (stage)
		list_remark(
		        list,
		        "Each numbered phase or step, as at line %zu, is a task, and waits for the one before it.%s",
		        ((ListPhase *)found.phases->pdata[0])->heading->number,
		        has_boxes ? " To make a task of each checkbox instead, give --from-format checklist." : "");
	finish(outline, &found, &contradictions);
	return true;
}
