/* Issue trackers that export JSON: Beads, and `gh issue list --json`. */
#include "base/text.h"
#include "lists/fields.h"
#include "lists/formats.h"

/* A file of JSON Lines with one line is an object. */
static json_t *records_of(const ListFile *file)
{
	json_t *root = file->document->root;
	return json_is_array(root) ? json_incref(root) : json_pack("[O]", root);
}

bool is_beads(const ListFile *file)
{
	json_auto_t *records = records_of(file);
	EACH_JSON (record, records) {
		const json_t *link = json_array_get(json_object_get(record, "dependencies"), 0);
		if (json_object_get(link, "depends_on_id"))
			return true;
		if (json_get_string(record, "id") && json_get_string(record, "issue_type"))
			return true;
	}
	return false;
}

/* Beads also stores its agents, messages and merge requests as records. */
static bool is_work(const json_t *record)
{
	const char *kind = json_get_string(record, "_type");
	if ((kind && !g_str_equal(kind, "issue")) || json_get_bool(record, "is_template"))
		return false;
	return !field_says(record, NAMES("issuetype"),
	                   NAMES("agent", "role", "rig", "mergerequest", "message", "event", "convoy", "gate", "slot"));
}

/* Only "blocks" orders, and "parent-child" nests. `bd show` writes the other record in place of a link to it. */
static void link_bead(GHashTable *by_id, ListEntry *entry, const json_t *record)
{
	EACH_JSON (link, json_object_get(record, "dependencies")) {
		g_autofree char *other =
		        json_is_object(link) ? field_find_text(link, NAMES("dependsonid", "id")) : field_text(link);
		g_autofree char *type = field_find_text(link, NAMES("type", "dependencytype"));
		if (!other)
			continue;
		if (!type || field_is(type, NAMES("blocks")))
			g_ptr_array_add(entry->after, g_steal_pointer(&other));
		else if (field_is(type, NAMES("parentchild")))
			entry_set_parent(entry, g_hash_table_lookup(by_id, other));
	}
	const char *dot = entry->label ? strrchr(entry->label, '.') : NULL;
	g_autofree char *outer = dot ? g_strndup(entry->label, (size_t)(dot - entry->label)) : NULL;
	if (outer && !entry->parent)
		entry_set_parent(entry, g_hash_table_lookup(by_id, outer));
}

bool read_beads(TaskList *list, const ListFile *file, GError **error)
{
	FieldReader reader = { list, file->document, "closed", "open",
		               NAMES("dependencies", "dependents", "type", "contenthash", "sourcerepo") };
	json_auto_t *records = records_of(file);
	g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) taken = g_ptr_array_new();
	EACH_JSON (record, records) {
		if (!is_work(record))
			continue;
		ListEntry *entry = fields_read_entry(&reader, record, NULL, error);
		if (!entry)
			return false;
		if (field_says(record, NAMES("issuetype"), NAMES("epic")))
			entry_make_group(entry);
		if (entry->label) {
			g_hash_table_insert(by_id, entry->label, entry);
			g_string_append_printf(entry->detail, "id: %s\n", entry->label);
		}
		g_ptr_array_add(taken, (void *)record);
	}
	for (unsigned i = 0; i < taken->len; i++)
		link_bead(by_id, list->entries->pdata[i], taken->pdata[i]);
	if (taken->len < json_array_size(records))
		list_remark(list, "Records that are not work, such as agents and merge requests, are left out (%zu).",
		            json_array_size(records) - taken->len);
	list->unknown_dependency = UNKNOWN_IS_OUTSIDE;
	return true;
}

bool is_github_issues(const ListFile *file)
{
	json_auto_t *records = records_of(file);
	const json_t *first = json_array_get(records, 0);
	return field_has_text(json_object_get(first, "number")) && json_get_string(first, "title") &&
	       !json_object_get(first, "tasks") && !json_object_get(first, "description");
}

/* The fields that say what is wanted. The REST interface has dozens more. */
static const char *const ISSUE_FIELDS[] = { "body", "labels", "milestone", "comments", "url", NULL };

static bool read_issue(const FieldReader *reader, const json_t *issue, GError **error)
{
	json_auto_t *wanted = json_pack("{sO*}", "title", json_object_get(issue, "title"));
	EACH_STRING (key, ISSUE_FIELDS)
		json_object_set(wanted, key, json_object_get(issue, key));
	g_autofree char *number = field_text(json_object_get(issue, "number"));
	g_autofree char *label = number ? g_strdup_printf("#%.*s", (int)strcspn(number, "."), number) : NULL;
	ListEntry *entry = fields_read_entry(reader, wanted, label, error);
	if (!entry)
		return false;
	if (label) {
		g_autofree char *title = entry->title;
		entry->title = g_strjoin(" ", label, title, NULL);
	}
	const MemberPlace *place = document_first_place(reader->document, issue);
	entry->line = place ? place->line : 0;
	if (json_object_get(issue, "state"))
		fields_read_status(reader, entry, issue, "state");
	if (json_get_bool(issue, "closed") || json_get_string(issue, "closedAt"))
		entry->state = ENTRY_DONE;
	if (field_says(issue, NAMES("statereason"), NAMES("notplanned", "duplicate")))
		entry->state = ENTRY_DROPPED;
	return true;
}

bool read_github_issues(TaskList *list, const ListFile *file, GError **error)
{
	FieldReader reader = { list, file->document, "CLOSED", "OPEN" };
	json_auto_t *issues = records_of(file);
	size_t pull_requests = 0;
	bool has_bodies = false;
	EACH_JSON (issue, issues) {
		has_bodies |= json_object_get(issue, "body") != NULL;
		if (json_is_object(json_object_get(issue, "pull_request")))
			pull_requests++;
		else if (!read_issue(&reader, issue, error))
			return false;
	}
	if (pull_requests)
		list_remark(list, "Pull requests are left out (%zu).", pull_requests);
	if (!has_bodies)
		list_remark(list, "warning: the issues have no text but their titles. For more, save them with "
		                  "`gh issue list --json number,title,body,state`.");
	return true;
}
